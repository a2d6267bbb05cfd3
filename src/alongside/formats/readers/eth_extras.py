"""What lies beside an obsmat file: who walks with whom, assumed destinations, and walls."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import shapely

from alongside.errors import AlongsideError, damaged, within
from alongside.files.columns import number_in
from alongside.files.sizes import LARGEST_TEXT, read_whole
from alongside.files.source import Source
from alongside.files.text import read_lines
from alongside.formats.common.names import axis
from alongside.world.workspace import Workspace

FARTHEST_PLACE = 10_000  # m from the origin; the hotel sequence writes two directions as points 150 km away
LARGEST_SIZE = 1e12  # in the file's unit; Shapely's products must not overflow
SHAPES = {"Line": ("x1", "y1", "x2", "y2"), "Circle": ("x", "y", "radius"), "Point": ("x", "y")}


def read_groups(path: Path, tracked: set[int]) -> tuple[pl.DataFrame, dict[str, int]]:
    """Agents and their groups, each named after its lowest id. Lines that share an id are one group."""
    lines = list(_ids_by_line(path)) if path.is_file() else []
    if lines and lines[0] == [len(lines) - 1]:  # UCY's students03 starts with a count
        del lines[0]
    merged: dict[int, set[int]] = {}
    for line in lines:
        largest, *others = sorted(
            (merged.setdefault(member, {member}) for member in line), key=len, reverse=True
        )
        for other in others:
            if merged[next(iter(other))] is not largest:
                largest |= other
                merged |= dict.fromkeys(other, largest)
    distinct = {id(listed): listed for listed in merged.values()}
    groups = [members for listed in distinct.values() if len(members := listed & tracked) > 1]
    rows = [(member, min(members)) for members in groups for member in members]
    agents = pl.DataFrame(rows, schema={"agent": pl.Int64, "group": pl.Int64}, orient="row")
    return agents, {"group member without a track": len(merged.keys() - tracked)}


def _ids_by_line(path: Path) -> Iterator[list[int]]:
    for number, line in enumerate(read_lines(path), 1):
        words = re.findall(r"[^\s,;]+", line.partition("#")[0])
        if not all(re.fullmatch(r"\d{1,18}", word) for word in words):
            raise AlongsideError(
                f"{path}, line {number}: expected the ids of one group, not {line.strip()[:80]!r}. "
                "Fix or remove the line."
            )
        if words:
            yield list(map(int, words))


def read_destinations(path: Path, scale: float) -> tuple[dict[str, tuple[float, float]], dict[str, int]]:
    """The file does not say who goes where, so these are places and nobody's goal."""
    if not (path.is_file() and any((source := Source(path)).lines)):
        return {}, {}
    rows = source.required_table().read_in_order({"x": axis("x"), "y": axis("y")})
    points = rows.select(pl.col("x", "y") * scale).rows()
    places = {
        f"destination {number}": point
        for number, point in enumerate(points, 1)
        if math.hypot(*point) <= FARTHEST_PLACE
    }
    return places, {"destination that is only a direction": len(points) - len(places)}


def read_walls(path: Path, scale: float) -> Workspace | None:
    """OpenTraj's map.xml. Lines that close make a solid obstacle."""
    if not path.is_file():
        return None
    content = read_whole(path, LARGEST_TEXT, "a map of walls")
    try:
        elements = list(ElementTree.fromstring(content).iter())
    except (ElementTree.ParseError, LookupError, ValueError) as error:  # the last two of its encoding
        raise damaged(path, error) from error
    lines = [shapely.LineString([ends[:2], ends[2:]]) for ends in _sizes(path, elements, "Line", scale)]
    solids, *open_lines = map(shapely.get_parts, shapely.polygonize_full(lines))
    circles = [shapely.Point(x, y).buffer(r) for x, y, r in _sizes(path, elements, "Circle", scale)]
    points = map(shapely.Point, _sizes(path, elements, "Point", scale))
    obstacles = [*solids, *(line for part in open_lines for line in part), *circles, *points]
    with within(path):
        return Workspace(obstacles=obstacles) if obstacles else None


def _sizes(path: Path, elements: list[ElementTree.Element], tag: str, scale: float) -> list[list[float]]:
    """The numbers of each such shape, in metres."""
    shapes = [element for element in elements if element.tag.rpartition("}")[2] == tag]
    sizes = []
    for number, shape in enumerate(shapes, 1):
        values = [number_in(shape.get(name, "").strip()) for name in SHAPES[tag]]
        if not all(value is not None and abs(value) < LARGEST_SIZE for value in values):
            raise AlongsideError(
                f"{path}: {tag} {number} needs the numbers {', '.join(SHAPES[tag])}. Fix it."
            )
        sizes.append([value * scale for value in values if value is not None])
    return sizes
