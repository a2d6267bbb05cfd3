"""What to train, and on what. Nothing here needs PyTorch."""

import importlib.util
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from alongside.analysis.groups import detect_groups
from alongside.checks import check_choice, check_count
from alongside.errors import AlongsideError
from alongside.forces import FORCES, MODELS
from alongside.forces.responses import ATTRACTION
from alongside.training.synthetic import synthetic_scenes
from alongside.training.walks import Walks
from alongside.world.arrays import Ints
from alongside.world.scene import Scene

STEPS = {"sfm": 150, "srfm": 150, "neurosfm": 500}  # of the joint training
ALONE = 0.1  # of that many steps, for which each network first trains alone


@dataclass(frozen=True)
class Recipe:
    model: str
    steps: int | None = None
    seed: int = 0
    without: Collection[str] = ()
    device: str = "cpu"

    def __post_init__(self) -> None:
        check_choice("The model to train", self.model, MODELS)
        object.__setattr__(self, "steps", STEPS[self.model] if self.steps is None else self.steps)
        check_count("steps", self.steps, 1, 10**6)
        check_count("seed", self.seed, 0, 2**32)
        check_choice("device", self.device, ("cpu", "cuda"))
        for force in self.without:
            check_choice("A force to train without", force, FORCES[1:])
        if importlib.util.find_spec("torch") is None:
            raise AlongsideError(
                'Training needs the `train` extra. In the source folder: pip install ".[train]"'
            )

    def schedule(self) -> list[tuple[int | None, float]]:
        """For each step, the force that trains alone or None for all, and how far the joint training is."""
        steps = self.steps or 0
        networks = [
            FORCES.index(name) for name in FORCES if name not in self.without and self.model == "neurosfm"
        ]
        alone = [(force, 0.0) for force in networks for _ in range(round(ALONE * steps))]
        return [*alone, *((None, step / steps) for step in range(steps))]


class Material(NamedTuple):
    walks: Walks
    pools: tuple[Ints, Ints, Ints]  # the walks to train on: the data's own, extra ones and synthetic ones

    @classmethod
    def of(cls, scenes: Mapping[str, Scene], extra: Mapping[str, Scene], seed: int) -> Self:
        """Scenes without groups of their own get detected ones."""
        for name in scenes.keys() & extra.keys():
            raise AlongsideError(f"{name} is in both the data and the extra data. Give it once.")
        recorded = {
            name: scene
            if scene.agents["group"].count() or scene.is_a("person").sum() < 2
            else detect_groups(scene)
            for name, scene in {**scenes, **extra}.items()
        }
        Walks(scenes)  # refuses data that holds no walk
        walks = Walks(recorded | synthetic_scenes(seed))
        pool = np.digitize(walks.table["scene"], [len(scenes), len(recorded)])
        if (walks.table["response"][pool == 0] == ATTRACTION).all():
            raise AlongsideError("Everyone in the data is attracted, and that is a rule, not a force to fit.")
        return cls(walks, (np.flatnonzero(pool == 0), np.flatnonzero(pool == 1), np.flatnonzero(pool == 2)))

    def only(self, own: Ints) -> Self:
        """With only these of the data's own walks."""
        return self._replace(pools=(own, *self.pools[1:]))
