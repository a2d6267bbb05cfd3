"""`alongside tune`."""

import sys
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from alongside.cli.output import AsJson, late_progress, note, print_json, print_tables
from alongside.cli.sweep import Cluster, Out, Workers

if TYPE_CHECKING:
    from alongside.simulate.tuning import Tuning


def tune(
    file: Annotated[Path, Argument(metavar="FILE", help="A sweep's TOML file, with a table [tune].")],
    cluster: Cluster = None,
    out: Out = None,
    workers: Workers = None,
    force: Annotated[
        bool, Option("--force", help="Start anew if the folder holds a tuning that FILE would not make.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Search the settings of the planner or a controller, safety first. The same command resumes it."""
    from alongside.simulate import tuning

    with redirect_stdout(sys.stderr), ExitStack() as stack:  # a predictor may print
        advance = late_progress("Tuning", stack)
        stored = tuning.tune(
            file, out, workers=workers, cluster=cluster, force=force, on_progress=advance, on_note=note
        )
    show_tuning(stored, None, False, as_json)


def show_tuning(stored: "Tuning", out: Path | None, force: bool, as_json: bool) -> None:
    """Print the result, and write the report. The one in the folder is always brought up to date."""
    from alongside.report import write_tuning_report
    from alongside.report.tables import Table
    from alongside.report.tuning_tables import comparison_table, settings_table, verdict

    page, comparison = write_tuning_report(stored, out, force=force or out is None), stored.comparison()
    files = {"preset": stored.preset if comparison and stored.preset.exists() else None, "report": page}
    if as_json:
        chosen = stored.chosen()
        test = comparison and {"episodes": comparison.episodes} | {
            part: {key: estimate._asdict() for key, estimate in getattr(comparison, part).items()}
            for part in ("start", "chosen", "change")
        }
        trials = {"chosen": chosen._asdict(), "front": [one._asdict() for one in stored.front()]}
        print_json({"tuning": stored.path, **files, "trials": len(stored.trials()), **trials, "test": test})
        return
    tables = [settings_table(stored), *([comparison_table(comparison)] if comparison else [])]
    print_tables([*tables, Table(verdict(stored, comparison), [], [], "")], **files)
