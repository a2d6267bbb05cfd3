"""Imports that wait until they are needed, and naming the extra that a feature lacks."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from alongside.errors import AlongsideError


@contextmanager
def needing(extra: str, feature: str) -> Iterator[None]:
    """Put it around the imports of an extra's libraries."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise _missing(extra, feature) from error


def require(extra: str, feature: str, module: str) -> None:
    """The same for a check ahead of time, without the wait for the import."""
    if find_spec(module) is None:
        raise _missing(extra, feature)


def _missing(extra: str, feature: str) -> AlongsideError:
    return AlongsideError(
        f'{feature} needs the `{extra}` extra. In the source folder, run: pip install ".[{extra}]"'
    )


def from_home(package: str, homes: Mapping[str, str], name: str) -> Any:
    """For the `__getattr__` of a package that imports each name on first use, from the module in `homes`."""
    if name not in homes:
        raise AttributeError(f"module {package!r} has no attribute {name!r}")
    return getattr(import_module(f"{package}.{homes[name]}"), name)
