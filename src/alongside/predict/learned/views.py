"""Person-centred inputs, or *views*: each person's track and their neighbours', in that person's frame.

So a prediction cannot depend on the origin or the axes, and its cost is linear in the number of people.
Points are complex numbers, so a rotation is a multiplication.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from alongside.errors import AlongsideError
from alongside.jit import kernel, routine
from alongside.predict.baselines import present_state
from alongside.predict.forecast import STEP
from alongside.predict.history import OBSERVED, History
from alongside.predict.learned.neighbours import nearest
from alongside.world.arrays import Floats, Ints, Mask

Points = NDArray[np.complexfloating[Any, Any]]

STILL = 0.005  # m; a shorter displacement shows no direction
FARTHEST = 1e3  # m; no history is longer, and float32 could overflow


class Neighbourhood(NamedTuple):
    neighbours: int = 4
    range: float = 6.0  # m within which a neighbour counts


NEAR = Neighbourhood()


class Views(NamedTuple):
    tracks: Points  # (people, 1 + neighbours, OBSERVED): their own, then the nearest. NaN where unseen
    is_robot: Mask  # (people, 1 + neighbours)
    measured: Mask  # (people, OBSERVED): which of their own points were observed, and not extrapolated


def views_of(
    history: History, neighbourhood: Neighbourhood = NEAR, wanted: Mask | None = None
) -> tuple[Views, Floats]:
    """The views of all who have been seen, not yet rotated, and everyone's present position.

    People who are not `wanted` count only as neighbours, and their present position is NaN.
    """
    past, given, count = history.positions, history.velocities, len(history.positions)
    if history.robot is not None:
        past = np.concatenate([past, history.robot[None]])
        given = None if given is None else np.concatenate([given, [(np.nan, np.nan)]])
    tracks, measured, everyone = resampled_tracks(past, history.step, given)
    now = everyone[:count] if wanted is None else np.where(wanted[:, None], everyone[:count], np.nan)
    people = np.isfinite(now[:, 0]).nonzero()[0]
    near = nearest(
        everyone, everyone[:, 0].argsort(kind="stable"), people, neighbourhood.neighbours, neighbourhood.range
    )
    offsets, farthest = _gather(tracks, near)
    if farthest > FARTHEST:
        raise AlongsideError(f"Someone moves over {FARTHEST:g} m in 3 s. Positions must be in metres.")
    return Views(offsets, near == count, measured[people]), now


def resampled_tracks(past: Floats, step: float, velocities: Floats | None) -> tuple[Points, Mask, Floats]:
    """Tracks 0.4 s apart, which of their points were measured, and the present positions.

    Everyone who was seen gets a last step, if need be the one that `cv` takes them to have made.
    """
    now, velocity = present_state(past, step, velocities)
    return *_at_usual_step(past, step, now, velocity), now


@kernel
def headings(tracks: Points) -> Points:
    """Each person's heading: that of the last step, else of the whole walk, else to the nearest neighbour."""
    directions = np.empty(len(tracks), np.complex64)
    for person, view in enumerate(tracks):
        direction = -view[0, -2]
        for point in range(OBSERVED):
            direction = direction if _shows_direction(direction) else -view[0, point]
        for other in range(1, len(view)):
            direction = direction if _shows_direction(direction) else view[other, -1]
        directions[person] = direction / abs(direction) if _shows_direction(direction) else 1
    return directions


@routine
def _shows_direction(direction: complex) -> bool:
    return direction.real * direction.real + direction.imag * direction.imag > STILL * STILL


def steps_of(tracks: Points) -> Points:
    """The step that led to each point, or NaN."""
    return np.diff(tracks, prepend=np.complex64(np.nan))


def as_complex(pairs: Floats) -> Points:
    return np.asarray(pairs[..., 0] + 1j * pairs[..., 1])


def as_inputs(*parts: NDArray[Any]) -> NDArray[np.float32]:
    """Stack features along a new last axis as float32. A complex one gives two columns, and NaN becomes 0."""
    columns = [
        half for part in parts for half in ((part.real, part.imag) if np.iscomplexobj(part) else (part,))
    ]
    inputs = np.stack(np.broadcast_arrays(*columns), axis=-1, dtype=np.float32)
    inputs[np.isnan(inputs)] = 0
    return inputs


@kernel
def _at_usual_step(past: Floats, step: float, now: Floats, velocity: Floats) -> tuple[Points, Mask]:
    """Resample tracks to 0.4 s, interpolating across gaps of up to `step` or 0.4 s, whichever is longer.

    The last two points are extrapolated from `now` and `velocity` if they are missing.
    """
    tracks, count = np.empty((len(past), OBSERVED), np.complex128), past.shape[1]
    measured = np.empty(tracks.shape, np.bool_)
    for person in range(len(past)):
        x, y = past[person, :, 0], past[person, :, 1]
        for back in range(OBSERVED):
            wanted = np.rint(1e6 * (count - 1 - back * STEP / step)) / 1e6
            before, after = int(np.floor(wanted)), int(np.ceil(wanted))
            while before >= 0 and np.isnan(x[before] + y[before]):
                before -= 1
            while 0 <= after < count and np.isnan(x[after] + y[after]):
                after += 1
            known = before >= 0 and after < count and after - before <= max(1.0, STEP / step) + 1e-6
            point = complex(np.nan, np.nan)
            if known:
                first, second = complex(x[before], y[before]), complex(x[after], y[after])
                point = first + (wanted - before) / max(after - before, 1) * (second - first)
            elif back < 2:
                direction = complex(back * STEP * velocity[person, 0], back * STEP * velocity[person, 1])
                point = complex(now[person, 0], now[person, 1]) - direction
            tracks[person, -1 - back], measured[person, -1 - back] = point, known
    return tracks, measured


@kernel
def _gather(tracks: Points, near: Ints) -> tuple[Points, float]:
    """The tracks of the rows in `near`, relative to each person's position, and the largest offset."""
    people, slots = near.shape
    offsets, farthest = np.empty((people, slots, OBSERVED), np.complex64), 0.0
    for person in range(people):
        here = tracks[near[person, 0], -1]
        for slot in range(slots):
            row = near[person, slot]
            for point in range(OBSERVED):
                offset = tracks[row, point] - here if row >= 0 else complex(np.nan, np.nan)
                offsets[person, slot, point] = offset
                size = abs(offset.real) + abs(offset.imag)
                farthest = size if size > farthest else farthest  # NaN compares false, and is skipped
    return offsets, farthest
