"""Calibrations on disk: our own JSON, other programs' JSON and YAML, a matrix, or a table of point pairs."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from alongside.capture.calibration.camera import Calibration
from alongside.capture.calibration.entries import lens_in, numbers_in, size_in
from alongside.capture.calibration.pairs import fit_homography
from alongside.capture.calibration.pixel_order import ORDERS, ROW_FIRST, check_upright
from alongside.capture.video import Size
from alongside.checks import check_choice
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike, new_file
from alongside.files.columns import Column, key
from alongside.files.json_file import read_json
from alongside.files.source import Source
from alongside.files.versioned import Versioned
from alongside.formats.common.lens import Lens
from alongside.formats.common.pixels import CALIBRATION_VERSION, read_homography
from alongside.world.arrays import Floats, as_array

IN_PICTURE = ("pixel", "pixels", "px", "image", "img")
ON_FLOOR = ("world", "floor", "ground", "map", "m", "metres", "meters")


def _spellings(words: tuple[str, ...], *stems: str) -> tuple[str, ...]:
    return tuple(name for word in words for stem in stems for name in (word + stem, stem + word))


COLUMNS = {  # a plain x and y are whichever pair has no plainer name
    "u": ("u", "col", "column", *_spellings(IN_PICTURE, "x", "u"), "x"),
    "v": ("v", "row", *_spellings(IN_PICTURE, "y", "v"), "y"),
    "x": (*_spellings(ON_FLOOR, "x"), "wx", "x"),
    "y": (*_spellings(ON_FLOOR, "y"), "wy", "y"),
}


def read_calibration(
    path: PathLike, lens: Lens | None = None, size: Size | None = None, *, pixel_order: str | None = None
) -> Calibration:
    """Read a homography or point pairs. `size` is the picture's, if the file does not say.

    `pixel_order` is "column,row" or "row,column". By default it is the first, unless that looks wrong.
    """
    if pixel_order is not None:
        check_choice("The pixel order", pixel_order, ORDERS)
    path = Path(path)
    entries = _entries(path)
    with _naming(path):
        own_lens, size = lens_in(entries), size_in(entries) or size
        if own_lens and lens:
            raise AlongsideError("It has a lens already. Leave out the other.")
        lens = own_lens or (lens.for_size(size) if lens and size else lens)
        pairs = _pairs(entries)
        if pairs is not None and pixel_order == ROW_FIRST:
            pairs = pairs[:, [1, 0, 2, 3]]
        if (matrix := numbers_in(entries, "homography", "h", "matrix", "homographymatrix")) is not None:
            matrix = as_array("The homography", matrix.reshape(3, 3) if matrix.size == 9 else matrix, (3, 3))
            matrix = matrix[:, [1, 0, 2]] if pixel_order == ROW_FIRST else matrix
            calibration = Calibration(matrix, lens, size, pairs)
        elif pairs is not None:
            calibration = fit_homography(pairs, lens)
        else:
            raise AlongsideError("It has no homography or point pairs. Add them with capture calibrate.")
        if pixel_order is None and not ("version" in entries and "homography" in entries):  # not our own
            check_upright(calibration)
        return calibration.for_size(size) if size else calibration


def read_lens(path: PathLike) -> Lens:
    """From the JSON of `capture calibrate --board`, or OpenCV's, ROS's or Kalibr's YAML."""
    entries = _entries(Path(path))
    with _naming(Path(path)):
        if lens := lens_in(entries):
            return lens
        raise AlongsideError("It has no camera_matrix. Make one with capture calibrate --board.")


def write_calibration(calibration: Calibration | Lens, path: PathLike, *, force: bool = False) -> None:
    """A calibration or a lens alone, as JSON that `read_calibration` or `read_lens` opens."""
    entries: dict[str, Any] = {"version": CALIBRATION_VERSION, "size": calibration.size}
    if isinstance(calibration, Calibration):
        entries |= {"homography": calibration.homography, "pairs": calibration.pairs}
    if lens := calibration.lens if isinstance(calibration, Calibration) else calibration:
        entries |= {"camera_matrix": lens.matrix, "distortion": lens.distortion}
        entries |= {"distortion_model": "equidistant"} if lens.fisheye else {}
    lines = (f'  "{name}": {json.dumps(np.asarray(value).tolist())}' for name, value in entries.items())
    with new_file(path, force=force) as scratch:
        scratch.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def _entries(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise AlongsideError(f"The calibration {path} is not a file. Check the path.")
    source = Source(path)
    if path.suffix.lower() in (".yaml", ".yml"):
        # OpenCV's first line and tags are no standard YAML.
        text = source.start.replace(b"%YAML:", b"#").replace(b"!!opencv-matrix", b"")
        try:
            content = yaml.safe_load(text)
        except yaml.YAMLError as error:
            raise source.damaged(" ".join(str(error).split())) from error
    elif path.suffix.lower() == ".json":
        content = read_json(path, object)
    elif len((table := source.required_table()).span) == 3 and len(table.sample) <= 3:
        content = {"homography": read_homography(path).matrix}
    else:
        content = {"pairs": _table_of_pairs(source)}
    if not isinstance(content, dict):
        is_pairs = isinstance(content, list) and all(
            isinstance(row, list) and len(row) == 4 for row in content
        )
        return {"pairs" if is_pairs else "homography": content}
    if list(content) == ["cam0"] and isinstance(content["cam0"], dict):  # Kalibr's, of one camera
        content = content["cam0"]
    if isinstance(content.get("version"), int):
        Versioned.parse(json.dumps({"version": content["version"]}), path, CALIBRATION_VERSION)
    return {key(str(name)): value for name, value in content.items() if value is not None}


def _table_of_pairs(source: Source) -> Floats:
    table = source.required_table()
    found = table.locate_to_read(*(name for names in COLUMNS.values() for name in names))
    places = {
        own: next((found[name] for name in names if name in found), -1) for own, names in COLUMNS.items()
    }
    if len(set(places.values()) - {-1}) == 4:
        rows = table.read({name: Column(place) for name, place in places.items()})
    else:
        rows = table.read_in_order(dict.fromkeys(COLUMNS, ()))
    return rows.select(*COLUMNS).to_numpy()


def _pairs(entries: dict[str, Any]) -> Floats | None:
    pixels, points = (
        numbers_in(entries, *_spellings(words, "", "points")) for words in (IN_PICTURE, ON_FLOOR)
    )
    if pixels is not None and points is not None:
        pixels = as_array("The pixels", pixels, ("pairs", 2))
        return np.hstack([pixels, as_array("The points", points, (len(pixels), 2))])
    pairs = numbers_in(entries, "pairs", "points")
    return None if pairs is None else as_array("The point pairs", pairs, ("pairs", 4))


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except AlongsideError as error:
        raise AlongsideError(f"{path}: {error}") from None
