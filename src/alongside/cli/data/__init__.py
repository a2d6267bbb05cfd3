"""`alongside data`."""

import typer

from alongside.cli.data import describe, get, transform

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Download, read, convert, curate, label and compare data sets.",
)
for command in (
    get.get,
    describe.info,
    transform.convert,
    transform.curate,
    transform.label,
    describe.compare,
):
    app.command()(command)
