"""Cutting a scene into sliding windows: every 0.4 s a history, and the true future that followed it.

A history is made only of measured samples up to its own instant, and holds all who were in view then. It is
built by `tracks`, as in the planner, so a predictor is scored on what a robot would give it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from alongside.checks import check_count, check_number
from alongside.errors import AlongsideError
from alongside.predict.forecast import STEP, STEPS
from alongside.predict.history import OBSERVED, History
from alongside.predict.replay import replay
from alongside.world.arrays import Floats, Ints, Mask
from alongside.world.filled import without_filled
from alongside.world.meta import Step
from alongside.world.resampling import SLACK, Piece, split_at_gaps
from alongside.world.scene import Scene
from alongside.world.timeline import EPSILON

JITTER = SLACK * STEP  # s


class Window(NamedTuple):
    history: History  # of everyone in view, whether or not they stay
    scored: Ints  # its rows of the people who are in view throughout
    future: Floats  # (scored, 12, 2)


def windows(
    scene: Scene, observed: int = OBSERVED, *, nearest: bool = False, with_robots: bool = False
) -> Iterator[Window]:
    """A window for each frame that has someone to score.

    `nearest` takes the nearest samples as they are, with no filter and no velocities.
    `with_robots` treats robots as people.
    """
    every = frames(scene, observed, nearest=nearest, with_robots=with_robots)
    return (window for _, window in every if len(window.scored))


def frames(
    scene: Scene, observed: int = OBSERVED, *, nearest: bool = False, with_robots: bool = False
) -> Iterator[tuple[float, Window]]:
    """The time and window of each frame in which anyone is in view, even if nobody can be scored."""
    check_count("observed", observed, 1, 1000)
    if not len((scene := without_filled(scene)).points):
        return
    pieces, offsets = split_at_gaps(scene), STEP * np.arange(1.0 - observed, STEPS + 1, dtype=np.float64)
    times = (_nearest_times if nearest else _steady_times)(np.unique(scene.packed.time), offsets)
    now = times[:, observed - 1].copy()
    seen = [_paths(piece, times, now, observed) for piece in pieces]
    frame, last, paths = (np.concatenate(part) for part in zip(*seen, strict=True))
    order = frame.argsort(kind="stable")
    piece_of = np.arange(len(pieces)).repeat([len(own) for own, *_ in seen])[order]
    frame, last, paths = frame[order], last[order], paths[order]
    kinds = dict(scene.agents["agent", "kind"].iter_rows())
    kind = np.array([kinds[piece.agent] for piece in pieces])
    if with_robots:
        kind = np.where(kind == "robot", "person", kind)
    is_robot = (kind == "robot")[piece_of]
    is_scored = (kind == "person")[piece_of] & np.isfinite(paths).all(axis=(1, 2))

    tracked, velocities = replay(pieces, kind == "robot", piece_of, now[frame], STEP if nearest else 0)
    if nearest:  # only someone who has no sample in a frame is carried on
        overdue = np.maximum(times[frame, :observed] - last[:, None], 0)
        paths[:, :observed] += overdue[..., None] * velocities[:, None]
    else:  # a track is 8 steps long, and any earlier steps stay as they were recorded
        paths[:, max(observed - OBSERVED, 0) : observed] = tracked[:, -observed:]
        is_scored &= np.isfinite(paths).all(axis=(1, 2))

    for rows in np.split(np.arange(len(frame)), np.flatnonzero(np.diff(frame)) + 1):
        people, robots = rows[~is_robot[rows]], rows[is_robot[rows]]
        scored = np.flatnonzero(is_scored[people])
        if len(people):
            history = History(
                paths[people, :observed],
                STEP,
                ids=[pieces[piece].agent for piece in piece_of[people]],
                velocities=None if nearest else velocities[people],
                workspace=scene.workspace,
                robot=paths[robots[0], :observed] if len(robots) else None,
            )
            yield float(now[frame[rows[0]]]), Window(history, scored, paths[people[scored], observed:])


def split_in_time(scene: Scene, share: float = 0.8) -> tuple[Scene, Scene]:
    """The first `share` of the instants that have a sample, and the rest, as ETH/UCY's files are cut."""
    check_number("share", share, 0, 1)
    instants = np.unique(scene.packed.time)
    if not 0 < (first := int(share * len(instants))) < len(instants):
        raise AlongsideError(f"{scene.meta.source}: {len(instants)} frames are too few to cut at {share}.")

    def part(name: str, kept: Mask) -> Scene:
        counts = np.bincount(scene.owners()[kept], minlength=len(scene.agents))
        step = Step(name="split in time", arguments={"share": share, "part": name})
        points, agents = scene.points.filter(pl.Series(kept)), scene.agents.filter(pl.Series(counts > 0))
        return scene.with_points(step, points, agents, counts[counts > 0])

    is_early = scene.packed.time < instants[first]
    return part("first", is_early), part("rest", ~is_early)


def _steady_times(clock: Floats, offsets: Floats) -> Floats:
    """Times (frames, offsets). Frames are at samples, about 0.4 s apart; a pause restarts that grid."""
    restarts = np.diff(clock, prepend=-np.inf) > STEP + JITTER
    since = clock - clock[restarts][restarts.cumsum() - 1]
    tick = (since + JITTER) // STEP
    is_on_time = since - tick * STEP > -EPSILON
    is_last_early = np.diff(clock, append=np.inf) > 2 * JITTER  # else a fast sensor's next sample is used
    due = np.flatnonzero(is_on_time | is_last_early)
    is_first = restarts[due] | (np.diff(tick[due], prepend=-1) != 0)
    return np.asarray(clock[due[is_first], None] + offsets)


def _nearest_times(clock: Floats, offsets: Floats) -> Floats:
    """(frames, offsets): the samples nearest to one steady grid, from the first sample on."""
    grid = clock[0] + STEP * np.unique(np.rint((clock - clock[0]) / STEP))[:, None] + offsets
    nearest = clock[np.searchsorted((clock[1:] + clock[:-1]) / 2, grid)]
    is_outside = (grid < clock[0] - EPSILON) | (grid > clock[-1] + EPSILON)
    nearest[is_outside] = grid[is_outside]
    return np.asarray(nearest)


def _paths(piece: Piece, times: Floats, now: Floats, observed: int) -> tuple[Ints, Floats, Floats]:
    """The frames in which the agent is in view, the time of their last sample in each, and their recorded
    past and future there. That is NaN where unknown, and the past stands still from that last sample on.
    """
    known = piece.times
    # They are in view until their next sample is overdue, whether or not it then comes.
    overdue_after = np.maximum(np.diff(known, prepend=known[0]), STEP) - JITTER
    within = np.arange(*now.searchsorted([known[0], known[-1] + overdue_after[-1]]))
    latest = known.searchsorted(now[within], side="right") - 1
    in_view = now[within] - known[latest] < overdue_after[latest]
    within, last = within[in_view], known[latest[in_view]]

    past, future = times[within, :observed], times[within, observed:]
    paths = piece.at(np.hstack([np.minimum(past, last[:, None]), future]))
    paths[np.hstack([past < known[0] - JITTER, future > known[-1] + JITTER])] = np.nan
    return within, last, paths
