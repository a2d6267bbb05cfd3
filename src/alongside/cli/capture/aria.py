"""`alongside capture aria`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from alongside.cli.output import AsJson, Force, print_json, print_tables
from alongside.errors import AlongsideError

if TYPE_CHECKING:
    from alongside.capture.aria.lifting import WorldBox
    from alongside.capture.aria.session import Session
    from alongside.capture.aria.wearer import Wearer

BOX = "[NAME=]TIME,LEFT,TOP,WIDTH,HEIGHT"


def aria(
    paths: Annotated[
        list[Path],
        typer.Argument(help="A recording in CoMind's layout, or each wearer's MPS folder and VRS."),
    ],
    out: Annotated[
        Path | None, typer.Option(help="A folder. By default the CoMind recording's own, or else NAME_aria.")
    ] = None,
    name: Annotated[list[str] | None, typer.Option(help="Each wearer's name, such as leader.")] = None,
    start: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=SECONDS", help="A wearer's own time at the timeline's 0."),
    ] = None,
    clock: Annotated[str | None, typer.Option(help="Take 'device' or 'utc' times as one clock.")] = None,
    box: Annotated[
        list[str] | None, typer.Option(metavar=BOX, help="Lift a box, in fractions of the picture, to 3D.")
    ] = None,
    video: Annotated[bool, typer.Option("--video", help="Write the upright video with its sound.")] = False,
    imu: Annotated[bool, typer.Option("--imu", help="Write the inertial samples.")] = False,
    rerun: Annotated[bool, typer.Option("--rerun", help="Write everything to a Rerun file.")] = False,
    scan: Annotated[list[Path] | None, typer.Option(help="An aligned scan, for Rerun.")] = None,
    mesh: Annotated[list[Path] | None, typer.Option(help="An object's mesh, for Rerun.")] = None,
    transcript: Annotated[
        list[Path] | None, typer.Option(help="Each wearer's transcript, for Rerun.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Turn Project Aria recordings into gaze, shared gaze, hands and paths on one timeline."""
    from rich.console import Console

    from alongside.capture.aria.export import export_session
    from alongside.capture.aria.session import read_session

    starts = {
        who: numbers[0] for who, numbers in (_named("--start", "NAME=SECONDS", one) for one in start or ())
    }
    if len(starts) < len(start or ()):
        raise AlongsideError("--start names a wearer twice. Give one for each.")
    session = read_session(*paths, names=name or (), starts=starts, clock=clock)
    if transcript:
        if not rerun or len(transcript) != len(session.wearers):
            raise AlongsideError("Give one --transcript for each wearer, together with --rerun.")
        for (who, wearer), path in zip(list(session.wearers.items()), transcript, strict=True):
            session.wearers[who] = replace(wearer, files={**wearer.files, "transcript": path})
    boxes = {text: _lifted(session, text) for text in box or ()}
    with Console(stderr=True).status("Writing") as status:
        files = export_session(
            session,
            out or session.folder or f"{'_'.join(session.wearers)}_aria",
            video=video,
            imu=imu,
            rerun=rerun,
            scans=scan or (),
            meshes=mesh or (),
            boxes={text: found for text, found in boxes.items() if found},
            force=force,
            on_file=lambda path: status.update(f"Writing {path.name}"),
        )
    shared = session.shared_gaze().to_dicts() if any(path.name == "shared.csv" for path in files) else None
    notes = list(session.notes)
    notes += [
        f"No paths, rays or shared gaze were written. {problem}" for problem in [session.apart()] if problem
    ]
    notes += [
        f"{one.files['video']} is kept." for one in session.wearers.values() if video and "video" in one.files
    ]
    notes += [] if files else ["There are no MPS results to write. Add --video, --imu or --rerun."]
    result = {
        "wearers": {who: _summary(wearer) for who, wearer in session.wearers.items()},
        "shared_gaze": shared,
        "boxes": [_box_summary(text, found) for text, found in boxes.items()],
        "files": files,
        "notes": notes,
    }
    (print_json if as_json else _show)(result)


def _named(option: str, form: str, text: str) -> tuple[str, list[float]]:
    name, _, numbers = text.rpartition("=")
    try:
        if text.count(",") == form.count(","):
            return name, list(map(float, numbers.split(",")))
    except ValueError:
        pass
    raise AlongsideError(f"{option} must be {form}, not {text!r}.")


def _lifted(session: "Session", text: str) -> "WorldBox | None":
    name, (time, *fractions) = _named("--box", BOX, text)
    if not name and len(session.wearers) > 1:
        raise AlongsideError(f"Say in whose picture the box lies, as in --box {min(session.wearers)}={text}.")
    return session.lift(name or min(session.wearers), time, fractions)


def _summary(wearer: "Wearer") -> dict[str, Any]:
    start, end = wearer.span()
    return {
        "duration_s": end - start,
        "poses": len(wearer.trajectory.time) if wearer.trajectory else 0,
        "gaze_samples": len(wearer.gaze.time) if wearer.gaze else 0,
        "hand_samples": len(wearer.hands.time) if wearer.hands else 0,
        "frames": len(wearer.vrs.frame_times) if wearer.vrs else 0,
        "start_s": float(wearer.clock.to_own(wearer.clock.timeline[:1] * 0)[0]),
        "clock": wearer.clock.basis,
        "graph_uid": wearer.trajectory and wearer.trajectory.graphs[0],
        "sources": dict(wearer.files),
    }


def _box_summary(text: str, box: "WorldBox | None") -> dict[str, Any]:
    centre, size = (box.centre.tolist(), box.size.tolist()) if box else (None, None)
    points = len(box.points) if box else 0
    return {"box": text, "centre": centre, "size": size, "points": points, "flush": box and box.flush}


def _show(result: dict[str, Any]) -> None:
    from alongside.report.tables import Table

    def metres(values: list[float] | None) -> str:
        return " ".join(f"{value:.3f}" for value in values) if values else ""

    counts = ("poses", "gaze_samples", "hand_samples", "frames")
    rows = [
        [who, f"{one['duration_s']:.1f}", *(str(one[key]) for key in counts), one["clock"]]
        for who, one in result["wearers"].items()
    ]
    header = ["", "seconds", "poses", "gaze", "hands", "frames", "timed by"]
    tables = [Table("Wearers", header, rows, "\n".join(result["notes"]))]
    if (shared := result["shared_gaze"]) is not None:
        seconds = sum(one["end"] - one["start"] for one in shared)
        tables.append(
            Table("Shared gaze", [], [], f"Candidate intervals: {len(shared)}, {seconds:.1f} s in all.")
        )
    if result["boxes"]:
        kinds = {True: "the surface: nothing stands out", False: "an object", None: "nothing mapped"}
        rows = [
            [one["box"], kinds[one["flush"]], metres(one["centre"]), metres(one["size"])]
            for one in result["boxes"]
        ]
        tables.append(Table("Boxes", ["", "found", "centre (m)", "size (m)"], rows, ""))
    print_tables([*tables, Table("Files", [], [], "\n".join(map(str, result["files"])) or "None.")])
