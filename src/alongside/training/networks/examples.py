"""Training examples (a person's view of a window, and their true future), sampling and augmentation."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from typing_extensions import Self

from alongside.predict.forecast import STEP, STEPS
from alongside.predict.history import OBSERVED
from alongside.predict.learned.views import (
    NEAR,
    Neighbourhood,
    Points,
    Views,
    as_complex,
    headings,
    resampled_tracks,
    views_of,
)
from alongside.predict.windows import windows
from alongside.world.arrays import Ints, Mask, as_pairs
from alongside.world.filled import without_filled
from alongside.world.scene import Scene

SMALL = 200  # examples in a scene


class Augmentation(NamedTuple):
    """How examples are varied, since other walkers and trackers differ from the data's."""

    slowest: float = 0.75  # times the data's speed
    fastest: float = 1.6
    noisy: float = 0.4  # the fraction of examples with tracker noise
    noise: float = 0.05  # m, its largest standard deviation
    shortened: float = 0.1  # the fraction whose history starts late, as when someone has just come into view
    gappy: float = 0.0  # the fraction whose history has gaps
    neighbours_dropped: float = 0.0  # the fraction of neighbours who are left out
    playback_speeds: tuple[tuple[float, float], ...] = ((1.0, 1.0),)  # (speed, fraction); < 0: backwards


AUGMENTATIONS = {
    "hst": Augmentation(),
    "ddl": Augmentation(),
    "stride": Augmentation(
        fastest=1.5,
        noise=0.07,
        gappy=0.15,
        neighbours_dropped=0.2,
        playback_speeds=((1.0, 0.5), (-1.0, 0.27), (1.5, 0.14), (-1.5, 0.09)),
    ),
}


class Examples(NamedTuple):
    tracks: Points  # as in `Views`, along the world's axes
    is_robot: Mask
    future: Points  # (examples, 12), from the person's present position
    scene: Ints

    @classmethod
    def of(cls, scenes: Mapping[str, Scene], neighbourhood: Neighbourhood = NEAR, pace: float = 1.0) -> Self:
        """All examples, in recorded order. `pace` is the playback speed, and plays backwards if negative."""
        shape = (0, 1 + neighbourhood.neighbours)
        nothing = np.empty((*shape, OBSERVED), "F"), np.empty(shape, bool), np.empty((0, STEPS), "F")
        parts: list[tuple[Any, ...]] = [(*nothing, np.empty(0, int))]
        for index, scene in enumerate(scenes.values()):
            first = len(parts)
            for history, scored, future in windows(_played(scene, pace)):
                (tracks, is_robot, _), now = views_of(history, neighbourhood)
                rows = (np.isfinite(now[:, 0]).cumsum() - 1)[scored]
                ahead = as_complex(future - now[scored, None]).astype(np.complex64)
                parts.append((tracks[rows], is_robot[rows], ahead, np.full(len(rows), index)))
            parts[first:] = parts[first:][:: 1 if pace > 0 else -1]
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def at(self, rows: Ints | Mask | slice) -> Self:
        return type(self)(self.tracks[rows], self.is_robot[rows], self.future[rows], self.scene[rows])

    def sampled(self, count: int, random: np.random.Generator) -> Self:
        """A random batch. Scenes are weighted by √size, so that the largest does not dominate."""
        bounds = self.scene.searchsorted(np.arange(self.scene[-1] + 2))
        # A run of small scenes counts as one, or many short files would take over.
        is_small = np.diff(bounds) < SMALL
        bounds = bounds[np.r_[True, ~(is_small[:-1] & is_small[1:]), True]]
        roots = np.sqrt(np.diff(bounds))
        scenes = random.choice(len(roots), count, p=roots / roots.sum())
        return self.at(random.integers(bounds[scenes], bounds[scenes + 1]))

    def in_own_frames(self) -> tuple[Views, Points]:
        """The views and futures as a predictor has them, each in its person's own frame."""
        own, measured, _ = resampled_tracks(as_pairs(self.tracks[:, 0]).astype(float), STEP, None)
        now = own[:, -1:].astype(np.complex64)
        tracks = self.tracks - now[..., None]
        tracks[:, 0] = own - now
        turn = headings(tracks).conj()[:, None]
        return Views(tracks * turn[..., None], self.is_robot, measured), (self.future - now) * turn

    def augmented(self, random: np.random.Generator, by: Augmentation) -> Self:
        """Mirrored and scaled, with noise and missing points, all at random."""
        count = len(self.future)
        scale = by.slowest * (by.fastest / by.slowest) ** random.random((count, 1), np.float32)
        mirrored = random.random((count, 1)) < 0.5
        tracks = scale[..., None] * np.where(mirrored[..., None], self.tracks.conj(), self.tracks)
        future = scale * np.where(mirrored, self.future.conj(), self.future)

        deviation = (by.noise * random.random(count) * (random.random(count) < by.noisy)).astype(np.float32)
        noise = random.standard_normal((*tracks.shape, 2), np.float32).view(np.complex64)[..., 0]
        tracks += deviation[:, None, None] * noise
        # Only a model that learns of gaps can tell one point from someone who stands.
        first = random.integers(OBSERVED - (not by.gappy), size=count) * (random.random(count) < by.shortened)
        unseen = np.arange(OBSERVED) < first[:, None]
        if by.gappy:
            gaps = random.random(unseen.shape) < random.uniform(0, 0.6, (count, 1))
            unseen |= gaps & (random.random((count, 1)) < by.gappy)
            unseen[unseen.all(axis=1), -1] = False
        tracks[:, 0][unseen] = np.nan
        if by.neighbours_dropped:
            fractions = random.uniform(0, 2 * by.neighbours_dropped, (count, 1))
            tracks[:, 1:][random.random((count, tracks.shape[1] - 1)) < fractions] = np.nan
        return self._replace(tracks=tracks, future=future)


def _played(scene: Scene, pace: float) -> Scene:
    if pace == 1:
        return scene
    return Scene(without_filled(scene).tracks.select(pl.col("time") / pace, "agent", "kind", "x", "y"))
