"""Timings on the user's own machine."""
