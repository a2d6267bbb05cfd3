"""Imports that wait until they are needed, and naming the extra that a feature lacks."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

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
