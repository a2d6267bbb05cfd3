"""Running part of this package in another process."""

import sys


def python_command(code: str) -> list[str]:
    """The process imports from where this one does, so no file in the working folder hides a module."""
    return [sys.executable, "-c", f"import sys; sys.path[:] = {list(map(str, sys.path))!r}; {code}"]
