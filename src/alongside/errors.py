"""The one exception that means "the input is wrong", as opposed to "alongside has a bug"."""

import difflib
from collections.abc import Collection, Iterator
from contextlib import contextmanager


class AlongsideError(ValueError):
    """A mistake that the user can fix. The message names the place and the remedy."""


def suggestion(word: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(word.lower(), known, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Known: {', '.join(known) or 'none'}."


@contextmanager
def within(place: object) -> Iterator[None]:
    """Prefix messages with `place`, such as a file. An OSError about a path becomes an AlongsideError too."""
    try:
        yield
    except AlongsideError as error:
        raise AlongsideError(f"{place}: {error}") from error
    except OSError as error:
        if error.filename is None:
            raise
        raise AlongsideError(f"{place}: {error.filename}: {error.strerror}. Check the path.") from error


def damaged(path: object, cause: object) -> AlongsideError:
    """The error for a file that another program wrote, and that cannot be parsed."""
    return AlongsideError(f"{path} is cut off or damaged ({cause}). Copy or export it again.")
