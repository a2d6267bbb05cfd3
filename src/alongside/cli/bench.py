"""`alongside bench`."""

import platform
from typing import Annotated, Any

from typer import Option

import alongside
from alongside.cli.controller_options import find_own_modules
from alongside.cli.output import AsJson, print_json, print_tables, progress

TITLES = {"planner": "Planner.step", "predictor": "predict", "simulator": "Crowd.step of 0.05 s"}


def bench(
    predictor: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Time this one, alone and in the planner. Give it once for each."),
    ] = None,
    people: Annotated[
        list[int] | None, Option(metavar="N", help="Time a crowd of this size. Give it once for each.")
    ] = None,
    samples: Annotated[int | None, Option(metavar="N", help="The planner's.  [default: 2000]")] = None,
    device: Annotated[str, Option(metavar="cpu|cuda", help="The planner's.")] = "cpu",
    as_json: AsJson = False,
) -> None:
    """Time the planner, the predictors and the simulator on this machine."""
    from alongside.bench import cases, time_case
    from alongside.report.tables import Table

    find_own_modules(predictor or ())
    chosen, timings = cases(predictor or (), people or ()), {}
    with progress("Timing (the first time, this compiles for a minute)", len(chosen)) as advance:
        for case in chosen:
            timings[case] = time_case(case, samples=samples, device=device)
            advance()
    machine = _machine()
    if as_json:
        rows = [case._asdict() | timing._asdict() for case, timing in timings.items()]
        print_json({"machine": machine, "timings": rows})
        return
    tables = []
    for part, title in TITLES.items():
        cells: dict[str, dict[str, str]] = {}
        for case, timing in timings.items():
            if case.part == part:
                cell = f"{timing.median_ms:.3f} ({timing.p99_ms:.2f})"
                cells.setdefault(case.name, {})[f"{case.people:,} people"] = cell
        header = ["", *next(iter(cells.values()))]
        tables.append(Table(title, header, [[name, *row.values()] for name, row in cells.items()], ""))
    about = ", ".join(f"{name}: {value}" for name, value in machine.items())
    note = f"Milliseconds: the median, and in brackets the 99th percentile.\n{about}"
    print_tables([*tables[:-1], tables[-1]._replace(note=note)])


def _machine() -> dict[str, Any]:
    from llvmlite.binding import get_host_cpu_name
    from numba import config

    from alongside.jit import CORES

    return {
        "cpu": config.CPU_NAME or get_host_cpu_name(),
        "cores": CORES,
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
        "alongside": alongside.__version__,
    }
