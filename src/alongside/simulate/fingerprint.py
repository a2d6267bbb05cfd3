"""A digest of all that decides a run's episodes, so that only the very same run is resumed."""

import sys
from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import FunctionType
from typing import Any, cast

import numpy as np
import polars as pl

from alongside.routes import Guide, Routes
from alongside.simulate.controllers import ControllerFactory, WithController, WithPlanner
from alongside.simulate.scenario import Scenario
from alongside.simulate.sweeps import digests

DERIVED = (Guide, Routes)  # they follow from the workspace, and fill caches as they are used


def fingerprint(scenario: Scenario, controllers: Mapping[str, ControllerFactory]) -> str | None:
    """The digest, or None if a change could go unnoticed, as with a lambda or a class from a notebook."""
    named, contents = (
        [pair for controller in controllers.values() for pair in _names(controller)],
        _Contents(),
    )
    try:
        objects = contents.digest((scenario.name, scenario.cases, dict(controllers)))
        modules = contents.modules | {digests.module_of(*pair) for pair in named}
        own = sorted(filter(None, modules - sys.stdlib_module_names - {"alongside"}))
        files = digests.of_bytes(Path(name).read_bytes() for name, _ in named if Path(name).is_file())
        return digests.digest(objects, files, digests.of_code(), [*map(_of_module, own)])
    except Exception:  # taking the user's objects apart may raise anything
        return None


class _Contents:
    """Hashes objects by the state that pickle would save. A pickle's bytes also depend on addresses."""

    def __init__(self) -> None:
        self.modules = set[str]()  # of every class and function that was met
        self._seen = dict[int, tuple[str, object]]()  # the object is held, so that its id is not used again

    def digest(self, thing: Any) -> str:
        if thing is None or isinstance(thing, str | int | float):
            return repr(thing)
        if id(thing) not in self._seen:
            self._seen[id(thing)] = "itself", thing  # for an object that refers back to itself
            self._seen[id(thing)] = digests.digest(self._parts(thing)), thing
        return self._seen[id(thing)][0]

    def _parts(self, thing: Any) -> object:
        if isinstance(thing, type | FunctionType):
            if "<" in thing.__qualname__:
                raise LookupError("A lambda or a local class cannot be found by its name.")
            self.modules.add(thing.__module__.partition(".")[0])
            return thing.__module__, thing.__qualname__
        if type(thing) in (list, tuple):
            return [*map(self.digest, thing)]
        if type(thing) is dict:
            return [(self.digest(key), self.digest(value)) for key, value in thing.items()]
        if isinstance(thing, set | frozenset):
            return sorted(map(self.digest, thing))
        if isinstance(thing, bytes | bytearray):
            return digests.of_bytes([bytes(thing)])
        if isinstance(thing, pl.DataFrame):
            return thing.columns, self.digest(thing.hash_rows().to_numpy())
        if hasattr(thing, "detach"):  # a PyTorch tensor, whose pickle holds its address
            thing = thing.detach().cpu().numpy()
        if isinstance(thing, np.ndarray) and thing.dtype != object:
            return thing.shape, str(thing.dtype), digests.of_bytes([thing.tobytes()])
        if isinstance(thing, DERIVED):
            return type(thing).__name__
        reduced = thing.__reduce_ex__(4)
        if isinstance(reduced, str):  # the name of a global
            return reduced
        make, arguments, state, *items = [*cast(tuple[Any, ...], reduced), None]
        if type(state) is dict:
            cached = {name for name in state if isinstance(getattr(type(thing), name, 0), cached_property)}
            state = {name: value for name, value in state.items() if name not in cached}
        return self.digest((make, arguments, state or None, [list(one or ()) for one in items[:2]]))


def _names(controller: ControllerFactory) -> Iterator[tuple[str, str]]:
    """Each class or model file that it names by a string, with the entry-point group to look in."""
    groups = dict[str, Any]()
    if isinstance(controller, WithPlanner):
        groups = {"predictors": [controller.predictor], "costs": controller.costs}
        groups["forces"] = controller.settings.flat().values()
    elif isinstance(controller, WithController):
        groups = {"controllers": [controller.controller]}
    for group, things in groups.items():
        yield from ((str(one), f"alongside.{group}") for one in things if isinstance(one, str | Path))


def _of_module(name: str) -> str:
    module = import_module(name)
    file = Path(getattr(module, "__file__", None) or "")
    if name == "__main__" and not file.is_file():
        raise LookupError("The code was typed in, and has no file.")
    if "site-packages" in file.parts and hasattr(module, "__version__"):  # a library, too large to read
        return str(module.__version__)
    return digests.of_module(name)
