"""`alongside compile`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import alongside
from alongside.cli.output import AsJson, print_json, progress
from alongside.errors import AlongsideError


def compile_kernels(
    robot: Annotated[
        bool, Option("--robot", help="Only the planner and the predictors, and not the simulator.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Compile ahead of time, for a robot or an image, what would else be compiled at its first use."""
    from llvmlite.binding import get_host_cpu_name
    from numba import config

    from alongside.jit import is_cached
    from alongside.plan.mppi.rollout import roll_out
    from alongside.simulate.compiling import compilations

    if is_cached(roll_out) is None:
        raise AlongsideError(
            "There is no cache to fill. Point NUMBA_CACHE_DIR at a folder that you can write, and do not "
            "set NUMBA_DISABLE_JIT."
        )
    jobs = compilations(simulator=not robot)
    with progress("Compiling", len(jobs)) as advance:
        for job in jobs:
            job()
            advance()
    own, package = Path(roll_out.stats.cache_path).resolve(), Path(alongside.__file__).parent  # type: ignore[attr-defined]
    # Each of the package's folders has one of its own there, or else a __pycache__.
    cache, cpu = package if own.name == "__pycache__" else own.parent, config.CPU_NAME or get_host_cpu_name()
    if as_json:
        print_json({"cache": str(cache), "cpu": cpu})
        return
    where = f"the __pycache__ folders of {cache}" if cache == package else cache
    print(f"The compiled kernels are in {where}.")
    if config.CPU_NAME and config.CPU_FEATURES is not None:
        print(f"They are for {cpu}. Set NUMBA_CPU_NAME and NUMBA_CPU_FEATURES likewise where they are used.")
    else:
        print(f"They are for this processor ({cpu}), and any other compiles again.")
        print("For an image that runs on several kinds, set NUMBA_CPU_NAME: see docs/install.md.")
