"""A study as data for offline learning and for learning from preferences."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from alongside.checks import check_count, check_number
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike, new_folder
from alongside.predict.forecast import STEP
from alongside.study.drives import drives_of, is_holonomic, people_at
from alongside.study.preferences import preference_pairs, with_episodes
from alongside.study.reading import Study
from alongside.study.recorded_costs import Drive
from alongside.study.recordings import Recording, find_recordings, measure_each, slots_of
from alongside.study.writing import write_csv
from alongside.world.arrays import Floats, Ints
from alongside.world.scene import Scene

VERSION = 1
EPISODES, TRANSITIONS, PREFERENCES = "episodes.csv", "transitions.npz", "preferences.csv"
OF_ROBOT, OF_PERSON = ("x", "y", "yaw", "goal_x", "goal_y", "has_goal"), ("x", "y", "vx", "vy", "seen")


class Exported(NamedTuple):
    episodes: int
    transitions: int
    preferences: int


def export_study(
    study: Study, folder: PathLike, *, step: float = STEP, people: int | None = None, force: bool = False
) -> Exported:
    """A state has the `people` nearest to the robot: by default, as many as there are in a session."""
    sessions = study.schedule.sessions.values()
    people = max((len(one.participants) for one in sessions), default=0) if people is None else people
    check_number("step", step, 0.01, 2)
    check_count("people", people, 0, 100)
    with new_folder(folder, marker=EPISODES, force=force) as scratch:
        recordings = find_recordings(study)
        episodes = slots_of(recordings).with_row_index("episode")
        pairs = with_episodes(preference_pairs(study), episodes) if study.instruments else pl.DataFrame()
        if not (recordings or len(pairs)):
            raise AlongsideError(
                f"{study.schedule.path} has nothing to export. Add [[trials]] or [[responses]]."
            )
        found = measure_each(study, recordings, partial(_stretches, step=step, people=people))
        drives = {holonomic for holonomic, _ in found}
        if len(drives) > 1:
            raise AlongsideError(
                "Holonomic robots and those that steer have different actions. Export them apart."
            )
        arrays = _joined([stretches for _, stretches in found], len(OF_ROBOT) + people * len(OF_PERSON))
        persons = (f"person{number}_{name}" for number in range(1, people + 1) for name in OF_PERSON)
        about: dict[str, Any] = {
            "version": VERSION,
            "synthetic": study.synthetic,
            "step": step,
            "state_names": [*OF_ROBOT, *persons],
            "action_names": ["vx", "vy"] if True in drives else ["v", "omega"],
        }
        np.savez(scratch / TRANSITIONS, **arrays, **about)
        write_csv(episodes, scratch / EPISODES, synthetic=study.synthetic)
        write_csv(pairs, scratch / PREFERENCES, synthetic=study.synthetic)
    return Exported(len(episodes), len(arrays["states"]), len(pairs))


Stretch = tuple[Floats, Floats, Floats]  # times, states, and the actions between them


def _stretches(scene: Scene, recording: Recording, step: float, people: int) -> tuple[bool, list[Stretch]]:
    holonomic = is_holonomic(scene, recording.robot)
    drives = drives_of(scene, step, holonomic)
    start = scene.packed.time.min()  # the clock's own time would say when someone took part
    return holonomic, [
        (times - start, _states(one, people_at(scene, times)[1], step, people), one.controls)
        for times, one in drives
    ]


def _states(drive: Drive, who: Ints, step: float, count: int) -> Floats:
    """Velocities look back one step. What is unknown is 0, and a flag says so."""
    absent = np.full((len(drive.poses), count, 2), np.nan)
    positions = np.concatenate([drive.people, absent], axis=1)
    velocities = np.diff(positions, axis=0, prepend=np.nan) / step
    people = np.concatenate([positions, velocities, np.isfinite(positions[:, :, :1])], axis=2)
    distances = np.linalg.norm(positions - drive.poses[:, None, :2], axis=2)
    # In the order of their ids, so that the same people keep their places.
    nearest = np.argsort(distances, axis=1, kind="stable")[:, :count]
    ranks = np.take_along_axis(np.pad(who, ((0, 0), (0, count)), constant_values=2**31), nearest, axis=1)
    nearest = np.take_along_axis(nearest, ranks.argsort(axis=1, kind="stable"), axis=1)
    chosen = np.take_along_axis(people, nearest[:, :, None], axis=1).reshape(len(people), -1)
    states: Floats = np.column_stack([drive.poses, drive.goals, np.isfinite(drive.goals[:, 0]), chosen])
    return np.nan_to_num(states)


def _joined(episodes: list[list[Stretch]], width: int) -> dict[str, Any]:
    empty = (-1, (np.empty(0), np.empty((0, width)), np.empty((0, 2))))
    numbers, stretches = zip(
        empty, *((at, one) for at, some in enumerate(episodes) for one in some), strict=True
    )
    times, states, actions = zip(*stretches, strict=True)
    return {
        "states": np.concatenate([one[:-1] for one in states], dtype=np.float32),
        "actions": np.concatenate(actions, dtype=np.float32),
        "next_states": np.concatenate([one[1:] for one in states], dtype=np.float32),
        "ends": np.concatenate([np.arange(len(one)) == len(one) - 1 for one in actions]),
        "episodes": np.repeat(numbers, list(map(len, actions))),
        "times": np.concatenate([one[:-1] for one in times]),
    }
