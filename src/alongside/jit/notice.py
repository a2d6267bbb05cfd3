"""The notice that a first call is slow because its kernels are being compiled."""

import functools
import multiprocessing
import sys


@functools.cache
def announce_compiling() -> None:
    """Print the notice once, if standard error is a terminal and this is not a worker process."""
    if sys.stderr and sys.stderr.isatty() and not multiprocessing.parent_process():
        print(
            "alongside is compiling for this computer, which it does only once. "
            "`alongside compile` does it ahead of time.",
            file=sys.stderr,
        )
