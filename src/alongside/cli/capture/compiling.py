"""Compiling the curation's kernels on another core while a video is tracked, which can take as long."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def compiling_curation() -> Iterator["subprocess.Popen[bytes]"]:
    """The process leaves the kernels in Numba's disk cache. If it fails, curation compiles them itself."""
    with subprocess.Popen([sys.executable, "-P", "-m", __name__], stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


if __name__ == "__main__":
    import polars as pl

    from alongside.analysis.curation import curate
    from alongside.world.scene import Scene

    steps = [0.0, 1, 2, 3, 4]
    curate(Scene(pl.DataFrame({"time": steps * 2, "agent": [*"aaaaabbbbb"], "x": steps + [0] * 5, "y": 0.0})))
