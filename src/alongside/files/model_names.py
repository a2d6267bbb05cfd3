"""Telling a model's path from a model's name, without importing safetensors."""

from pathlib import Path

SUFFIX = ".safetensors"


def shipped(name: str) -> Path:
    return Path(__file__).parents[1] / "weights" / f"{name}{SUFFIX}"


def is_model_path(name: object) -> bool:
    if isinstance(name, str):
        return name.lower().endswith(SUFFIX) or Path(name).name != name or Path(name).is_file()
    return isinstance(name, Path)


def model_in(folder: Path, name: object) -> object:
    """Resolve a model that a file in `folder` mentions: a path is relative to it, and a name is kept."""
    is_file = isinstance(name, str) and (is_model_path(name) or (folder / name).is_file())
    return str(folder / str(name)) if is_file else name
