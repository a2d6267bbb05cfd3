"""How a data set's people respond to its robots: PeRoI's Tables IV and V."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from alongside.analysis.intervals import Estimate, rate
from alongside.analysis.responses.cone import DEFAULT_CONE
from alongside.analysis.responses.control import find_controls
from alongside.analysis.responses.encounters import encounters
from alongside.analysis.responses.ghosts import TRIALS, ghost_trials, rate_of
from alongside.analysis.responses.labelling import label_responses
from alongside.world.categories import RESPONSES
from alongside.world.scene import Scene

ZONE = DEFAULT_CONE.zone


@dataclass(frozen=True)
class Share:
    """In percent, with its 95% interval."""

    percent: float
    low: float | None
    high: float | None

    @classmethod
    def of(cls, estimate: Estimate, factor: float = 1.0) -> "Share | None":
        value, low, high = (None if one is None else 100 * factor * one for one in estimate)
        return None if value is None else cls(value, low, high)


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
    influenced: Share | None  # attraction and avoidance together
    ghost: Share | None  # what the heuristic would give for that, had the robot no effect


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
    share: Share | None  # `percent`, with its interval
    ghost: Share | None  # what the heuristic would give for it, had the robot no effect
    ghosts_in_control: bool  # whether that was measured in recordings without a robot


def labelled(scene: Scene, control: Sequence[Scene] = ()) -> Scene:
    """The scene with every stored response, and the heuristic's for those who meet a robot and have none."""
    kinds, stored = scene.agents["kind"], scene.agents["response"]
    if not (kinds == "robot").any() or not ((kinds == "person") & stored.is_null()).any():
        return scene
    fresh = label_responses(scene, control=control)
    response = stored.fill_null(fresh.agents["response"])
    # Labelling afresh drops no origin but the heuristic's own.
    origin = pl.when(response.is_not_null()).then(fresh.agents["response_origin"].fill_null("heuristic"))
    return scene.with_columns(fresh.meta.steps[-1], agents={"response": response, "response_origin": origin})


def influence(
    scenes: Sequence[Scene], tracks: int, controls: Sequence[Sequence[Scene]] | None = None
) -> tuple[Influence, tuple[Responses, ...]]:
    """Tables V and IV for `scenes`, which hold `tracks` people in all."""
    controls = controls or find_controls(scenes)
    agents, met = [], []
    for place, scene in enumerate(map(labelled, scenes, controls)):
        agents.append(_with_scene(scene.agents, place, ("agent", "kind", "response", "response_origin")))
        met.append(_with_scene(found := encounters(scene, ZONE), place, found.columns))
    people = pl.concat([pl.DataFrame(schema={"response_origin": pl.String}), *agents], how="diagonal_relaxed")
    people = people.filter(pl.col("kind") == "person", pl.col("response").is_not_null())
    people = people.with_columns(origin=pl.col("response_origin").fill_null("data"))
    meetings = pl.concat(met).join(people, on=("scene", "agent"), how="left")

    origins = Counter(people["origin"])
    influenced = Counter(people.filter(pl.col("response") != "neutral")["origin"])
    trials = ghost_trials(scenes, controls) if origins["heuristic"] else pl.DataFrame(schema=TRIALS)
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
        share=Share.of(rate(influenced.total(), tracks)),
        ghost=_ghost_share(trials, meetings, tracks),
        ghosts_in_control=bool(len(trials)) and trials["in_control"].all(),
    )
    meetings = meetings.with_columns(pl.col("origin").fill_null("heuristic"))  # it found too few steps
    keys = "robot_moving", "robot_type", "origin"
    return totals, tuple(_responses(part, trials) for part in meetings.sort(keys).partition_by(keys))


def _responses(meetings: pl.DataFrame, trials: pl.DataFrame) -> Responses:
    robot_type, moving, origin = meetings.select("robot_type", "robot_moving", "origin").row(0)
    known = meetings["response"].drop_nulls()
    figures = meetings.select(
        *((pl.col("response") == response).mean().mul(100).alias(response) for response in RESPONSES),
        tracks=pl.len(),
        average_distance=pl.col("mean_distance").mean(),
        closest_distance=pl.col("closest").mean(),
    )
    alike = trials.filter(pl.col("robot_type").eq_missing(robot_type), moving=moving)
    return Responses(
        robot_type,
        moving,
        **figures.row(0, named=True),
        origin=origin,
        influenced=Share.of(rate(int((known != "neutral").sum()), len(known))),
        ghost=_ghost_share(alike, meetings, len(known)) if origin == "heuristic" else None,
    )


def _ghost_share(trials: pl.DataFrame, meetings: pl.DataFrame, total: int) -> Share | None:
    """The ghost rate is of people who come near, so it is scaled to the share of the `total` who did."""
    came_near = (pl.col("closest") <= ZONE) | (pl.col("response") != "neutral")
    exposed = len(meetings.filter(came_near, response_origin="heuristic"))
    ghosts = rate_of(trials)
    return Share.of(ghosts.rate, exposed / total) if ghosts and total else None


def _with_scene(table: pl.DataFrame, place: int, columns: Iterable[str]) -> pl.DataFrame:
    kept = table[[name for name in columns if name in table.columns]]
    return kept.hstack([pl.Series("scene", [place]).new_from_index(0, len(table))])
