"""Stanford Drone annotations: boxes in the pixels of an overhead video."""

from pathlib import Path

import polars as pl

from alongside.checks import check_positive
from alongside.files.atomic import PathLike
from alongside.files.columns import TEXT, WHOLE
from alongside.files.source import Source
from alongside.files.yaml_file import read_yaml
from alongside.formats.common.headerless import between, has_columns
from alongside.formats.common.kinds import kinds_of
from alongside.formats.common.labels import agent_labels, count_labels
from alongside.formats.common.names import AGENT, FRAME
from alongside.formats.common.pixels import given_camera, missing_camera, overhead
from alongside.formats.common.rows import to_scene
from alongside.world.scene import Scene

SCALES = "estimated_scales.yaml"
FLAGS = ("lost", "occluded", "generated")
COLUMNS = {
    "agent": AGENT,
    **dict.fromkeys(("xmin", "ymin", "xmax", "ymax"), ()),
    "frame": FRAME,
    **dict.fromkeys(FLAGS, ()),
    "class": ("label",),
}
TYPES = dict.fromkeys(("agent", "frame", *FLAGS), WHOLE) | {"class": TEXT}


def recognises(source: Source) -> bool:
    tests = dict.fromkeys(FLAGS, between(0, 1)) | {"class": lambda number: number is None}
    return has_columns(source, COLUMNS, TYPES, **tests)


def read(
    source: Source, *, fps: float = 30, scale: float | None = None, homography: PathLike | None = None
) -> Scene:
    """A position is a box's centre. Pedestrians are people; bikers, skaters and vehicles are others."""
    path = source.path
    camera = given_camera(scale, homography) or overhead(_estimated_scale(path))
    boxes = source.required_table().read_in_order(COLUMNS, TYPES)
    in_view = boxes.filter(pl.col("lost") == 0)
    rows, unseen = camera.project(
        in_view.select(
            "line",
            "agent",
            pl.col("occluded", "generated") != 0,
            time=pl.col("frame") / fps,
            x=(pl.col("xmin") + pl.col("xmax")) / 2,
            y=(pl.col("ymin") + pl.col("ymax")) / 2,
        )
    )
    agents = agent_labels(path, count_labels(in_view, "class"))
    agents = agents.with_columns(kinds_of(agents["class"]))
    arguments = {"format": "sdd", "fps": fps, **camera.arguments}
    return to_scene(
        path, rows, arguments, agents, left_out={"out of view": len(boxes) - len(in_view), **unseen}
    )


def _estimated_scale(path: Path) -> float:
    """From OpenTraj's list, for a file in the folder SITE/VIDEO."""
    folders = path.absolute().parents
    listing = next((folder / SCALES for folder in folders if (folder / SCALES).is_file()), None)
    if listing is None:
        raise missing_camera(path, f"no {SCALES} in a folder above it")
    site, video = folders[0].parent.name, folders[0].name
    sites = read_yaml(listing, "Fix it, or give --scale (scale=)")
    try:
        entry = sites[site][video]
        scale, certainty = entry["scale"], entry.get("certainty")
    except (KeyError, TypeError):
        raise missing_camera(path, f"{listing} has no scale for {site}/{video}") from None
    if certainty == 0:
        raise missing_camera(path, f"{listing} has only a guess for {site}/{video}, {scale}")
    check_positive(f"{listing}: the scale of {site}/{video}", scale)
    return float(scale)
