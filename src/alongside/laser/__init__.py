"""People from 2D laser scans. See docs/laser.md."""

from alongside.laser.tracker import LaserTracker

__all__ = ["LaserTracker"]
