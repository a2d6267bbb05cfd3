"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import io
import signal
import sys
from typing import Annotated, NoReturn

import typer

import alongside
from alongside.cli import (
    annotate,
    bench,
    capture,
    compiling,
    data,
    fields,
    intent,
    predict,
    report,
    ros,
    run,
    scoring,
    study,
    sweep,
    tune,
    watching,
)
from alongside.errors import AlongsideError
from alongside.files.write_errors import BAD_PLACE, NO_ROOM

app = typer.Typer(
    no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
)
app.command()(run.demo)
app.command()(run.run)
app.command()(sweep.sweep)
app.command()(tune.tune)
app.command()(report.report)
app.command()(ros.ros)
app.command()(bench.bench)
app.command("compile")(compiling.compile_kernels)
app.add_typer(data.app, name="data")
predict.app.command()(scoring.score)
predict.app.command()(watching.watch)
predict.app.command()(fields.fields)
predict.benchmark.command()(scoring.eth_ucy)
app.add_typer(predict.app, name="predict")
app.add_typer(study.app, name="study")
app.add_typer(capture.app, name="capture")
app.add_typer(intent.app, name="intent")
app.add_typer(annotate.app, name="annotate")


def _show_version(asked: bool) -> None:
    if asked:
        print(alongside.__version__)
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Measure, predict and plan around people, for robots that share their space and their work."""


def main() -> None:
    # A scheduler's or container's stop then cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows is cp1252, which lacks most characters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="alongside")
    except AlongsideError as error:
        _fail(str(error))
    except OSError as error:  # even asking whether a path exists can raise, in any command
        if error.errno in NO_ROOM:
            _fail(f"{error.filename or 'The output'} cannot be written: {error.strerror}. Free some space.")
        if error.errno in BAD_PLACE and error.filename:
            _fail(f"{error.filename} cannot be used: {error.strerror}. Check the path and its permissions.")
        raise


def _fail(message: str) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(2)
