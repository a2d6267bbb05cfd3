"""Measures of scenes."""
