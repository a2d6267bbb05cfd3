"""What to train, and on what. Nothing here needs PyTorch."""

import importlib.util
import zlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from alongside.analysis.groups import detect_groups
from alongside.analysis.responses import label_responses
from alongside.checks import check_choice, check_count
from alongside.errors import AlongsideError
from alongside.files.model_file import Card
from alongside.forces import FORCES
from alongside.forces.bodies import positions_of
from alongside.forces.responses import ATTRACTION
from alongside.predict.provenance import sketch
from alongside.training.synthetic import synthetic_scenes
from alongside.training.walks import Walks
from alongside.world.arrays import Ints
from alongside.world.scene import Scene

# Of a force model, these are the steps of joint training.
STEPS = {"sfm": 150, "srfm": 150, "neurosfm": 600, "hst": 2000, "ddl": 1000}
ALONE = 0.06  # of that many steps, for which each network first trains alone


@dataclass(frozen=True)
class Recipe:
    model: str
    steps: int | None = None
    seed: int = 0
    without: Collection[str] = ()
    device: str = "cpu"

    def __post_init__(self) -> None:
        check_choice("The model to train", self.model, STEPS)
        object.__setattr__(self, "steps", STEPS[self.model] if self.steps is None else self.steps)
        check_count("steps", self.steps, 1, 10**6)
        check_count("seed", self.seed, 0, 2**32)
        check_choice("device", self.device, ("cpu", "cuda"))
        for force in self.without:
            check_choice("A force to train without", force, FORCES[1:])
        object.__setattr__(self, "without", tuple(sorted(set(self.without))))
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
    recorded: Mapping[str, Scene]  # all but the synthetic scenes

    @classmethod
    def of(
        cls, scenes: Mapping[str, Scene], extra: Mapping[str, Scene], seed: int, *, label: bool = True
    ) -> Self:
        """Scenes get detected groups if they have none, and with `label` the heuristic's responses too."""
        for name in scenes.keys() & extra.keys():
            raise AlongsideError(f"{name} is in both the data and the extra data. Give it once.")
        recorded = {name: _completed(scene, label) for name, scene in {**scenes, **extra}.items()}
        Walks(scenes)  # refuses data that holds no walk
        walks = Walks(recorded | synthetic_scenes(seed))
        pool = np.digitize(walks.table["scene"], [len(scenes), len(recorded)])
        if (walks.table["response"][pool == 0] == ATTRACTION).all():
            raise AlongsideError("Everyone in the data is attracted, and that is a rule, not a force to fit.")
        own, more, synthetic = (np.flatnonzero(pool == one) for one in range(3))
        return cls(walks, (own, more, synthetic), recorded)

    def only(self, own: Ints) -> Self:
        """With only these of the data's own walks."""
        return self._replace(pools=(own, *self.pools[1:]))

    def pools_for(self, recipe: Recipe) -> tuple[Ints, Ints, Ints]:
        """Synthetic walks teach only networks that are there: constants they would pull back."""
        own, extra, synthetic = self.pools
        shown = [self.walks.names[scene].split()[1] for scene in self.walks.table["scene"][synthetic]]
        return own, extra, synthetic[~np.isin(shown, list(recipe.without)) & (recipe.model == "neurosfm")]


def card_of(recipe: Recipe, material: Material) -> Card:
    walks, recorded = material.walks, np.concatenate(material.pools[:2])
    rows = slice(walks.scene_starts[walks.table["scene"][material.pools[2][0]]])  # all but the synthetic
    data = [positions_of(walks.bodies[rows]).round(2), walks.bodies["group"][rows], walks.table[recorded]]
    data += [floor.edges for floor in walks.workspaces if floor]
    settings = {"steps": recipe.steps, "seed": recipe.seed, "without": list(recipe.without)}
    settings |= {
        "extra tracks": len(material.pools[1]),
        "data": zlib.crc32(b"".join(one.tobytes() for one in data)),
    }
    tracks = walks.count_by_scene(recorded)
    seen = sketch({name: material.recorded[name] for name in tracks})
    return Card(model=recipe.model, trained_on=tracks, settings=settings, seen=seen)


def _completed(scene: Scene, label: bool) -> Scene:
    if not scene.agents["group"].count() and scene.is_a("person").sum() > 1:
        scene = detect_groups(scene)
    return label_responses(scene) if label and scene.is_a("robot").any() else scene
