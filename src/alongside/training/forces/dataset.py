"""The trajectories that a force model is trained on, and the model card that records them."""

import zlib
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from typing_extensions import Self

from alongside.analysis.groups import detect_groups
from alongside.analysis.responses import label_responses
from alongside.errors import AlongsideError
from alongside.files.model_file import Card
from alongside.forces.bodies import positions_of
from alongside.forces.responses import ATTRACTION
from alongside.predict.provenance import sketch
from alongside.training.config import TrainingConfig
from alongside.training.forces.synthetic import synthetic_scenes
from alongside.training.forces.trajectories import Trajectories, no_trajectory_in
from alongside.world.arrays import Ints
from alongside.world.scene import Scene


class ForceDataset(NamedTuple):
    trajectories: Trajectories
    subsets: tuple[Ints, Ints, Ints]  # those to train on: the data's own, extra ones and synthetic ones
    recorded: Mapping[str, Scene]  # all but the synthetic scenes

    @classmethod
    def of(
        cls, scenes: Mapping[str, Scene], extra: Mapping[str, Scene], seed: int, *, label: bool = True
    ) -> Self:
        """Scenes get detected groups if they have none, and with `label` the heuristic's responses too."""
        for name in scenes.keys() & extra.keys():
            raise AlongsideError(f"{name} is in both the data and the extra data. Give it once.")
        recorded = {name: _with_labels(scene, label) for name, scene in {**scenes, **extra}.items()}
        trajectories = Trajectories(recorded | synthetic_scenes(seed))
        subset = np.digitize(trajectories.table["scene"], [len(scenes), len(recorded)])
        if not (subset == 0).any():
            raise no_trajectory_in(list(scenes))
        if (trajectories.table["response"][subset == 0] == ATTRACTION).all():
            raise AlongsideError("Everyone in the data is attracted, and that is a rule, not a force to fit.")
        own, more, synthetic = (np.flatnonzero(subset == one) for one in range(3))
        return cls(trajectories, (own, more, synthetic), recorded)

    def only(self, own: Ints) -> Self:
        """With only these of the data's own trajectories."""
        return self._replace(subsets=(own, *self.subsets[1:]))

    def subsets_for(self, config: TrainingConfig) -> tuple[Ints, Ints, Ints]:
        """Synthetic data trains only `neurosfm`. It would pull constants back to the published ones."""
        own, extra, synthetic = self.subsets
        shown = [
            self.trajectories.names[scene].split()[1] for scene in self.trajectories.table["scene"][synthetic]
        ]
        return own, extra, synthetic[~np.isin(shown, list(config.without)) & (config.model == "neurosfm")]


def card_of(config: TrainingConfig, dataset: ForceDataset) -> Card:
    trajectories, recorded = dataset.trajectories, np.concatenate(dataset.subsets[:2])
    # The rows of all but the synthetic scenes.
    rows = slice(trajectories.scene_starts[trajectories.table["scene"][dataset.subsets[2][0]]])
    data = [
        positions_of(trajectories.bodies[rows]).round(2),
        trajectories.bodies["group"][rows],
        trajectories.table[recorded],
    ]
    data += [workspace.edges for workspace in trajectories.workspaces if workspace]
    settings = {"steps": config.steps, "seed": config.seed, "without": list(config.without)}
    settings |= {
        "extra tracks": len(dataset.subsets[1]),
        "data": zlib.crc32(b"".join(one.tobytes() for one in data)),
    }
    tracks = trajectories.count_by_scene(recorded)
    seen = sketch({name: dataset.recorded[name] for name in tracks})
    return Card(model=config.model, trained_on=tracks, settings=settings, seen=seen)


def _with_labels(scene: Scene, label: bool) -> Scene:
    if not scene.agents["group"].count() and scene.is_a("person").sum() > 1:
        scene = detect_groups(scene)
    return label_responses(scene) if label and scene.is_a("robot").any() else scene
