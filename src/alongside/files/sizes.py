"""How large a file may be if it is read whole or unpacked. docs/limits.md lists every limit."""

from pathlib import Path

from alongside.errors import AlongsideError

MB = 10**6
LARGEST_TEXT = 200 * MB
ALWAYS_UNPACKED = 500 * MB  # whatever the size of the file
MOST_PACKING = 200  # times the file's size, for larger ones


def check_size(path: Path, largest: int, kind: str) -> None:
    if path.stat().st_size > largest:
        raise AlongsideError(
            f"{path} is over {largest // MB:,} MB, the limit for {kind}. Check the path, or split the file."
        )


def read_whole(path: Path, largest: int, kind: str) -> bytes:
    try:
        check_size(path, largest, kind)
        return path.read_bytes()
    except OSError as error:
        raise AlongsideError(f"{path} cannot be read: {error.strerror}. Check the path.") from error


def most_unpacked(path: Path) -> int:
    return max(ALWAYS_UNPACKED, MOST_PACKING * path.stat().st_size)


def check_unpacked(path: Path, unpacked: int) -> None:
    """The message leaves out the path, for the caller to add."""
    if unpacked > most_unpacked(path):
        raise AlongsideError(
            f"It would unpack to {unpacked // MB:,} MB. The limit is {ALWAYS_UNPACKED // MB} MB, or "
            f"{MOST_PACKING} times its own size. Save only the cells that hold data."
        )
