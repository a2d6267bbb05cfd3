"""What the tracker assumes, in metres and seconds, so that it holds for any camera and frame rate."""

from dataclasses import dataclass

from alongside.checks import check_choice, check_number


@dataclass(frozen=True)
class Tracking:
    """How boxes become tracks: their noise, the gaps to bridge, and what is too brief to keep."""

    jitter: float = 0.06  # m on the person, by which the edges of a box stray
    agility: float = 0.4  # m/s by which a walker's velocity drifts in a second
    max_hidden: float = 10.0  # s unseen, after which a person gets a new id
    max_filled: float = 5.0  # s; a longer gap in a track stays empty
    min_seen: float = 0.6  # s of clear detections that make a track
    max_depth: float = 1.0  # m of floor in one pixel, beyond which a place is too far off to tell
    robot_reach: float = 0.5  # m; a track that stays this near the robot is the robot
    colour: bool = True  # whether clothing helps to tell people apart
    overhead: bool | None = (
        None  # whether a person is at a box's middle, not its foot; None decides by itself
    )

    def __post_init__(self) -> None:
        for name in ("jitter", "agility", "max_depth"):
            check_number(name, getattr(self, name), 0.001, 10)
        for name in ("max_hidden", "max_filled", "min_seen", "robot_reach"):
            check_number(name, getattr(self, name), 0, 120)
        check_choice("colour", self.colour, (True, False))
        check_choice("overhead", self.overhead, (True, False, None))


DEFAULTS = Tracking()
