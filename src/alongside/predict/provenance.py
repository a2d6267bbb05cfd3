"""Detecting overlap between a scene and a model's training data, by content hashes in the model's card.

A stretch of path is identified by where it crosses six grid lines in a row, and by how long that takes. That
survives a change of format, rate, clock or ids, and cutting, but not a move to other coordinates.
"""

import zlib
from collections.abc import Iterator, Mapping

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from alongside.files.model_file import Sketch
from alongside.predict.recordings import RECORDINGS
from alongside.world.arrays import Floats
from alongside.world.resampling import split_at_gaps
from alongside.world.scene import Scene

KEPT = 4000  # hashes of stretches that are kept at most, and as many of scenes
SPACING, CROSSINGS = 0.5, 6  # m between grid lines, and how many make a stretch
PLACE, DURATION = 0.02, 0.1  # m and s, to which a stretch is rounded
OFFSET = 0.3183  # of a cell, so that round coordinates do not fall on a grid line
FEWEST, SMALLEST_SHARE = 3, 0.01  # of stretches in common; two walks may agree in one by chance

Hashes = NDArray[np.uint64]


def sketch(scenes: Mapping[str, Scene]) -> Sketch:
    """A MinHash sketch for `Card(seen=...)`. It does not depend on the scenes' names or order."""
    each = [stretches(scene) for scene in scenes.values()]
    hashes = np.unique(np.concatenate([np.empty(0, np.uint64), *each]))
    known = {name for pair in zip(scenes.values(), each, strict=True) for name in _recordings(*pair)}
    return Sketch(
        scenes=_as_text(sorted(set(map(_digest, scenes.values())))[:KEPT]),
        stretches=_as_text(hashes[:KEPT]),
        up_to=int(hashes[KEPT - 1]) if len(hashes) > KEPT else 2**64 - 1,
        recordings=tuple(sorted(known)),
    )


def overlap(seen: Sketch, scene: Scene) -> str | None:
    """What the scene has in common with the sketched data, in words, or None."""
    if seen == Sketch():
        return None
    if _digest(scene) in _words(seen.scenes):
        return "this scene"
    hashes, kept = stretches(scene), _words(seen.stretches)
    found = np.isin(hashes[hashes <= seen.up_to].astype("<u4"), kept)
    if found.any() and (
        found.all() or found.sum() >= max(FEWEST, SMALLEST_SHARE * min(len(found), len(kept)))
    ):
        return "some or all of these walks"
    return next(
        (f"the same recording, {one}" for one in _recordings(scene, hashes) if one in seen.recordings), None
    )


def stretches(scene: Scene) -> Hashes:
    """The sorted, unique hashes of everyone's stretches. Robots are left out: they repeat their paths."""
    robots = set(scene.agents["agent"].filter(scene.is_a("robot")))
    rows = [np.empty((0, CROSSINGS + 4))]
    for agent, times, points in split_at_gaps(scene):
        if agent not in robots:
            rows += [_stretches_along(axis, times, points) for axis in range(2)]
    hashes = np.zeros(sum(map(len, rows)), np.uint64)
    for column in np.concatenate(rows).astype(np.int64).view(np.uint64).T:
        hashes = (hashes ^ column) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    return np.unique(hashes)


def _stretches_along(axis: int, times: Floats, points: Floats) -> Floats:
    """One row of integers per stretch: the axis, the first and last line, the duration and the crossings."""
    level = points[:, axis] / SPACING + OFFSET
    cell = np.floor(level)
    change = np.diff(cell)
    counts = np.where(abs(change) <= 4 * CROSSINGS, abs(change), 0).astype(int)  # more is a tracker's jump
    step = np.arange(len(counts)).repeat(counts)
    nth = np.arange(len(step)) - (counts.cumsum() - counts)[step]
    line = cell[step] + np.where(change[step] > 0, nth + 1, -nth)
    is_new = np.diff(line, prepend=np.inf) != 0  # someone who sways on a line crosses it once
    step, line = step[is_new], line[is_new]
    if len(line) < CROSSINGS:
        return np.empty((0, CROSSINGS + 4))
    at = step + (line - level[step]) / (level[step + 1] - level[step])
    when, where = (np.interp(at, np.arange(len(times)), values) for values in (times, points[:, 1 - axis]))
    line, when, where = (sliding_window_view(values, CROSSINGS) for values in (line, when, where))
    rounded = np.floor(np.column_stack([(when[:, -1] - when[:, 0]) / DURATION, where / PLACE]) + OFFSET)
    return np.column_stack([np.full(len(line), axis), line[:, 0], line[:, -1], rounded])


def _digest(scene: Scene) -> int:
    places = np.floor(np.array([scene.packed.x, scene.packed.y]) / PLACE + OFFSET)
    return zlib.crc32(np.sort(places).astype("<i8").tobytes())


def _recordings(scene: Scene, hashes: Hashes) -> Iterator[str]:
    """The names of the known `RECORDINGS` that the scene matches, by its size or by its hashes."""
    for name, (sizes, marks) in RECORDINGS.items():
        marked = np.isin(_words(marks), hashes.astype("<u4"))
        if (len(scene.agents), len(scene.points)) in sizes or marked.sum() >= FEWEST:
            yield name


def _as_text(hashes: ArrayLike) -> str:
    return np.asarray(hashes).astype("<u4").tobytes().hex()


def _words(text: str) -> NDArray[np.uint32]:
    """Decode the hashes that `_as_text` wrote."""
    return np.frombuffer(bytes.fromhex(text), "<u4")
