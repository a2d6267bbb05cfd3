"""The notice that a first call is slow because its kernels are being compiled."""

import functools
import multiprocessing
import sys


@functools.cache
def announce_compiling() -> None:
    """Once in a process, and not in its workers."""
    if sys.stderr and sys.stderr.isatty() and not multiprocessing.parent_process():
        print(
            "alongside is compiling for this computer, which it does only once. "
            "`alongside compile` does it ahead of time.",
            file=sys.stderr,
        )
