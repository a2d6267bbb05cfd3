"""Where transcripts go, and writing them as WhisperX JSON and as WebVTT."""

import html
import json
from pathlib import Path
from typing import Any

from alongside.capture.audio import has_sound
from alongside.capture.outputs import check_outputs
from alongside.capture.transcript import Transcript
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike, new_file


def transcript_paths(source: Path, out: Path | None = None, *, force: bool = False) -> dict[Path, Path]:
    """Map each recording in `source` to its JSON file. Mistakes are found before any slow work begins."""
    if source.is_dir():
        found = (path for kind in ("mp4s/[!.]*.mp4", "audio/[!.]*.wav") for path in sorted(source.glob(kind)))
        recordings, folder = list(filter(has_sound, found)), out or source / "transcripts"
        if not recordings:
            raise AlongsideError(f"{source} has no clips with sound in mp4s/ or audio/. Give a recording.")
    elif not has_sound(source):
        raise AlongsideError(f"{source} has no sound. Give a recording that has.")
    else:
        home = source.absolute().parent
        recordings = [source]
        is_clip = home.name == "mp4s" or (home.name == "audio" and home.with_name("sync.json").is_file())
        folder = out or (home.with_name("transcripts") if is_clip else Path())
    targets = {path: folder / f"{path.stem}_transcript.json" for path in recordings}
    if out and out.suffix.lower() in (".json", ".vtt"):
        if len(recordings) > 1:
            raise AlongsideError(f"{source} has {len(recordings)} clips. Give a folder with --out.")
        targets = {recordings[0]: out.with_suffix(".json")}
    elif out and out.suffix.lower() in (".srt", ".txt", ".tsv", ".csv"):
        raise AlongsideError(f"{out} must end in .json or .vtt, or be a folder.")
    files = [target.with_suffix(suffix) for target in targets.values() for suffix in (".json", ".vtt")]
    check_outputs(files, recordings, force=force)
    return targets


def write_transcript(transcript: Transcript, path: PathLike, *, force: bool = False) -> Path:
    """Writes the JSON to `path` and the WebVTT beside it, and returns the latter's path."""
    subtitles = Path(path).with_suffix(".vtt")
    with new_file(path, force=force) as json_file, new_file(subtitles, force=force) as vtt_file:
        json_file.write_text(json.dumps(as_whisperx(transcript), ensure_ascii=False), "utf-8")
        vtt_file.write_text(as_webvtt(transcript), "utf-8")
    return subtitles


def as_whisperx(transcript: Transcript) -> dict[str, Any]:
    content = transcript.model_dump(exclude_none=True)
    return content | {"word_segments": [word for segment in content["segments"] for word in segment["words"]]}


def as_webvtt(transcript: Transcript) -> str:
    """Text is escaped and kept to one line, so that it can start no tag and no cue."""
    cues = (
        f"\n{_stamp(one.start)} --> {_stamp(max(one.end, one.start + 0.001))}\n"
        f"{html.escape(' '.join(one.text.split()), quote=False)}\n"
        for one in sorted(transcript.segments, key=lambda one: one.start)
        if one.text.strip()
    )
    return "WEBVTT\n" + "".join(cues)


def _stamp(seconds: float) -> str:
    minutes, milliseconds = divmod(max(round(seconds * 1000), 0), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
