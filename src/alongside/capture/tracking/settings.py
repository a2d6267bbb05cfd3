"""What the tracker assumes, in metres and seconds, so that it holds for any camera and frame rate."""

from dataclasses import dataclass
from typing import ClassVar

from alongside.files.settings import CheckedSettings, setting


@dataclass(frozen=True)
class Tracking(CheckedSettings):
    """How boxes become tracks: their noise, the gaps to bridge, and what is too brief to keep."""

    usual_limits: ClassVar = {"ge": 0, "le": 120}

    jitter: float = setting(0.06, ge=0.001, le=10)  # m on the person, by which the edges of a box stray
    agility: float = setting(0.4, ge=0.001, le=10)  # m/s by which a walker's velocity drifts in a second
    max_hidden: float = 10.0  # s unseen, after which a person gets a new id
    max_filled: float = 5.0  # s; a longer gap in a track stays empty
    min_seen: float = 0.6  # s of clear detections that make a track
    # m of floor in one pixel, beyond which a place is too far off to tell.
    max_depth: float = setting(1.0, ge=0.001, le=10)
    robot_reach: float = 0.5  # m; a track that stays this near the robot is the robot
    colour: bool = True  # whether clothing helps to tell people apart
    # Whether a person is at a box's middle, not its foot; None decides by itself.
    overhead: bool | None = None


DEFAULTS = Tracking()
