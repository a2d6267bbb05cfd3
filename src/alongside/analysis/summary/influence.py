"""How a data set's people respond to its robots: PeRoI's Tables IV and V."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from alongside.analysis.responses.cone import DEFAULT_CONE
from alongside.analysis.responses.encounters import encounters
from alongside.analysis.responses.labelling import label_responses
from alongside.world.robot import RESPONSES
from alongside.world.scene import Scene

ZONE = DEFAULT_CONE.zone


@dataclass(frozen=True)
class Responses:
    """Table IV: of the people who were in view with one type of robot, stationary or moving.

    Labels of different origins get a row each, so that the heuristic's never pass for people's.
    """

    robot_type: str | None
    moving: bool
    tracks: int
    attraction: float | None  # % of the tracks that have a label
    neutral: float | None
    avoidance: float | None
    average_distance: float  # m, the mean over tracks of the time-averaged distance to the robot
    closest_distance: float  # m, the mean over tracks of the closest approach
    origin: str  # of the labels: "data", "person", "program" or "heuristic"


@dataclass(frozen=True)
class Influence:
    """Table V, in people's tracks."""

    tracks: int
    with_robot: int  # ever in view together with one
    in_zone: int  # ever within ZONE of one
    influenced: int  # labelled avoidance or attraction
    percent: float | None  # influenced, of all tracks
    labels_from_data: int
    labels_from_heuristic: int
    labels_from_people: int  # made in `alongside annotate`
    labels_from_programs: int  # sent to `alongside annotate`
    influenced_by_heuristic: int  # those of `influenced` that have the heuristic's label


def labelled(scene: Scene) -> Scene:
    """The scene with every stored response, and the heuristic's for those who meet a robot and have none."""
    kinds, stored = scene.agents["kind"], scene.agents["response"]
    if not (kinds == "robot").any() or not ((kinds == "person") & stored.is_null()).any():
        return scene
    fresh = label_responses(scene)
    response = stored.fill_null(fresh.agents["response"])
    # Labelling afresh drops no origin but the heuristic's own.
    origin = pl.when(response.is_not_null()).then(fresh.agents["response_origin"].fill_null("heuristic"))
    return scene.with_columns(fresh.meta.steps[-1], agents={"response": response, "response_origin": origin})


def influence(scenes: Iterable[Scene], tracks: int) -> tuple[Influence, tuple[Responses, ...]]:
    """Of one scene or more, which hold `tracks` people. Tables are joined once, as scenes may be many."""
    agents, met = [], []
    for place, scene in enumerate(map(labelled, scenes)):
        agents.append(_with_scene(scene.agents, place, ("agent", "kind", "response", "response_origin")))
        met.append(_with_scene(found := encounters(scene, ZONE), place, found.columns))
    people = pl.concat([pl.DataFrame(schema={"response_origin": pl.String}), *agents], how="diagonal_relaxed")
    people = people.filter(pl.col("kind") == "person", pl.col("response").is_not_null())
    people = people.with_columns(origin=pl.col("response_origin").fill_null("data"))
    meetings = pl.concat(met).join(people, on=("scene", "agent"), how="left")

    origins = Counter(people["origin"])
    influenced = Counter(people.filter(pl.col("response") != "neutral")["origin"])
    totals = Influence(
        tracks=tracks,
        with_robot=len(meetings),
        in_zone=int((meetings["closest"] <= ZONE).sum()),
        influenced=influenced.total(),
        percent=100 * influenced.total() / tracks if tracks else None,
        labels_from_data=len(people) - origins["heuristic"] - origins["person"] - origins["program"],
        labels_from_heuristic=origins["heuristic"],
        labels_from_people=origins["person"],
        labels_from_programs=origins["program"],
        influenced_by_heuristic=influenced["heuristic"],
    )
    origin = pl.col("origin").fill_null("heuristic")  # which found too few steps to label
    rows = meetings.group_by("robot_type", origin, moving="robot_moving").agg(
        *((pl.col("response") == response).mean().mul(100).alias(response) for response in RESPONSES),
        tracks=pl.len(),
        average_distance=pl.col("mean_distance").mean(),
        closest_distance=pl.col("closest").mean(),
    )
    rows = rows.sort("moving", "robot_type", "origin")
    return totals, tuple(Responses(**row) for row in rows.iter_rows(named=True))


def _with_scene(table: pl.DataFrame, place: int, columns: Iterable[str]) -> pl.DataFrame:
    kept = table[[name for name in columns if name in table.columns]]
    return kept.hstack([pl.Series("scene", [place]).new_from_index(0, len(table))])
