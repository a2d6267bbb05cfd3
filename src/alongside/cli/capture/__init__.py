"""`alongside capture`."""

import typer

from alongside.cli.capture import align, aria

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Turn video, sound, glasses and scans into aligned data.",
)
app.command()(align.align)
app.command()(aria.aria)
