"""Imports OpenCV, with an error that names the extra to install if it is missing."""

from alongside.extras import needing

with needing("capture", "Working with pictures"):
    import cv2

__all__ = ["cv2"]
