"""A force model: which forces act, and their constants or weights."""

import functools
import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from typing_extensions import Self

from alongside.checks import check_choice, check_number
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.files.model_file import Arrays, Card, read_model, write_model
from alongside.files.model_names import is_model_path, shipped
from alongside.forces import pace
from alongside.forces.analytic import PUBLISHED
from alongside.forces.bodies import Records
from alongside.forces.encounters import FORCES, WIDTH
from alongside.forces.learned import ENCOUNTER_SIZES, GOAL_SIZES

MODELS = ("sfm", "srfm", "neurosfm")
NEGLIGIBLE, CONTACT_GAP = 1e-3, 1.5  # m/s²; m, which is as far as bodies look ahead
# Of constants, by their last word. Shorter times would make a predictor's step of 0.4 s unstable.
LIMITS = {"relaxation": (0.3, 100), "arrival": (0.3, 100), "reach": (0.01, 100), "behind": (0, 1)}
# The sizes of each network's layers. `speed` and `pace` are the goal network's first branch.
NETWORKS = pace.SIZES | {"goal": GOAL_SIZES} | dict.fromkeys(FORCES[1:], ENCOUNTER_SIZES)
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


@dataclass(frozen=True, eq=False, repr=False)
class ForceModel:
    """`parameters` are the constants of `sfm` and `srfm`, or weights such as "robot.0.weight"."""

    card: Card
    parameters: Arrays
    off: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        check_choice("A force model", self.name, MODELS)
        shapes = _network_shapes() if self.learned else dict.fromkeys(PUBLISHED, ())
        for name in sorted(shapes.keys() | self.parameters.keys()):
            value = self.parameters.get(name)
            if value is None or np.shape(value) != shapes.get(name) or not np.isfinite(value).all():
                raise AlongsideError(f"{name} is missing, unknown, misshapen or not finite for {self.name}.")

    @classmethod
    def published(cls, name: str = "srfm", **changes: float) -> Self:
        """`sfm` or `srfm` with the SRFM authors' constants, or your own in their place."""
        check_choice("A model with published constants", name, MODELS[:2])
        for key, value in changes.items():
            check_choice(
                f"A constant of {name}",
                key,
                [one for one in PUBLISHED if name != "sfm" or "robot" not in one],
            )
            check_number(key, value, *LIMITS.get(key.rpartition("_")[2], (0, 100)))
        constants = {key: np.asarray(value, np.float32) for key, value in (PUBLISHED | changes).items()}
        return cls(Card(model=name), constants)

    def __repr__(self) -> str:
        return f"<ForceModel {self.name}{''.join(f' without {force}' for force in sorted(self.off))}>"

    @property
    def name(self) -> str:
        return self.card.model

    @property
    def learned(self) -> bool:
        return self.name == "neurosfm"

    @functools.cached_property
    def felt_gap(self) -> float:
        """Metres between surfaces beyond which people need not look for each other."""
        if self.learned:
            return math.inf
        strength, reach = (float(self.parameters[f"pedestrian_{name}"]) for name in ("strength", "reach"))
        return max(reach * math.log(max(strength / NEGLIGIBLE, 1)), CONTACT_GAP)

    def acts(self, force: str) -> bool:
        return force not in self.off and (force, self.name) != ("robot", "sfm")

    def without(self, *forces: str) -> Self:
        for force in forces:
            check_choice("A force to switch off", force, FORCES)
        return self if self.off.issuperset(forces) else replace(self, off=self.off.union(forces))

    def save(self, path: PathLike, *, force: bool = False) -> None:
        settings = self.card.settings | {"without": sorted(self.off)}
        write_model(path, self.card.model_copy(update={"settings": settings}), self.parameters, force=force)

    @functools.cached_property
    def packed(self) -> Records:
        """As the kernels read it."""
        packed = np.zeros(1, PACKED)
        packed["on"], packed["learned"] = [self.acts(force) for force in FORCES], self.learned
        for name, value in self.parameters.items():
            if not self.learned:
                packed[name] = value
            elif name.startswith(FORCES):
                force, layer, kind = name.split(".")
                padded = packed["weights" if kind == "weight" else "biases"][
                    0, FORCES.index(force), int(layer)
                ]
                padded[tuple(map(slice, value.shape))] = value
        return packed


def load_forces(model: str | PathLike | ForceModel) -> ForceModel:
    """A shipped model by its name, a trained one from its file, or the model given."""
    if isinstance(model, ForceModel):
        return model
    if isinstance(model, str) and model in MODELS:
        return _shipped(model)
    if not is_model_path(model):
        raise AlongsideError(f"model must be {', '.join(MODELS)} or a trained model's file, not {model!r}.")
    return stored_forces(model, *read_model(Path(model)))


def stored_forces(path: PathLike, card: Card, parameters: Arrays) -> ForceModel:
    """From what `read_model` found in the file."""
    try:
        return ForceModel(card, parameters).without(*card.settings.get("without", ()))
    except AlongsideError as error:
        raise AlongsideError(f"{path} is no force model that this version can run: {error}") from error


@functools.cache
def _shipped(name: str) -> ForceModel:
    return load_forces(shipped(name))


def _network_shapes() -> dict[str, tuple[int, ...]]:
    shapes: dict[str, tuple[int, ...]] = {}
    for network, sizes in NETWORKS.items():
        for layer in range(len(sizes) - 1):
            shapes[f"{network}.{layer}.weight"] = (sizes[layer + 1], sizes[layer])
            shapes[f"{network}.{layer}.bias"] = (sizes[layer + 1],)
    return shapes
