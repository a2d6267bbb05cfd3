"""`alongside intent`."""

import typer

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Run, score and fine-tune models on CoMind's three tasks.",
)
