"""`alongside report`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from alongside.checks import check_choice
from alongside.cli.output import AsJson, Force, show_comparison
from alongside.cli.sweep import show_sweep
from alongside.cli.tune import show_tuning
from alongside.errors import AlongsideError


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a run, a sweep or a tuning.")],
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A .html report, .tex tables, or one case as .gif or .svg.  [default: DIR/report.html]",
        ),
    ] = None,
    case: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="The case to replay or draw. Repeatable for .html."),
    ] = None,
    scenario: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of a sweep: treat this scenario's cells as a run.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Score a stored run or sweep and write its report, or draw one of its cases."""
    from alongside.report import export_picture, score_episodes, write_latex, write_report
    from alongside.runs import Run, read_run, read_sweep
    from alongside.runs.store import REPORT
    from alongside.runs.sweeps.reading import is_sweep

    cases, page = case or [], folder / REPORT
    suffix = (out or page).suffix.lower()
    check_choice("The suffix of --out", suffix, (".html", ".gif", ".svg", ".tex"))
    if suffix == ".tex" and cases:
        raise AlongsideError("The tables are of all cases. Leave --case out.")
    if suffix != ".html" and len(cases) > 1:
        raise AlongsideError("A picture shows one case. Give --case once.")
    if (folder / "tuning.json").is_file():
        from alongside.simulate.tuning import read_tuning

        if cases or scenario is not None or suffix != ".html":
            raise AlongsideError(
                f"{folder} is a tuning, and has only a report. Run its preset for pictures and tables."
            )
        show_tuning(read_tuning(folder), out, force, as_json)
        return
    sweep = read_sweep(folder) if is_sweep(folder) else None
    if sweep and scenario is None and not cases and suffix == ".html":
        show_sweep(sweep, out, force, as_json)
        return
    if sweep and out is None:
        raise AlongsideError(f"{page} is for the whole sweep. Name another file with --out.")
    source = sweep or read_run(folder)
    if scenario is not None and not sweep:
        raise AlongsideError(f"--scenario is for a sweep, and {folder} is a run. Leave it out.")
    if out is not None and suffix == ".tex":
        write_latex(source, out, scenario=scenario, force=force)
        print(json.dumps({"tables": str(out)}) if as_json else f"Tables: {out}")
        return
    run = source if isinstance(source, Run) else source.run(scenario)
    if out is not None and suffix != ".html":
        export_picture(run, out, case=cases[0] if cases else None, force=force)
        print(json.dumps({"picture": str(out)}) if as_json else f"Picture: {out}")
        return
    scores = sweep.results(scenario) if sweep else score_episodes(run)
    if out is None and not cases and not force and page.is_file():
        files = {"report": page}  # the run wrote it already
    else:
        files = {"report": write_report(run, out, cases=cases, force=force, scores=scores)}
    show_comparison(run, scores, files, as_json)
