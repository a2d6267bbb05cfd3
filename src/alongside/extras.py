"""Naming the optional dependency (the extra) to install when a feature's import fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from alongside.errors import AlongsideError


@contextmanager
def needing(extra: str, feature: str) -> Iterator[None]:
    """Wrap the imports of an extra's libraries in this."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise _missing(extra, feature) from error


def require(extra: str, feature: str, module: str) -> None:
    """Raise the same error early if `module` is not installed, without importing it."""
    if find_spec(module) is None:
        raise _missing(extra, feature)


def _missing(extra: str, feature: str) -> AlongsideError:
    return AlongsideError(
        f'{feature} needs the `{extra}` extra. In the source folder, run: pip install ".[{extra}]"'
    )
