"""Labelling the people of a recorded scene by how they respond to a robot."""

from dataclasses import asdict

import numpy as np
import polars as pl

from alongside.analysis.responses.cone import DEFAULT_CONE, Cone, for_kernels
from alongside.analysis.responses.heuristic import NAMES, observe, track_label
from alongside.analysis.responses.walker import WALKER
from alongside.analysis.sightings import cursors_for, nearest_robot, people_and_robots
from alongside.jit import Record, in_parts, kernel
from alongside.world.arrays import Ints
from alongside.world.meta import Step
from alongside.world.robot import RESPONSES
from alongside.world.scene import Packed, Scene

RESPONSE = pl.Enum(RESPONSES)


def label_responses(scene: Scene, cone: Cone = DEFAULT_CONE) -> Scene:
    """Give tracks a `step_response`, and agents a `heuristic_response`, `response` and `response_origin`.

    A response that came with the data is kept, and the heuristic fills in the rest. Steps without a robot in
    view have no label, nor have people who never share the scene with one.
    """
    steps, tracks = response_codes(scene, cone)
    heuristic = _named(tracks).cast(pl.String)
    given, origin = given_responses(scene.agents)
    return scene.with_columns(
        Step(name="label_responses", arguments=asdict(cone)),
        points={"step_response": _named(steps)},
        agents={
            "heuristic_response": heuristic,
            "response": given.fill_null(heuristic),
            "response_origin": origin.fill_null(pl.when(heuristic.is_not_null()).then(pl.lit("heuristic"))),
        },
    )


def response_codes(scene: Scene, cone: Cone) -> tuple[Ints, Ints]:
    """The heuristic's label of each point and of each agent, as its place in `NAMES`."""
    settings = for_kernels(cone, scene.packed.longest_step)
    people, robots = people_and_robots(scene)
    steps, tracks = np.zeros(len(scene.points), np.uint8), np.zeros(len(scene.agents), np.uint8)
    in_parts(lambda some: _label(scene.packed, some, robots, settings, steps, tracks), people)
    return steps, tracks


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
def _label(packed: Packed, people: Ints, robots: Ints, settings: Record, steps: Ints, tracks: Ints) -> None:
    cone = settings[0]
    for person in people:
        cursors = cursors_for(packed, person, robots)
        if len(cursors):
            walkers = np.zeros(1, WALKER)
            for row in range(packed.bounds[person], packed.bounds[person + 1]):
                time, point = packed.time[row], complex(packed.x[row], packed.y[row])
                robot, place = nearest_robot(packed, time, point, cursors, True)
                steps[row] = observe(walkers[0], cone, time, point, robot, place)
            tracks[person] = track_label(walkers[0], cone)
