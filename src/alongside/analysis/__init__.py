"""Analysis of recorded scenes: curation, response labels, groups, navigation metrics and statistics."""
