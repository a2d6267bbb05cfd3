"""When a video or a ROS bag began by the wall clock, as its own metadata says."""

from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import NamedTuple

from alongside.capture.media import open_media, start_of
from alongside.errors import AlongsideError

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
EARLIEST = datetime(2001, 1, 1, tzinfo=timezone.utc)  # an earlier time is that of a clock that was never set
TAGS = ("com.apple.quicktime.creationdate", "creation_time")  # the first survives an export


class Period(NamedTuple):
    start_ns: int  # since 1970
    duration: float

    def overlaps(self, other: "Period") -> bool:
        return -other.duration < (other.start_ns - self.start_ns) / 1e9 < self.duration

    def __str__(self) -> str:
        return f"{self.duration:.0f} s from {EPOCH + timedelta(seconds=self.start_ns / 1e9):%F %T} UTC"


def is_bag(path: Path) -> bool:
    return path.suffix.lower() in (".bag", ".db3", ".mcap") or (path / "metadata.yaml").is_file()


def period_of(path: Path, began: datetime | None = None) -> Period:
    """A bag's period is that in which it logged messages. `began` replaces a video's own time."""
    if is_bag(path):
        return _bag_period(path)
    with open_media(path) as container:
        duration, first_stamp = (container.duration or 0) / 1e6, start_of(container)
        tags = {key.lower(): value for key, value in container.metadata.items()}
    if first_stamp > EARLIEST.timestamp():  # frames stamped by the wall clock, which is exact
        duration -= first_stamp if duration > first_stamp else 0  # Matroska counts from 0
        began = began or EPOCH + timedelta(seconds=first_stamp)
    began = began or next(filter(None, (_time_in(tags.get(tag, "")) for tag in TAGS)), None)
    if began is None:
        raise AlongsideError(f"{path} does not say when it was recorded. Give that time with --began.")
    return Period((began - EPOCH) // timedelta(microseconds=1) * 1000, duration)


def _time_in(text: str) -> datetime | None:
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        return None
    time = time if time.tzinfo else time.replace(tzinfo=timezone.utc)
    return time if time > EARLIEST else None


def _bag_period(path: Path) -> Period:
    from alongside.formats.readers.bags.messages import open_bag

    if not path.exists():
        raise AlongsideError(f"{path} is no file. Check the path.")
    with open_bag(path) as bag:
        if not bag.topics:
            raise AlongsideError(f"{path} holds no messages. Give another bag.")
        return Period(*bag.logged)
