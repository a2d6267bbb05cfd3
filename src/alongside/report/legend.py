"""The legend of a replay or picture."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from alongside.report.playback import Playback


class LegendEntry(NamedTuple):
    colour: str  # its name in COLOURS
    form: Literal["disc", "ring", "line"]
    meaning: str


def legend_of(playbacks: Sequence[Playback]) -> list[LegendEntry]:
    """An entry for each kind of mark that at least one of the playbacks draws."""
    frames, first = [frame for playback in playbacks for frame in playback.frames], playbacks[0]
    entries = {
        LegendEntry("robot", "disc", "robot"): first.robot_radius,
        LegendEntry("trail", "line", "its path so far"): first.robot_radius,
        LegendEntry("plan", "line", "its plan"): any(len(frame.plan) > 1 for frame in frames),
        LegendEntry("hit", "disc", "in contact"): any(frame.hit for frame in frames),
        LegendEntry("person", "disc", "people"): any(len(frame.people) for frame in frames),
        LegendEntry("sensed", "ring", "as sensed"): any(len(frame.sensed) for frame in frames),
        LegendEntry("prediction", "line", "their predictions"): any(
            len(frame.predictions) for frame in frames
        ),
        LegendEntry("hit", "ring", "who was touched"): any(frame.touched for frame in frames),
        LegendEntry("goal", "disc", "goal"): any(frame.goal.min() >= 0 for frame in frames),
        LegendEntry("heading", "line", "its heading"): any(len(frame.heading) for frame in frames),
        LegendEntry("wall", "line", "walls"): first.walls,
    }
    return [entry for entry, is_drawn in entries.items() if is_drawn]
