"""Removing tracks that are no plausible walk, filling short dropouts, and smoothing."""

from alongside.analysis.curation.averaging import smooth_tracks
from alongside.analysis.curation.filters import RULES, Curated, Filters, curate

__all__ = ["RULES", "Curated", "Filters", "curate", "smooth_tracks"]
