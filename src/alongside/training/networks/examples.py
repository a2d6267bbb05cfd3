"""Each person's view of each window with what they then did, and varied batches of them."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from alongside.predict.forecast import STEPS
from alongside.predict.history import OBSERVED
from alongside.predict.learned.focus import NEIGHBOURS, Points, Views, as_complex, facing, views_of
from alongside.predict.windows import windows
from alongside.world.arrays import Ints, Mask
from alongside.world.scene import Scene

SLOWEST, FASTEST = 0.75, 1.6  # times the data's speed, since other walkers differ
NOISY, NOISE = 0.4, 0.05  # the share of examples with tracker noise, and its largest deviation in m
SMALL = 200  # examples in a scene
SHORTENED = 0.1  # the share whose history starts late, as when someone has just come into view


class Examples(NamedTuple):
    tracks: Points  # as in `Views`, along the world's axes
    is_robot: Mask
    future: Points  # (examples, 12), from the person's present position
    scene: Ints

    @classmethod
    def of(cls, scenes: Mapping[str, Scene]) -> Self:
        shape = (0, 1 + NEIGHBOURS)
        nothing = np.empty((*shape, OBSERVED), "F"), np.empty(shape, bool), np.empty((0, STEPS), "F")
        parts: list[tuple[Any, ...]] = [(*nothing, np.empty(0, int))]
        for index, scene in enumerate(scenes.values()):
            for history, scored, future in windows(scene):
                (tracks, is_robot), now = views_of(history)
                rows = (np.isfinite(now[:, 0]).cumsum() - 1)[scored]
                ahead = as_complex(future - now[scored, None]).astype(np.complex64)
                parts.append((tracks[rows], is_robot[rows], ahead, np.full(len(rows), index)))
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    def at(self, rows: Ints | Mask | slice) -> Self:
        return type(self)(self.tracks[rows], self.is_robot[rows], self.future[rows], self.scene[rows])

    def drawn(self, count: int, random: np.random.Generator) -> Self:
        """A scene is drawn by the root of its size, so that the most crowded does not drown out the rest."""
        bounds = self.scene.searchsorted(np.arange(self.scene[-1] + 2))
        is_small = (
            np.diff(bounds) < SMALL
        )  # a run of those counts as one, or many short files would take over
        bounds = bounds[np.r_[True, ~(is_small[:-1] & is_small[1:]), True]]
        roots = np.sqrt(np.diff(bounds))
        scenes = random.choice(len(roots), count, p=roots / roots.sum())
        return self.at(random.integers(bounds[scenes], bounds[scenes + 1]))

    def faced(self) -> tuple[Views, Points]:
        """The views and futures, each in its person's own frame."""
        turn = facing(self.tracks).conj()
        return Views(self.tracks * turn[:, None, None], self.is_robot), self.future * turn[:, None]

    def varied(self, random: np.random.Generator) -> Self:
        """Mirrored, scaled, blurred and shortened at random."""
        count = len(self.future)
        scale = SLOWEST * (FASTEST / SLOWEST) ** random.random((count, 1), np.float32)
        mirrored = random.random((count, 1)) < 0.5
        tracks = scale[..., None] * np.where(mirrored[..., None], self.tracks.conj(), self.tracks)
        future = scale * np.where(mirrored, self.future.conj(), self.future)

        deviation = (NOISE * random.random(count) * (random.random(count) < NOISY)).astype(np.float32)
        noise = random.standard_normal((*tracks.shape, 2), np.float32).view(np.complex64)[..., 0]
        tracks += deviation[:, None, None] * noise
        first = random.integers(OBSERVED - 1, size=count) * (random.random(count) < SHORTENED)
        tracks[:, 0][np.arange(OBSERVED) < first[:, None]] = np.nan
        now = tracks[:, 0, -1:].copy()
        return self._replace(tracks=tracks - now[..., None], future=future - now)
