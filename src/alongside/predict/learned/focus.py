"""A history as each person in it sees it: from where they are, facing the way they walk.

So a prediction cannot depend on the origin or the axes, and its cost is linear in the number of people.
Points are complex numbers, which turn by a product.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from alongside.errors import AlongsideError
from alongside.predict.baselines import present_state
from alongside.predict.forecast import STEP
from alongside.predict.history import OBSERVED, History
from alongside.world.arrays import Floats, Mask

Points = NDArray[np.complexfloating[Any, Any]]

NEIGHBOURS = 4
RANGE = 6.0  # m within which a neighbour counts
STILL = 0.005  # m; a shorter way shows no direction
FARTHEST = 1e3  # m; no history is longer, and float32 could overflow


class Views(NamedTuple):
    tracks: Points  # (people, 1 + NEIGHBOURS, OBSERVED): their own, then the nearest. NaN where unseen
    is_robot: Mask  # (people, 1 + NEIGHBOURS)


def views_of(history: History) -> tuple[Views, Floats]:
    """Those of the people who have been seen, along the world's axes; and where everyone is now."""
    past = history.positions if history.robot is None else np.vstack([history.positions, history.robot[None]])
    given = history.velocities
    if given is not None and history.robot is not None:
        given = np.vstack([given, (np.nan, np.nan)])
    tracks = _at_usual_step(past, history.step)
    now, velocity = present_state(past, history.step, given)
    # Everyone has a last step, if need be the one that `cv` takes them to have made.
    for point, guess in ((-1, now), (-2, now - STEP * velocity)):
        tracks[:, point] = np.where(np.isnan(tracks[:, point]), as_complex(guess), tracks[:, point])

    seen = np.flatnonzero(np.isfinite(now[:, 0]))
    people, rows = seen[seen < len(history.positions)], np.append(seen, len(past))
    _, found = KDTree(now[seen]).query(now[people], 1 + NEIGHBOURS, distance_upper_bound=RANGE)
    found = rows[found]
    # Of several at one spot, someone else may have been found first.
    others = np.take_along_axis(found, (found == people[:, None]).argsort(axis=1, kind="stable")[:, :-1], 1)
    near = np.column_stack([people, others])
    offsets = np.vstack([tracks, np.full(OBSERVED, np.nan)])[near] - tracks[people, -1, None, None]
    if (abs(offsets) > FARTHEST).any():
        raise AlongsideError(f"Someone moves over {FARTHEST:g} m in 3 s. Positions must be in metres.")
    is_robot = (near == len(history.positions)) & (history.robot is not None)
    return Views(offsets.astype(np.complex64), is_robot), now[: len(history.positions)]


def facing(tracks: Points) -> Points:
    """Each view's direction: of the last step, else of the whole walk, else to the nearest neighbour."""
    ways = np.nan_to_num(
        np.column_stack([-tracks[:, 0, -2], -tracks[:, 0], tracks[:, 1:, -1], np.ones(len(tracks))])
    )
    way = ways[np.arange(len(ways)), (abs(ways) > STILL).argmax(axis=1)]
    return np.asarray(way / abs(way), np.complex64)


def steps_of(tracks: Points) -> Points:
    """The step that led to each point, or NaN."""
    return np.diff(tracks, prepend=np.complex64(np.nan))


def as_complex(pairs: Floats) -> Points:
    return np.asarray(pairs[..., 0] + 1j * pairs[..., 1])


def as_inputs(*parts: NDArray[Any]) -> NDArray[np.float32]:
    """Side by side along a new last axis: a complex part as two numbers, and 0 for NaN."""
    columns = [
        half for part in parts for half in ((part.real, part.imag) if np.iscomplexobj(part) else (part,))
    ]
    inputs = np.stack(np.broadcast_arrays(*columns), axis=-1, dtype=np.float32)
    inputs[np.isnan(inputs)] = 0
    return inputs


def _at_usual_step(past: Floats, step: float) -> Points:
    """The last OBSERVED points, 0.4 s apart. Sightings up to a step or 0.4 s apart are joined by a line."""
    points, count = as_complex(past), past.shape[1]
    wanted = (count - 1 - STEP / step * np.arange(OBSERVED)[::-1]).round(6)
    index, seen = np.arange(count), ~np.isnan(points)
    before = np.maximum.accumulate(np.where(seen, index, -count), axis=1)[:, wanted.clip(min=0).astype(int)]
    after = np.minimum.accumulate(np.where(seen, index, 2 * count)[:, ::-1], axis=1)[:, ::-1]
    after = after[:, np.ceil(wanted.clip(min=0)).astype(int)]
    known = (wanted >= 0) & (before >= 0) & (after < count) & (after - before <= max(1, STEP / step) + 1e-6)
    first, second = (np.take_along_axis(points, ends.clip(0, count - 1), 1) for ends in (before, after))
    return np.where(
        known, first + (wanted - before) / np.maximum(after - before, 1) * (second - first), np.nan
    )
