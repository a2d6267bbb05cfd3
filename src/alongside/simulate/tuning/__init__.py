"""Searching a controller's settings for a sweep's scenarios, with safety before time."""

from alongside.simulate.tuning.results import Tuning, read_tuning
from alongside.simulate.tuning.running import tune

__all__ = ["Tuning", "read_tuning", "tune"]
