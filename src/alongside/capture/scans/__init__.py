"""Aligning a scan with another cloud: estimates from images, their robust average, then ICP."""

from alongside.capture.scans.alignment import Alignment, PoorFitError, align
from alongside.capture.scans.clouds import Cloud, read_cloud, write_cloud
from alongside.capture.scans.estimate_files import read_estimates, write_transform
from alongside.capture.scans.overlay import draw_overlay

__all__ = [
    "Alignment",
    "Cloud",
    "PoorFitError",
    "align",
    "draw_overlay",
    "read_cloud",
    "read_estimates",
    "write_cloud",
    "write_transform",
]
