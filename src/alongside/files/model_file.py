"""A trained model's stored form: a safetensors file of named arrays, with its card in the metadata."""

import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike, new_file
from alongside.files.sizes import MB, check_size
from alongside.files.versioned import Versioned

KEY = "alongside.model"
VERSION = 1
LARGEST = 1000 * MB

Arrays = Mapping[str, NDArray[Any]]
Words = Annotated[str, Field(pattern="^([0-9a-f]{8})*$", repr=False)]  # of 32 bits each, in hexadecimal


class Sketch(BaseModel):
    """Hashes by which a model's training data is recognised, from `predict.provenance.sketch`."""

    model_config = ConfigDict(frozen=True)

    scenes: Words = ""  # a hash of each whole scene
    stretches: Words = ""  # the low halves of the smallest hashes of stretches of path
    up_to: int = Field(default=0, ge=0, lt=2**64)  # no hash up to this one is left out
    recordings: tuple[str, ...] = ()  # the public ones among the scenes


class Card(BaseModel):
    """What a model is, and how it was made."""

    model_config = ConfigDict(frozen=True)

    model: str
    trained_on: dict[str, int] = {}  # the number of tracks from each scene
    settings: dict[str, Any] = {}
    seen: Sketch = Sketch()
    seen_earlier: tuple[Sketch, ...] = ()  # by the models that it was fine-tuned from


class _Header(Versioned):
    card: Card
    checksum: int


def write_model(path: PathLike, card: Card, arrays: Arrays, *, force: bool = False) -> None:
    stored = {name: np.array(array, order="C") for name, array in arrays.items()}
    header = _Header(version=VERSION, card=card, checksum=_checksum(stored))
    with new_file(path, force=force) as scratch:
        scratch.write_bytes(save(stored, {KEY: header.model_dump_json()}))


def read_model(path: Path) -> tuple[Card, Arrays]:
    try:
        check_size(path, LARGEST, "a model")
        with safe_open(path, "numpy") as file:
            text = (file.metadata() or {}).get(KEY)
            if text is None:
                raise AlongsideError(f"{path} is not a model of ours. Make one with alongside predict train.")
            header = _Header.parse(text, path, VERSION)
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118, it is no dict
    except (OSError, SafetensorError, TypeError) as error:  # the last for a type that NumPy lacks
        raise AlongsideError(
            f"{path} is missing, cut off, damaged or no model ({error}). Restore it or train it again."
        ) from error
    if _checksum(arrays) != header.checksum:
        raise AlongsideError(f"{path} is damaged: its weights have changed. Restore it or train it again.")
    return header.card, arrays


def _checksum(arrays: Arrays) -> int:
    return zlib.crc32(b"".join(arrays[name].tobytes() for name in sorted(arrays)))
