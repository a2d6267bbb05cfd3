"""OpenCV, or the error that names its extra."""

from alongside.extras import needing

with needing("capture", "Working with pictures"):
    import cv2

__all__ = ["cv2"]
