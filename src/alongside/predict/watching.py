"""Feeding recordings in time order to a predictor that learns online, through its `watch` method."""

import inspect
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from alongside.predict.history import History
from alongside.world.scene import Scene


def watch_frame(predictor: Any, time: float, history: History) -> None:
    """Pass a history's latest positions to `predictor.watch`, with the robot's if it accepts one."""
    present = zip(history.ids, history.positions[:, -1].tolist(), strict=True)
    people = {key: (x, y) for key, (x, y) in present if np.isfinite(x + y)}
    if (
        history.robot is not None
        and np.isfinite(history.robot[-1, 0])
        and _takes_robot(type(predictor).watch)
    ):
        predictor.watch(time, people, robot=history.robot[-1])
    else:
        predictor.watch(time, people)


@cache
def _takes_robot(watch: Any) -> bool:
    return "robot" in inspect.signature(watch).parameters


def in_sequence(scenes: Mapping[str, Scene]) -> list[dict[str, Scene]]:
    """Group scenes that one site memory may watch in turn: of one site, and not overlapping in time."""
    sequences: list[dict[str, Scene]] = []
    ends: dict[str, dict[int, int]] = {}  # by site and sequence, in ns
    for name, scene in sorted(scenes.items(), key=lambda pair: _span(pair[1])):
        start, end = _span(scene)
        of_site = ends.setdefault(scene.meta.site, {}) if scene.meta.site and scene.start_ns else {}
        index = next((index for index, last in of_site.items() if last < start), len(sequences))
        if index == len(sequences):
            sequences.append({})
        sequences[index][name], of_site[index] = scene, end
    return sequences


def _span(scene: Scene) -> tuple[int, int]:
    times = scene.packed.time
    return scene.start_ns + round(1e9 * times.min()), scene.start_ns + round(1e9 * times.max())
