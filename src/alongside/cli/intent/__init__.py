"""`alongside intent`."""

import typer

from alongside.cli.intent import data, running, scoring, tuning

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Run, score and fine-tune models on CoMind's three tasks.",
)
app.command()(data.example)
app.command()(data.split)
app.command()(data.stats)
app.command()(running.run)
app.command()(tuning.finetune)
app.command()(scoring.score)
app.command()(scoring.export)
