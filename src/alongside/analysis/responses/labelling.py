"""Labelling the people of a recorded scene by how they respond to a robot."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

import numpy as np
import polars as pl

from alongside.analysis.responses.cone import DEFAULT_CONE, Cone, for_kernels
from alongside.analysis.responses.control import check_control
from alongside.analysis.responses.heuristic import NAMES, NEUTRAL, observe, track_label
from alongside.analysis.responses.person_state import PERSON_STATE, length
from alongside.analysis.responses.plain_cone import label_by_cone
from alongside.analysis.responses.site import label_by_site
from alongside.analysis.robot_positions import cursors_for, nearest_robot, people_and_robots
from alongside.checks import check_choice
from alongside.errors import AlongsideError
from alongside.jit import Record, in_parts, kernel
from alongside.world.arrays import Ints
from alongside.world.categories import RESPONSES
from alongside.world.meta import Step
from alongside.world.scene import Packed, Scene

RESPONSE = pl.Enum(RESPONSES)
METHODS = ("site", "causal", "cone")

Scenes = Scene | Iterable[Scene] | Mapping[str, Scene]


def label_responses(
    scene: Scene, cone: Cone = DEFAULT_CONE, *, method: str = "site", control: Scenes = ()
) -> Scene:
    """Give tracks a `step_response`, and agents a `heuristic_response`, `response` and `response_origin`.

    A response that came with the data is kept, and the heuristic fills in the rest. Steps without a robot in
    view have no label, nor have people who never share the scene with one.

    The `method` "site" judges people against what they would have done without the robot. It also learns
    that from `control`, recordings of the same place without a robot. "causal" looks only at the person's own
    past, as `ResponseClassifier` does, and "cone" is PeRoI's plain cone.
    """
    steps, tracks = response_codes(scene, cone, method, control := listed(control))
    heuristic = _named(tracks).cast(pl.String)
    given, origin = given_responses(scene.agents)
    return scene.with_columns(
        Step(
            name="label_responses",
            arguments=asdict(cone) | {"method": method, "control": [one.meta.source for one in control]},
        ),
        points={"step_response": _named(steps)},
        agents={
            "heuristic_response": heuristic,
            "response": given.fill_null(heuristic),
            "response_origin": origin.fill_null(pl.when(heuristic.is_not_null()).then(pl.lit("heuristic"))),
        },
    )


def response_codes(
    scene: Scene, cone: Cone, method: str = "site", control: Sequence[Scene] = ()
) -> tuple[Ints, Ints]:
    """The heuristic's label of each point and of each agent, as an index into `NAMES`."""
    check_choice("method", method, METHODS)
    if control and method != "site":
        raise AlongsideError(f"The method {method} has no use for a control. Leave it out.")
    check_control(control)
    settings = for_kernels(cone, scene.packed.longest_step)
    people, robots = people_and_robots(scene)
    steps, tracks = np.zeros(len(scene.points), np.uint8), np.zeros(len(scene.agents), np.uint8)
    label = label_by_cone if method == "cone" else _label
    in_parts(lambda some: label(scene.packed, some, robots, settings, steps, tracks), people)
    if method == "site" and tracks.any():
        causal = tracks.copy()
        tracks[:] = label_by_site(scene, cone, settings, causal, control)
        changed = np.flatnonzero((tracks != causal) | (tracks == NEUTRAL))
        _relabel_steps(scene.packed, changed, robots, cone.zone, steps, tracks)
    return steps, tracks


def listed(scenes: Scenes) -> list[Scene]:
    several = scenes.values() if isinstance(scenes, Mapping) else scenes
    found = list(several) if isinstance(several, Iterable) else [several]
    if not all(isinstance(one, Scene) for one in found):
        raise AlongsideError("Give a Scene, or a list or mapping of them, as read_scenes(path) does.")
    return found


def given_responses(agents: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
    """Each agent's response and its origin, or nulls where there is none but the heuristic's."""
    stated = pl.col("response_origin") if "response_origin" in agents.columns else pl.lit(None)
    origin = stated.cast(pl.String).fill_null("data")
    given = pl.when(pl.col("response").is_not_null() & (origin != "heuristic"))
    table = agents.select(response=given.then("response"), origin=given.then(origin))
    return table["response"], table["origin"]


def _named(labels: Ints) -> pl.Series:
    # Stays at a byte a row, where a gather would widen every label to an index.
    codes = np.array([RESPONSES.index(name) if name else len(RESPONSES) for name in NAMES], np.uint8)
    return pl.Series(_recode(labels, codes)).cat.to(RESPONSE, strict=False)


@kernel
def _recode(labels: Ints, codes: Ints) -> Ints:
    for row in range(len(labels)):
        labels[row] = codes[labels[row]]
    return labels


@kernel
def _relabel_steps(
    packed: Packed, people: Ints, robots: Ints, zone: float, steps: Ints, tracks: Ints
) -> None:
    """Give the steps of `people` their track's label inside the zone, and make the others neutral."""
    for person in people:
        cursors = cursors_for(packed, person, robots)
        for row in range(packed.bounds[person], packed.bounds[person + 1]):
            point = complex(packed.x[row], packed.y[row])
            if tracks[person] == NEUTRAL:
                steps[row] = min(steps[row], NEUTRAL)
            elif steps[row]:
                offset = nearest_robot(packed, packed.time[row], point, cursors, True)[1] - point
                steps[row] = tracks[person] if length(offset) <= zone else NEUTRAL


@kernel
def _label(packed: Packed, people: Ints, robots: Ints, settings: Record, steps: Ints, tracks: Ints) -> None:
    cone = settings[0]
    for person in people:
        cursors = cursors_for(packed, person, robots)
        if len(cursors):
            states = np.zeros(1, PERSON_STATE)
            for row in range(packed.bounds[person], packed.bounds[person + 1]):
                time, point = packed.time[row], complex(packed.x[row], packed.y[row])
                robot, place = nearest_robot(packed, time, point, cursors, True)
                steps[row] = observe(states[0], cone, time, point, robot, place)
            tracks[person] = track_label(states[0], cone)
