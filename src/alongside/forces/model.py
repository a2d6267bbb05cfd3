"""A force model: which forces act, and their constants or weights."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from alongside.checks import check_choice
from alongside.errors import AlongsideError
from alongside.forces.analytic import PUBLISHED
from alongside.forces.bodies import Records
from alongside.forces.encounters import FORCES, WIDTH

MODELS = ("sfm", "srfm", "neurosfm")
PACKED = np.dtype(
    [
        ("weights", np.float32, (len(FORCES), 3, WIDTH, WIDTH)),
        ("biases", np.float32, (len(FORCES), 3, WIDTH)),
        *((name, np.float32) for name in PUBLISHED),
        ("on", np.uint8, (len(FORCES),)),
        ("learned", np.bool_),
    ],
    align=True,
)


@dataclass(frozen=True, eq=False)
class ForceModel:
    name: str
    parameters: Mapping[str, Any]
    off: frozenset[str] = frozenset()

    def acts(self, force: str) -> bool:
        return force not in self.off and (force, self.name) != ("robot", "sfm")

    def without(self, *forces: str) -> Self:
        for force in forces:
            check_choice("A force to switch off", force, FORCES)
        return replace(self, off=self.off.union(forces))

    @cached_property
    def packed(self) -> Records:
        packed = np.zeros(1, PACKED)
        packed["on"], packed["learned"] = [self.acts(force) for force in FORCES], self.name == "neurosfm"
        for name in PUBLISHED:
            packed[name] = self.parameters[name]
        return packed


def load_forces(model: Any) -> ForceModel:
    if isinstance(model, ForceModel):
        return model
    check_choice("model", model, ("sfm", "srfm"))
    return ForceModel(model, PUBLISHED)
