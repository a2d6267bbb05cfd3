"""MOTChallenge's ground truth and trackers' results: a box for each frame and id."""

import re
from pathlib import Path
from typing import Any

import polars as pl

from alongside.checks import check_positive
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.files.columns import WHOLE, number_in
from alongside.files.header import Names
from alongside.files.source import Source
from alongside.files.text import read_text
from alongside.formats.common.headerless import between, has_columns
from alongside.formats.common.kinds import kinds_of
from alongside.formats.common.labels import agent_labels, count_labels
from alongside.formats.common.names import AGENT, FRAME, axis
from alongside.formats.common.pixels import given_camera, missing_camera
from alongside.formats.common.rows import NO_ID, missing_fps, to_scene
from alongside.world.scene import Scene

BOX: Names = {
    "frame": FRAME,
    "agent": AGENT,
    **{name: (f"bb{name}", f"bbox{name}") for name in ("left", "top", "width", "height")},
    "confidence": ("conf", "score", "flag"),
}
WITH_WORLD = {**BOX, **{name: axis(name) for name in "xyz"}}  # MOT15, and results
WITH_CLASS = {**BOX, "class": ("classid",), "visibility": ("vis",)}  # MOT16, 17 and 20
LAYOUTS = {len(names): names for names in (BOX, WITH_WORLD, WITH_CLASS)}
TYPES = {"frame": WHOLE, "agent": WHOLE, "class": WHOLE}

OTHERS = ("person on vehicle", "car", "bicycle", "motorbike", "non-motorized vehicle")
SCENERY = ("distractor", "occluder", "occluder on the ground", "occluder full", "reflection", "crowd")
CLASSES = ("pedestrian", *OTHERS, "static person", *SCENERY)  # numbered from 1


def recognises(source: Source) -> bool:
    return _has_boxes(source, WITH_WORLD, agent=between(0)) or _has_boxes(
        source, WITH_CLASS, agent=between(0), confidence=between(-1, 1), visibility=between(-1, 1)
    )


def has_detections(source: Source) -> bool:
    return any(_has_boxes(source, names, agent=between(-1, -1)) for names in LAYOUTS.values())


def _has_boxes(source: Source, names: Names, **tests: Any) -> bool:
    return has_columns(
        source, names, TYPES, frame=between(0, 1e8), width=between(2), height=between(5), **tests
    )


def read(
    source: Source,
    *,
    fps: float | None = None,
    unit: str | None = None,
    scale: float | None = None,
    homography: PathLike | None = None,
) -> Scene:
    """A position is in the world columns or, given a camera, at the box's foot. Frame 1 is at 0 s."""
    boxes, path = read_boxes(source), source.path
    if (boxes["agent"] < 0).all():
        raise AlongsideError(
            f"{path} holds detections, whose id is -1, and no tracks. Read gt/gt.txt or a tracker's result."
        )
    fps = fps or sequence_rate(path)
    rows, left_out = _tracked(path, boxes.with_columns(time=(pl.col("frame") - 1) / fps))
    arguments: dict[str, Any] = {"format": "mot", "fps": fps}
    is_placed = (pl.col("x") != -1) | (pl.col("y") != -1) if "x" in rows else pl.lit(False)
    if camera := given_camera(scale, homography):
        if unit:
            raise AlongsideError(f"{path}: --scale and --homography give metres. Leave out --unit (unit=).")
        feet = {"x": pl.col("left") + pl.col("width") / 2, "y": pl.col("top") + pl.col("height")}
        placed, unseen = camera.project(rows.with_columns(**feet))
        arguments |= camera.arguments
    else:
        placed = rows.filter(is_placed)
        if len(rows) and not len(placed):
            raise missing_camera(path)
        unseen, arguments["unit"] = {"no position": len(rows) - len(placed)}, unit or "m"
    agents = agent_labels(path, count_labels(placed, "class"))
    agents = agents.with_columns(kinds_of(agents["class"]))
    tracks = placed.select(
        pl.selectors.by_name("line", "time", "agent", "x", "y", "visibility", require_all=False)
    )
    return to_scene(path, tracks, arguments, agents, left_out=left_out | unseen)


def read_boxes(source: Source) -> pl.DataFrame:
    table = source.required_table()
    return table.read_in_order(LAYOUTS.get(len(table.span), WITH_WORLD), TYPES)


def _tracked(path: Path, boxes: pl.DataFrame) -> tuple[pl.DataFrame, dict[str, int]]:
    """The boxes of tracked objects, with their class names, and the counts of the boxes left out."""
    labels = path.with_name("labels.txt")  # CVAT's export has classes of its own
    names = read_text(labels).strip().splitlines() if labels.is_file() else CLASSES
    classes = {-1: "pedestrian"} | dict(enumerate(map(str.strip, names), 1))
    rows = boxes if "class" in boxes else boxes.with_columns(pl.lit(-1).alias("class"))
    for line, number in rows.filter(~pl.col("class").is_in(list(classes))).select("line", "class")[:1].rows():
        raise AlongsideError(
            f"{path}, line {line}: class {number} is not one of 1 to {len(names)}. Fix it, or name the "
            f"classes in {labels.name} beside the file, one on each line."
        )
    rows = rows.with_columns(pl.col("class").replace_strict(classes))
    reasons = {
        NO_ID: pl.col("agent") < 0,
        "distractor, occluder, reflection or crowd": pl.col("class").is_in(SCENERY),
        # The benchmark scores only pedestrians, so it flags every vehicle and static person too.
        "flagged to be ignored": (pl.col("confidence") == 0)
        & ~pl.col("class").is_in((*OTHERS, "static person")),
    }
    left_out = {}
    for reason, applies in reasons.items():
        kept = rows.filter(~applies)
        rows, left_out[reason] = kept, len(rows) - len(kept)
    return rows, left_out


def sequence_rate(path: Path) -> float:
    """From the seqinfo.ini of SEQUENCE/gt/gt.txt."""
    for info in (folder / "seqinfo.ini" for folder in path.absolute().parents[:2]):
        text = read_text(info) if info.is_file() else ""
        if found := re.search(r"^\s*frameRate\s*[=:]\s*(\S*)", text, re.IGNORECASE | re.MULTILINE):
            check_positive(f"{info}: frameRate", rate := number_in(found[1]) or found[1])
            return float(rate)
    raise missing_fps(path)
