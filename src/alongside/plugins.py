"""Finding a predictor or a cost term by name."""

import inspect
import pkgutil
from collections.abc import Callable, Mapping
from importlib.metadata import entry_points
from typing import Any

from alongside.errors import AlongsideError


def create(name: str, *, noun: str, group: str, built_in: Mapping[str, Callable[[], Any]]) -> Any:
    """Make what `name` stands for: a built-in, an entry point of `group`, or "module:Class"."""
    if name in built_in:
        return built_in[name]()
    installed = entry_points(group=group)
    if name not in installed.names and ":" not in name:
        known = ", ".join([*built_in, *sorted(installed.names)]) or "none yet"
        raise AlongsideError(f"There is no {noun} {name!r}. Known: {known}. Name your own as module:Class.")
    try:
        factory = installed[name].load() if name in installed.names else pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise AlongsideError(
            f"The {noun} {name!r} cannot be loaded: {error}. Install its module, or put it on PYTHONPATH."
        ) from error
    try:
        inspect.signature(factory).bind()  # not the call itself, whose own errors need their traceback
    except TypeError as error:
        if not isinstance(factory, type):
            return factory  # it is the thing itself, such as a function of the rollouts
        raise AlongsideError(
            f"The {noun} {name!r} must be a class that needs no arguments: {error}."
        ) from error
    except ValueError:  # compiled code may have no signature
        pass
    return factory()
