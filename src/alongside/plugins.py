"""Finding a predictor, a cost term or a controller by name."""

import inspect
import pkgutil
from collections.abc import Callable, Mapping
from importlib.metadata import entry_points
from typing import Any

from alongside.errors import AlongsideError


def create(name: str, *, noun: str, group: str, built_in: Mapping[str, Callable[[], Any]]) -> Any:
    """Create the object called `name`: a built-in, an entry point of `group`, or "module:Class"."""
    if name in built_in:
        return built_in[name]()
    found = find(name, noun=noun, group=group, built_in=built_in)
    return found() if is_factory(found, name, noun) else found


def find(name: str, *, noun: str, group: str, built_in: Mapping[str, Any]) -> Any:
    """As `create`, but return the class or function without calling it."""
    if name in built_in:
        return built_in[name]
    installed = entry_points(group=group)
    if name not in installed.names and ":" not in name:
        known = ", ".join([*built_in, *sorted(installed.names)]) or "none yet"
        raise AlongsideError(f"There is no {noun} {name!r}. Known: {known}. Name your own as module:Class.")
    try:
        return installed[name].load() if name in installed.names else pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise AlongsideError(
            f"The {noun} {name!r} cannot be loaded: {error}. Install its module, or put it on PYTHONPATH."
        ) from error


def is_factory(factory: Any, name: str, noun: str) -> bool:
    """Whether it is a class or function that makes the object when called without arguments."""
    try:
        inspect.signature(factory).bind()  # not the call itself, whose own errors need their traceback
    except TypeError as error:
        if not isinstance(factory, type):
            return False  # it is the thing itself, such as a function of the rollouts
        raise AlongsideError(
            f"The {noun} {name!r} must be a class that needs no arguments: {error}."
        ) from error
    except ValueError:  # compiled code may have no signature
        pass
    return True
