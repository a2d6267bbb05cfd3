"""Putting recordings on one clock, by their sound or their timestamps, and cutting them to match."""

from alongside.capture.sync.clock import Clock, Jump, Placed
from alongside.capture.sync.placing import synchronise

__all__ = ["Clock", "Jump", "Placed", "synchronise"]
