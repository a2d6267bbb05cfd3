"""Placing any number of recordings on the first one's clock."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

from alongside.capture.audio import has_sound
from alongside.capture.sound_buffer import SoundBuffer
from alongside.capture.sync.clock import Clock, Placed
from alongside.capture.sync.matching import NoMatchError, match_sound
from alongside.capture.sync.signals import RATE, AudioTrack
from alongside.capture.sync.timestamps import is_bag, period_of
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike


def synchronise(
    *recordings: PathLike, timestamps: bool = False, began: datetime | None = None, rough: bool = False
) -> list[Placed]:
    """Each recording on the clock of the first, in the order given.

    Videos and sound files are matched by sound or, with `timestamps`, by their metadata. ROS bags are tied to
    the first of them by timestamps, and `began` replaces what that one's metadata says. `rough` accepts
    a match by sound that may be an echo's.
    """
    paths = [Path(one) for one in recordings]
    if len(paths) < 2:
        raise AlongsideError("Synchronising takes two recordings or more. Give another.")
    media = [path for path in paths if not is_bag(path)]
    by_sound = [] if timestamps or len(media) < 2 else media
    stamped = [] if by_sound == paths else [path for path in paths if path not in by_sound[1:]]
    if rough and not by_sound:
        raise AlongsideError("--rough is for recordings that are matched by sound. Leave it out.")
    if began and not (stamped and media):
        raise AlongsideError("--began is for a video that is placed by timestamps. Leave it out.")
    if began and not began.tzinfo:
        raise AlongsideError(f"--began needs a time zone, as in {began.isoformat()}+01:00.")
    if not stamped:
        return _by_sound(by_sound, rough)
    placed = {one.path: one for one in _by_timestamps(stamped, {media[0]: began} if began else {})}
    if by_sound:
        placed |= {one.path: _through(placed[media[0]], one) for one in _by_sound(by_sound, rough)[1:]}
    return [placed[path] for path in paths]


def _by_timestamps(paths: list[Path], began: dict[Path, datetime]) -> list[Placed]:
    first, *others = (period_of(path, began.get(path)) for path in paths)
    placed = [Placed(paths[0], Clock(), "reference", start_ns=first.start_ns)]
    for path, period in zip(paths[1:], others, strict=True):
        if not first.overlaps(period):
            raise AlongsideError(
                f"{paths[0]} ({first}) and {path} ({period}) do not overlap. If the camera's clock or time "
                "zone was wrong, give the video's start with --began."
            )
        clock = Clock((period.start_ns - first.start_ns) / 1e9)
        placed.append(Placed(path, clock, "timestamps", start_ns=period.start_ns))
    return placed


def _by_sound(paths: list[Path], rough: bool) -> list[Placed]:
    for path in paths:
        if not has_sound(path):
            raise AlongsideError(
                f"{path} has no sound. Give a recording that has, or go by metadata with --timestamps."
            )
    with ThreadPoolExecutor(4) as pool, ExitStack() as stack:
        tracks = list(pool.map(AudioTrack, [stack.enter_context(SoundBuffer(path, RATE)) for path in paths]))
        for track in tracks:
            if track.is_silent:
                raise AlongsideError(f"{track.path} is silent. Give a recording with sound.")
        return _chained(tracks, rough)


def _chained(tracks: Sequence[AudioTrack], rough: bool) -> list[Placed]:
    """A recording that shares no sound with the first is placed through one that does."""
    placed = {tracks[0]: Placed(tracks[0].path, Clock(), "reference")}
    references, refusals = [tracks[0]], dict[AudioTrack, NoMatchError]()
    for reference in references:
        for track in (one for one in tracks if one not in placed):
            try:
                placed[track] = _through(placed[reference], match_sound(reference, track, rough=rough))
                references.append(track)
            except NoMatchError as refusal:
                refusals.setdefault(track, refusal)
    for track in tracks:
        if track not in placed:
            raise refusals[track]
    return [placed[track] for track in tracks]


def _through(outer: Placed, inner: Placed) -> Placed:
    """Compose two placements: `inner` is on `outer`'s clock. The confidence is the lower of the two."""
    if outer.method == "reference":
        return inner
    return inner._replace(
        clock=inner.clock.then(outer.clock),
        confidence=outer.confidence and inner.confidence and min(outer.confidence, inner.confidence),
        drift_measured=outer.drift_measured and inner.drift_measured,
    )
