"""`alongside capture`."""

import typer

from alongside.cli.capture import align, aria, calibrate, sync, track, transcribe

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Turn video, sound, glasses and scans into aligned data.",
)
app.command()(calibrate.calibrate)
app.command()(track.track)
app.command()(sync.sync)
app.command()(transcribe.transcribe)
app.command()(align.align)
app.command()(aria.aria)
