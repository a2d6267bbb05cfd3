"""`alongside capture sync`."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from alongside.cli.capture.options import refuse
from alongside.cli.output import AsJson, Force, print_json, print_tables, progress

if TYPE_CHECKING:
    from alongside.capture.sync import Placed
    from alongside.report.tables import Table


def sync(
    recordings: Annotated[
        list[Path],
        typer.Argument(metavar="A B...", help="Videos, sound files or ROS bags. A sets the clock."),
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write clips of the time that all share.")
    ] = None,
    name: Annotated[
        list[str] | None,
        typer.Option(
            "--name", metavar="NAME", help="A clip's name, such as leader: once for each recording."
        ),
    ] = None,
    start: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Begin the clips at this time in A.")
    ] = None,
    end: Annotated[float | None, typer.Option(metavar="SECONDS", help="End them at this time in A.")] = None,
    fps: Annotated[
        int | None, typer.Option(metavar="N", help="The clips' frame rate.  [default: 30]")
    ] = None,
    timestamps: Annotated[
        bool, typer.Option("--timestamps", help="Go by the files' metadata instead of their sound.")
    ] = False,
    began: Annotated[
        datetime | None,
        typer.Option(
            metavar="TIME",
            parser=datetime.fromisoformat,
            help="When the first video began, in place of its metadata: 2026-03-01T14:05:09.250+01:00.",
        ),
    ] = None,
    rough: Annotated[
        bool, typer.Option("--rough", help="Accept an offset that may be an echo's, some 10 ms off.")
    ] = False,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Find the offsets and clock drift between recordings, and trim them to a common start."""
    from alongside.capture.sync import synchronise

    if out is None:
        refuse("a run without --out", name=name, start=start, end=end, fps=fps, force=force or None)
    placed = synchronise(*recordings, timestamps=timestamps, began=began, rough=rough)
    entries = [_entry(one) for one in placed]
    result = (entries[1] if len(entries) == 2 else {}) | {"recordings": entries}
    if out is not None:
        from alongside.capture.sync.trimming import trim

        with progress("Trimming", 100) as advance:
            cut = trim(
                placed,
                out,
                names=name or (),
                start=start,
                end=end,
                fps=30 if fps is None else fps,
                force=force,
                progress=lambda done: advance(int(100 * done)),
            )
        clips = {name: out / clip.file for name, clip in cut.clips.items() if clip.file}
        result |= {"start_s": cut.start_s, "fps": cut.fps, "frames": cut.frames, "clips": clips}
    if as_json:
        print_json(result)
    else:
        print_tables([_table(placed)], clips=out)
        if out is not None:
            print(f"{cut.frames:,} frames at {cut.fps} Hz, from {cut.start_s:.3f} s in {recordings[0]}.")


def _entry(one: "Placed") -> dict[str, Any]:
    return {
        "file": one.path,
        "offset_s": round(one.clock.offset_s, 6),
        "drift_ppm": round(one.clock.drift_ppm, 4),
        "confidence": one.confidence and round(one.confidence, 3),
        "drift_measured": one.drift_measured,
        "jumps": [jump._asdict() for jump in one.clock.jumps],
        "method": one.method,
        "start_ns": one.start_ns,
    }


def _table(placed: list["Placed"]) -> "Table":
    rows = [
        [
            str(one.path),
            f"{one.clock.offset_s:.4f}",
            f"{one.clock.drift_ppm:+.2f}" if one.drift_measured else "not measured",
            "–" if one.confidence is None else f"{one.confidence:.2f}",
            one.method,
        ]
        for one in placed[1:]
    ]
    notes = [f"Time in {placed[0].path} = offset + own time × (1 + drift / 1,000,000)."]
    notes += [
        f"{one.path} jumps by {by:+.3f} s near {at:.1f} s." for one in placed for at, by in one.clock.jumps
    ]
    if any(one.method == "timestamps" for one in placed):
        notes.append(
            "Timestamps are as right as the devices' clocks, and a camera's are often whole seconds."
        )
    header = ["Recording", "Offset (s)", "Drift (ppm)", "Confidence", "By"]
    # A plain tuple, as importing the reports would take longer than matching does.
    return cast("Table", (f"On the clock of {placed[0].path}", header, rows, "\n".join(notes)))
