"""What the commands print: results on standard output, and everything else on standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    import polars as pl
    from rich.console import Console

    from alongside.report.tables import Table
    from alongside.runs import Run

Force = Annotated[bool, typer.Option("--force", help="Replace an earlier result.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object instead of a table.")]


@contextmanager
def progress(description: str, total: int | None) -> Iterator[Callable[..., None]]:
    """Yields a function to call after each of `total` items, or with the number done."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=Console(stderr=True), redirect_stdout=False)
    task = bar.add_task(description, total=total)

    def advance(done: int | None = None) -> None:
        bar.start()
        bar.update(task, completed=done, advance=done is None)

    # An early error should be the only output. A terminal can erase the bar; in a log it starts late.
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


def late_progress(description: str, stack: ExitStack) -> Callable[[int, int], None]:
    """A progress bar whose total is not known yet. Returns a function of the number done and the total.

    The bar appears at the first call, and ends with `stack`.
    """
    bars = list[Callable[[int], None]]()

    def advance(done: int, total: int) -> None:
        if not bars:
            bars.append(stack.enter_context(progress(description, total)))
        bars[0](done)

    return advance


@contextmanager
def working(description: str) -> Iterator[None]:
    """A spinner, on a terminal only."""
    from rich.console import Console

    with Console(stderr=True).status(f"{description} (the first time, this compiles for some seconds)"):
        yield


def note(text: str) -> None:
    print(f"Note: {text}", file=sys.stderr)


def print_json(values: Mapping[str, Any]) -> None:
    print(json.dumps(values, indent=2, default=str))


def print_tables(tables: Iterable["Table"], width_in_a_log: int = 120, /, **files: Path | None) -> None:
    """Print the tables, and then the paths of the `files` that were written."""
    from rich import box
    from rich.table import Column, Table
    from rich.text import Text

    console = _console(width_in_a_log)
    for title, header, rows, note in tables:
        console.print(Text(title, "bold"))
        if rows:
            # Figures are short, and line up on the right.
            long = [
                any(len(cell) > 16 or cell[:1].isalpha() for cell in cells)
                for cells in zip(*rows, strict=True)
            ]
            columns = (
                Column(Text(name), justify="left" if is_long else "right", overflow="fold")
                for name, is_long in zip(header, long, strict=True)
            )
            table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
            for row in rows:
                table.add_row(*map(Text, row))
            console.print(table)
        console.print(Text(f"{note}\n" if note else "", "dim"))
    for name, path in files.items():
        if path is not None:
            console.print(f"{name.capitalize()}: {path}", soft_wrap=True)


def _console(width_in_a_log: int) -> "Console":
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = width_in_a_log
    return console


def show_comparison(run: "Run", scores: "pl.DataFrame", files: dict[str, Path], as_json: bool) -> None:
    from rich import box
    from rich.table import Table
    from rich.text import Text

    from alongside.report.comparison import compare, measures_of, method_of, table_rows
    from alongside.report.difference_tables import as_records, difference_table
    from alongside.report.differences import compare_pairs

    summaries, differences = compare(scores), compare_pairs(scores, run.info)
    if as_json:
        controllers = {
            name: {"episodes": episodes}
            | ({"cancelled": cancelled} if cancelled else {})
            | {key: estimate._asdict() for key, estimate in estimates.items()}
            for name, (episodes, estimates, cancelled) in summaries.items()
        }
        tested = {"controllers": controllers, "differences": as_records(differences)}
        print_json({"scenario": run.info.scenario, **files, **tested})
        return
    rows = table_rows(summaries, headline=True, measures=measures_of(run.info))
    # Intervals stand beside their values if all fit, else all go below.
    width = max(len(label) for label, _ in rows) + len(summaries) * (
        4 + max(len(value) + len(interval) for _, cells in rows for value, interval in cells)
    )
    console = _console(max(width + 2, 110))
    between = " " if width + 2 <= console.width else "\n"
    table = Table("", box=box.SIMPLE_HEAD, pad_edge=False)
    for name in summaries:
        table.add_column(Text(name), justify="right", overflow="fold")
    for label, cells in rows:
        table.add_row(
            label, *(Text.assemble(value, (span and between + span, "dim")) for value, span in cells)
        )
    console.print(run.info.description, table, Text(method_of(run.info), "dim"), sep="\n")
    if differences:
        console.print()
    print_tables([difference_table(differences, run.info)] if differences else [], 140, **files)
