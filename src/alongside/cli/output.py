"""What the commands print: results on standard output, and everything else on standard error."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    import polars as pl

    from alongside.runs import Run

Force = Annotated[bool, typer.Option("--force", help="Replace an earlier result.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object instead of a table.")]


@contextmanager
def progress(description: str, total: int) -> Iterator[Callable[[], None]]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=Console(stderr=True), redirect_stdout=False)
    task = bar.add_task(description, total=total)

    def advance() -> None:
        bar.start()
        bar.advance(task)

    # An early mistake should be the only message: a terminal erases the bar, and a log has none yet.
    if bar.console.is_interactive:
        bar.start()
    try:
        yield advance
    except BaseException:
        bar.live.transient = True
        raise
    finally:
        if bar.live.is_started:
            bar.stop()


def show_comparison(run: "Run", scores: "pl.DataFrame", files: dict[str, Path], as_json: bool) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from alongside.report.comparison import METHOD, compare, table_rows

    summaries = compare(scores)
    if as_json:
        controllers = {
            name: {"episodes": episodes} | {key: estimate._asdict() for key, estimate in estimates.items()}
            for name, (episodes, estimates) in summaries.items()
        }
        paths = {name: str(path) for name, path in files.items()}
        print(json.dumps({"scenario": run.info.scenario, **paths, "controllers": controllers}, indent=2))
        return
    console = Console(markup=False, highlight=False, emoji=False)
    rows = table_rows(summaries, headline=True)
    # Intervals stand beside their values if all fit, else all go below.
    width = max(len(label) for label, _ in rows) + len(summaries) * (
        4 + max(len(value) + len(interval) for _, cells in rows for value, interval in cells)
    )
    if not console.is_terminal:
        console.width = max(width + 2, 110)
    between = " " if width + 2 <= console.width else "\n"
    table = Table("", box=box.SIMPLE_HEAD, pad_edge=False)
    for name in summaries:
        table.add_column(Text(name), justify="right", overflow="fold")
    for label, cells in rows:
        table.add_row(
            label, *(Text.assemble(value, (span and between + span, "dim")) for value, span in cells)
        )
    console.print(run.info.description, table, Text(METHOD, "dim"), sep="\n")
    for name, path in files.items():
        console.print(f"{name.capitalize()}: {path}", soft_wrap=True)
