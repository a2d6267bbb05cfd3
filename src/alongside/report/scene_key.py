"""What the marks in a picture of a scene mean."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from alongside.report.playback import Playback


class Entry(NamedTuple):
    colour: str  # its name in COLOURS
    form: Literal["disc", "ring", "line"]
    meaning: str


def key_of(playbacks: Sequence[Playback]) -> list[Entry]:
    """Whatever any of them draws, and nothing else."""
    frames, first = [frame for playback in playbacks for frame in playback.frames], playbacks[0]
    entries = {
        Entry("robot", "disc", "robot"): first.robot_radius,
        Entry("trail", "line", "its path so far"): first.robot_radius,
        Entry("plan", "line", "its plan"): any(len(frame.plan) > 1 for frame in frames),
        Entry("hit", "disc", "in contact"): any(frame.hit for frame in frames),
        Entry("person", "disc", "people"): any(len(frame.people) for frame in frames),
        Entry("sensed", "ring", "as sensed"): any(len(frame.sensed) for frame in frames),
        Entry("prediction", "line", "their predictions"): any(len(frame.predictions) for frame in frames),
        Entry("hit", "ring", "who was touched"): any(frame.touched for frame in frames),
        Entry("goal", "disc", "goal"): any(frame.goal.min() >= 0 for frame in frames),
        Entry("heading", "line", "its heading"): any(len(frame.heading) for frame in frames),
        Entry("wall", "line", "walls"): first.walls,
    }
    return [entry for entry, is_drawn in entries.items() if is_drawn]
