"""Atomic writes, and the one reader of text tables."""
