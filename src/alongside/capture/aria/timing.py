"""Putting wearers on one timeline, and refusing where nothing ties their clocks together."""

from collections.abc import Mapping, Sequence

import numpy as np

from alongside.capture.aria.clocks import TimelineClock
from alongside.capture.aria.wearer import Wearer
from alongside.checks import check_choice, check_number
from alongside.errors import AlongsideError

CLOCKS = ("device", "utc")
SAME_DAY = 6 * 3600  # s. Timecode tells only the time of day
REMEDY = (
    "Give each wearer's own time at one instant with --start NAME=SECONDS (starts=); or --clock device if "
    "the timestamps are on one clock already, or --clock utc if a second's error will do."
)


def clocks_of(
    wearers: Sequence[Wearer], starts: Mapping[str, float], clock: str | None
) -> list[TimelineClock]:
    """The timeline is that of the videos, if there are any. Else it starts when the last wearer does."""
    for name, start in starts.items():
        check_choice("The name of a start", name, [wearer.name for wearer in wearers])
        check_number(f"The start of {name}", start, -1e10)
    if starts or any("video" in wearer.files for wearer in wearers):
        if clock:
            raise AlongsideError("--clock (clock=) cannot apply where videos or starts give the timeline.")
        clocks = [_by_start_or_video(wearer, starts.get(wearer.name)) for wearer in wearers]
    else:
        clocks = _on_a_shared_clock(wearers, clock)
        firsts = (wearer.vrs.frame_times[0] if wearer.vrs else wearer.span()[0] for wearer in wearers)
        zero = max(one.to_timeline(np.array(first)) for one, first in zip(clocks, firsts, strict=True))
        clocks = [one._replace(timeline=one.timeline - zero) for one in clocks]
    spans = np.array([one.to_timeline(np.array(w.span())) for one, w in zip(clocks, wearers, strict=True)])
    if max(spans[:, 0].max(), 0) > spans[:, 1].min():
        listed = ", ".join(
            f"{w.name} from {a:.1f} to {b:.1f} s" for w, (a, b) in zip(wearers, spans, strict=True)
        )
        raise AlongsideError(f"The recordings share no time on the timeline: {listed}. {REMEDY}")
    return clocks


def _by_start_or_video(wearer: Wearer, start: float | None) -> TimelineClock:
    if start is not None:
        return TimelineClock.starting(start, "the given start")
    if "video" not in wearer.files:
        raise AlongsideError(
            f"{wearer.name} has neither a video nor a start. Give its own time at the timeline's start "
            f"with --start {wearer.name}=SECONDS (starts=)."
        )
    from alongside.capture.aria.video_clock import clock_of_video

    return clock_of_video(wearer)


def _on_a_shared_clock(wearers: Sequence[Wearer], clock: str | None) -> list[TimelineClock]:
    if clock:
        check_choice("clock", clock, CLOCKS)
    if clock == "utc":
        dates = (one.needs(one.trajectory and one.trajectory.utc, "trajectory with UTC") for one in wearers)
        return [TimelineClock.starting(-date, "UTC, good to about a second") for date in dates]
    if clock or len(wearers) == 1:
        return [TimelineClock.starting(0, "the glasses' own clock")] * len(wearers)
    shared = [found for one in wearers if one.vrs and (found := one.vrs.shared_clock())]
    days = [day for one in wearers if one.vrs and isinstance(day := one.vrs.metadata.get("start_time"), int)]
    if len(shared) < len(wearers) or len({name for name, *_ in shared}) > 1 or np.ptp(days or 0) > SAME_DAY:
        raise AlongsideError(
            f"{' and '.join(one.name for one in wearers)} are on different clocks: no VRS files tie them "
            f"together by one TICSync session or timecode. {REMEDY}"
        )
    return [TimelineClock(own, common, name) for name, own, common in shared]
