"""Training `neurosfm`, calibrating `sfm` and `srfm`, and PeRoI's Table VII."""
