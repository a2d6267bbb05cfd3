"""From a fixed camera's video to a `Scene`."""

from alongside.capture.tracking.detectors import Detector
from alongside.capture.tracking.live import LiveCamera
from alongside.capture.tracking.overlay import write_overlay
from alongside.capture.tracking.recording import Tracked, track_detections, track_video
from alongside.capture.tracking.robot import Marker, RobotLog
from alongside.capture.tracking.scoring import score_tracks
from alongside.capture.tracking.settings import Tracking

__all__ = [
    "Detector",
    "LiveCamera",
    "Marker",
    "RobotLog",
    "Tracked",
    "Tracking",
    "score_tracks",
    "track_detections",
    "track_video",
    "write_overlay",
]
