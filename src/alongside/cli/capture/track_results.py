"""`capture track` on a ROS bag's laser scans, and the curation and summary that all its inputs share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from alongside.capture.outputs import check_outputs
from alongside.cli.output import print_json, print_tables, progress, working

if TYPE_CHECKING:
    from alongside.world.scene import Scene


def track_scans(
    path: Path,
    topics: list[str] | None,
    frame: str | None,
    curate: bool,
    out: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    from alongside.formats.writing import export_scene, format_of
    from alongside.laser.bags import track_bag

    out = out or Path(f"{path.resolve().stem}.parquet")
    format_of(out)
    check_outputs([out], [path], force=force)
    with progress("Tracking", None) as advance:
        scene, scans = track_bag(path, topics, frame, advance)
    summary: dict[str, Any] = {"scans": scans, "left_out": scene.meta.left_out}
    if curate:
        scene, summary["curated_out"] = curated(scene)
    print_summary(scene, summary, export_scene(scene, out, force=force), as_json, "", written=out)


def curated(scene: "Scene", compiler: Any = None) -> tuple["Scene", int]:
    """Return the curated scene, and the number of tracks that were removed."""
    from alongside.analysis import curation

    with working("Curating"):
        if compiler:
            compiler.wait()
        scene, removed, _ = curation.curate(scene)
    return scene, len(removed)


def print_summary(
    scene: "Scene",
    summary: dict[str, Any],
    notes: list[str],
    as_json: bool,
    counted: str,
    **files: Path | None,
) -> None:
    summary |= {"people": int(scene.is_a("person").sum()), "robots": int(scene.is_a("robot").sum())}
    summary["points"] = len(scene.points)
    for note in notes:
        print(note, file=sys.stderr)
    if as_json:
        print_json(summary | files | {"notes": notes})
        return
    from alongside.report.tables import Table

    left_out = {counted + reason: count for reason, count in summary.pop("left_out").items()}
    rows = [
        [name.capitalize().replace("_", " "), f"{count:,}"] for name, count in (summary | left_out).items()
    ]
    print_tables([Table("Tracks", ["", ""], rows, "")], **files)
