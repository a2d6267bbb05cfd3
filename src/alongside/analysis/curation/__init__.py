"""Removing tracks that are no plausible walk, and filling short dropouts."""

from alongside.analysis.curation.filters import RULES, Curated, Filters, curate

__all__ = ["RULES", "Curated", "Filters", "curate"]
