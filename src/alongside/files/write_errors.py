"""Turning the operating system's write errors, from any library, into one kind of message."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alongside.errors import AlongsideError

NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}
BAD_PLACE = {errno.EACCES, errno.EPERM, errno.EROFS, errno.ENAMETOOLONG, errno.ELOOP, errno.ENOTDIR}


class UnwritableError(AlongsideError):
    def __init__(self, path: Path, reason: str, number: int | None) -> None:
        super().__init__(path, reason, number)  # so that it can be sent back from a worker process
        self.path, self.reason, self.number = path, reason, number

    def __str__(self) -> str:
        remedy = "Free some space, or choose" if self.number in NO_ROOM else "Choose"
        return f"{self.path} cannot be written: {self.reason}. {remedy} another place."


def error_number(error: BaseException) -> int | None:
    """The system's errno. Libraries written in Rust, such as Polars, give it only in their message."""
    if isinstance(error, OSError) and error.errno:
        return error.errno
    found = None if isinstance(error, AlongsideError) else re.search(r"\(os error (\d+)\)", str(error))
    return int(found[1]) if found else None


@contextmanager
def writing_to(path: Path, *, only_lack_of_room: bool = False) -> Iterator[None]:
    """Report OS errors as a failure to write `path`. With `only_lack_of_room`, only those of a full disk."""
    try:
        yield
    except Exception as error:
        number = error_number(error)
        if number in NO_ROOM or (not only_lack_of_room and (number or isinstance(error, OSError))):
            raise UnwritableError(path, os.strerror(number) if number else str(error), number) from error
        raise
