"""Digests of all that decides an episode. They depend on content alone, so a sweep can be moved."""

import functools
import hashlib
import json
from collections.abc import Iterable
from importlib import import_module
from importlib.metadata import entry_points, version
from pathlib import Path
from types import ModuleType

from alongside.world.scene import Scene
from alongside.world.workspace import Workspace

ROOT = Path(__file__).parents[2]
# No episode runs these packages. All other code counts, so that a new package cannot be forgotten.
UNUSED = ("annotate", "bench", "capture", "cli", "intent", "report", "ros", "study", "training", "web")
SUFFIXES = (".py", ".safetensors")


def digest(*parts: object) -> str:
    """A short hash of values that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]


def of_bytes(parts: Iterable[bytes]) -> str:
    return digest(*(hashlib.sha256(part).hexdigest() for part in parts))


def of_workspace(workspace: Workspace | None) -> str | None:
    return of_bytes([workspace.edges.tobytes()]) if workspace else None


def of_scene(scene: Scene) -> str:
    tracks = of_bytes(array.tobytes() for array in scene.packed[:4])
    return digest(tracks, scene.agents["agent", "kind"].rows(), scene.start_ns, of_workspace(scene.workspace))


def code_files() -> list[Path]:
    files = (file for file in ROOT.rglob("*") if file.suffix in SUFFIXES)
    return sorted(file for file in files if file.relative_to(ROOT).parts[0] not in UNUSED)


@functools.cache
def of_code() -> str:
    """A digest of the source and weights outside `UNUSED`, and of NumPy's and Numba's versions."""
    return digest(of_bytes(map(Path.read_bytes, code_files())), version("numpy"), version("numba"))


def module_of(name: str, group: str) -> str | None:
    """The top module or package of "module:Class" or an entry point; None for a built-in."""
    if ":" not in name:
        name = next((one.value for one in entry_points(group=group, name=name)), "")
    return name.partition(":")[0].partition(".")[0] or None


def of_module(name: str) -> str:
    return _of_imported(import_module(name))


@functools.cache
def _of_imported(module: ModuleType) -> str:
    """Read once, since a process keeps running the code that it imported, whatever becomes of the file."""
    files = sorted(file for folder in getattr(module, "__path__", ()) for file in Path(folder).rglob("*.py"))
    own = getattr(module, "__file__", None)
    return of_bytes(map(Path.read_bytes, files or ([Path(own)] if own else [])))
