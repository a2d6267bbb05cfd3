"""The cases that `alongside bench` times, and the loop that times one. Compiling is not timed."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from alongside.bench import planning, predicting, walking
from alongside.checks import check_count
from alongside.forces import MODELS
from alongside.plan.people.observations import MAX_PEOPLE
from alongside.predict import BUILT_IN, load_predictor

Part = Literal["planner", "predictor", "simulator"]

SIZES, CROWD_SIZES = (2, 20, 100), (10, 100, 1000)  # people
PLANNED = ("cv", "stride")
PREDICTED = tuple(name for name in BUILT_IN if name not in ("none", "static"))
SECONDS, MOST_SCENES = 0.4, 30  # a timing ends with the scene in which it reaches either


class Case(NamedTuple):
    part: Part
    name: str  # of the predictor, or of the crowd's model
    people: int


class Timing(NamedTuple):
    """How long one call takes, over `calls` of them."""

    calls: int
    median_ms: float
    mean_ms: float
    p99_ms: float


def cases(predictors: Sequence[str] = (), people: Sequence[int] = ()) -> list[Case]:
    """The cases to time. `predictors` and `people` replace the usual ones."""
    for count in people:
        check_count("people", count, 1, MAX_PEOPLE)
    parts: dict[Part, tuple[Sequence[str], Sequence[int]]] = {
        "planner": (predictors or PLANNED, people or SIZES),
        "predictor": (predictors or PREDICTED, people or SIZES),
        "simulator": (MODELS, people or CROWD_SIZES),
    }
    found = (
        Case(part, name, size) for part, (names, sizes) in parts.items() for name in names for size in sizes
    )
    return list(dict.fromkeys(found))


def time_case(case: Case, *, samples: int | None = None, device: str = "cpu") -> Timing:
    """Time one of `cases`. `samples` and `device` are the planner's."""
    part, name, people = case
    time_scene: Callable[[int, int], list[float]] = partial(walking.time_scene, name)
    if part == "planner":
        ours = planning.Ours(planning.half_width(people), predictor=name, samples=samples, device=device)
        time_scene = partial(planning.time_scene, ours)
    elif part == "predictor":
        time_scene = partial(predicting.time_scene, load_predictor(name))
    seconds: list[float] = []
    for seed in range(MOST_SCENES):
        seconds += time_scene(people, seed)
        if sum(seconds) > SECONDS:
            break
    times = 1e3 * np.array(seconds)
    return Timing(len(times), float(np.median(times)), float(times.mean()), float(np.percentile(times, 99)))
