"""`alongside capture`."""

import typer

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Turn video, sound, glasses and scans into aligned data.",
)
