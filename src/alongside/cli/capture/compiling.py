"""Compiling the curation's kernels on another core while a video is tracked, which can take as long."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from alongside.processes import python_command


@contextmanager
def compiling_curation() -> Iterator["subprocess.Popen[bytes]"]:
    """The process leaves the kernels in Numba's disk cache. If it fails, curation compiles them itself."""
    command = python_command(f"from {__name__} import compile_curation; compile_curation()")
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def compile_curation() -> None:
    import polars as pl

    from alongside.analysis.curation import curate
    from alongside.world.scene import Scene

    steps = [0.0, 1, 2, 3, 4]
    curate(Scene(pl.DataFrame({"time": steps * 2, "agent": [*"aaaaabbbbb"], "x": steps + [0] * 5, "y": 0.0})))
