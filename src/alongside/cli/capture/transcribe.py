"""`alongside capture transcribe`."""

from pathlib import Path
from typing import Annotated

import typer

from alongside.cli.output import AsJson, Force, print_json, print_tables, progress
from alongside.extras import require


def transcribe(
    source: Annotated[
        Path,
        typer.Argument(metavar="PATH", help="A video or sound file, or a folder that `sync --out` wrote."),
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH", help="A .json file or a folder.  [default: here, or the clips' transcripts/]"
        ),
    ] = None,
    model: Annotated[
        str, typer.Option(metavar="NAME", help="A Whisper size, a Hugging Face name, or a model's folder.")
    ] = "large-v3-turbo",
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="Such as en or de.  [default: detected]")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write what is said, with each word's times, as WhisperX JSON and as WebVTT."""
    require("speech", "Transcribing", "faster_whisper")  # or the imports would name `capture`, a part of it
    from alongside.capture.speech import Transcriber
    from alongside.capture.transcript_files import as_whisperx, transcript_paths, write_transcript

    targets = transcript_paths(source, out, force=force)
    transcriber, entries = Transcriber(model, language), []
    for recording, target in targets.items():
        with progress("Transcribing", 100) as advance:
            transcript = transcriber.transcribe(recording, lambda done: advance(int(100 * done)))
        subtitles = write_transcript(transcript, target, force=force)
        words = sum(len(segment.words) for segment in transcript.segments)
        entries.append(
            {"file": recording, "transcript": target, "subtitles": subtitles}
            | {"language": transcript.language, "words": words}
        )
        if not as_json:
            print(f"{recording}: {f'{words} words in {transcript.language}' if words else 'no speech'}")
            print_tables([], transcript=target, subtitles=subtitles)
    if as_json:
        print_json(
            (entries[0] | as_whisperx(transcript) if len(entries) == 1 else {}) | {"recordings": entries}
        )
