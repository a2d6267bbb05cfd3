"""Finding who walks with whom."""

from alongside.analysis.groups.detection import GroupAgreement, Grouping, detect_groups, group_agreement

__all__ = ["GroupAgreement", "Grouping", "detect_groups", "group_agreement"]
