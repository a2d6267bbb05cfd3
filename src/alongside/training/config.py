"""The settings of one training. Nothing here needs PyTorch."""

from collections.abc import Collection
from dataclasses import dataclass

from alongside.checks import check_choice, check_count
from alongside.extras import require
from alongside.forces import FORCES

# Of a force model, these are the steps of joint training.
STEPS = {"sfm": 150, "srfm": 150, "neurosfm": 600, "hst": 2000, "ddl": 1000, "stride": 8000}
FINE_TUNING_STEPS = 500
ALONE = 0.06  # each network first trains alone for this fraction of the steps


@dataclass(frozen=True)
class TrainingConfig:
    model: str
    steps: int | None = None
    seed: int = 0
    without: Collection[str] = ()
    device: str = "cpu"
    fine_tunes: bool = False

    def __post_init__(self) -> None:
        check_choice("The model to train", self.model, STEPS)
        if self.steps is None:
            object.__setattr__(self, "steps", FINE_TUNING_STEPS if self.fine_tunes else STEPS[self.model])
        check_count("steps", self.steps, 1, 10**6)
        check_count("seed", self.seed, 0, 2**32)
        check_choice("device", self.device, ("cpu", "cuda"))
        for force in self.without:
            check_choice("A force to train without", force, FORCES[1:])
        object.__setattr__(self, "without", tuple(sorted(set(self.without))))
        require("train", "Training", "torch")

    def schedule(self) -> list[tuple[int | None, float]]:
        """For each step, the force that trains alone or None for all, and how far the joint training is."""
        steps = self.steps or 0
        networks = [
            FORCES.index(name) for name in FORCES if name not in self.without and self.model == "neurosfm"
        ]
        alone = [(force, 0.0) for force in networks for _ in range(round(ALONE * steps))]
        return [*alone, *((None, step / steps) for step in range(steps))]
