"""Cutting recordings to the time that they share, so that frame n is the same instant in each."""

import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from alongside.capture.outputs import check_outputs
from alongside.capture.seeking import FrameIndex
from alongside.capture.sound_buffer import SoundBuffer
from alongside.capture.sync.clips import write_clip
from alongside.capture.sync.clock import Clock, Placed, Times
from alongside.capture.sync.timestamps import is_bag, period_of
from alongside.capture.video import has_video
from alongside.checks import check_count, check_number
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike, new_file
from alongside.files.versioned import Versioned

VERSION, RECORD = 1, "sync.json"
NAME = r"\w[\w .()+-]{0,99}"


class ClipRecord(BaseModel, frozen=True):
    source: str
    file: str | None  # within the folder; a bag is not copied
    clock: Clock  # from the source's time to the clips'
    start_ns: int | None  # of the source, where timestamps were read


class Cut(Versioned):
    fps: int
    frames: int
    start_s: float  # in the first recording
    clips: dict[str, ClipRecord]


class _Source(NamedTuple):
    frames: FrameIndex | None
    first: float  # the times of its first and last frame, or sample
    last: float


def read_cut(folder: PathLike) -> Cut:
    path = Path(folder) / RECORD
    if not path.is_file():
        raise AlongsideError(f"{folder} has no {RECORD}. Give a folder that `capture sync --out` wrote.")
    return Cut.parse(path.read_bytes(), path, VERSION)


def trim(
    placed: Sequence[Placed],
    folder: PathLike,
    *,
    names: Sequence[str] = (),
    start: float | None = None,
    end: float | None = None,
    fps: int = 30,
    force: bool = False,
    progress: Callable[[float], None] = lambda fraction: None,
) -> Cut:
    """Writes CoMind's layout. `start` and `end` narrow the shared time, in the first recording's seconds."""
    check_count("fps", fps, 1, 240)
    names = _checked_names([one.path for one in placed], names)
    sources = [_inspect(one.path) for one in placed]
    start, count = _shared_time(placed, sources, start, end, fps)
    clips = {
        name: ClipRecord(
            source=str(one.path),
            file=None if is_bag(one.path) else _file_name(name, source),
            clock=one.clock.then(Clock(-start)),
            start_ns=one.start_ns,
        )
        for name, one, source in zip(names, placed, sources, strict=True)
    }
    cut = Cut(version=VERSION, fps=fps, frames=count, start_s=start, clips=clips)
    files = [RECORD, *(clip.file for clip in clips.values() if clip.file)]
    check_outputs([Path(folder, file) for file in files], [one.path for one in placed], force=force)
    _check_leftovers(Path(folder), files)
    total = count * sum(source.frames is not None for source in sources)
    fractions = (done / total for done in range(1, total + 1))
    with ExitStack() as stack:  # no file takes its place before all are whole
        scratch = {file: stack.enter_context(new_file(Path(folder, file), force=force)) for file in files}
        scratch[RECORD].write_text(cut.model_dump_json(indent=2), "utf-8")
        for clip, one, source in zip(clips.values(), placed, sources, strict=True):
            if clip.file:
                source_time = partial(_source_time, one.clock, start)
                write_clip(
                    one.path, source.frames, scratch[clip.file], source_time, count, fps,
                    lambda: progress(next(fractions)),
                )  # fmt: skip
    return cut


def _check_leftovers(folder: Path, files: list[str]) -> None:
    """Refuse to leave a clip of an earlier cut in the folder, where it would pass for one of this cut."""
    earlier = read_cut(folder).clips.values() if (folder / RECORD).is_file() else ()
    for file in (clip.file for clip in earlier if clip.file and clip.file not in files):
        if (folder / file).exists():
            raise AlongsideError(
                f"{folder / file} is of an earlier cut, and would not fit this one. Delete it, give the same "
                "names, or choose another folder."
            )


def _source_time(clock: Clock, start: float, times: Times) -> Times:
    return clock.to_own(start + times)


def _file_name(name: str, source: _Source) -> str:
    return f"mp4s/{name}_trimmed_sync.mp4" if source.frames else f"audio/{name}_trimmed_sync.wav"


def _checked_names(paths: list[Path], given: Sequence[str]) -> list[str]:
    for name in given:
        if not re.fullmatch(NAME, name):
            raise AlongsideError(f"{name!r} cannot begin a file's name. Use letters, digits, _ and -.")
    names = [*given] or [path.stem for path in paths]
    if not len(paths) == len(names) == len({name.lower() for name in names}):
        raise AlongsideError(
            f"The {len(paths)} recordings need as many different names, not {', '.join(names)}. "
            "Give --name once for each."
        )
    return names


def _inspect(path: Path) -> _Source:
    if is_bag(path):
        return _Source(None, 0, period_of(path).duration)
    if not has_video(path):
        with SoundBuffer(path, 8000) as buffer:
            return _Source(None, 0, buffer.fill().duration)
    frames, back = FrameIndex(path), 1
    while back <= len(frames):  # past a damaged tail
        with suppress(AlongsideError, ValueError):
            return _Source(frames, frames.times[0], next(frames.pick([len(frames) - back])).time)
        back *= 2
    raise AlongsideError(f"{path} has no frames that can be decoded. Copy or export it again.")


def _shared_time(
    placed: Sequence[Placed], sources: list[_Source], start: float | None, end: float | None, fps: int
) -> tuple[float, int]:
    """Return the shared time's start, moved on to a frame of the first video, and its number of frames."""
    spans = [one.clock.to_reference(source[1:]) for one, source in zip(placed, sources, strict=True)]
    first, last = float(max(span[0] for span in spans)), float(min(span[1] for span in spans))
    if first >= last:
        raise AlongsideError("There is no time at which all the recordings ran. Trim fewer of them at once.")
    check_number("--start", start := first if start is None else start, first, last)
    check_number("--end", end := last if end is None else end, start, last)
    for one, source in zip(placed, sources, strict=True):
        if source.frames:
            times = one.clock.to_reference(source.frames.times)
            start = float(
                min(times[(times >= start - 1e-3) & (times < min(start + 1 / fps, end))], default=start)
            )
            break
    return start, int((end - start) * fps + 0.03) + 1
