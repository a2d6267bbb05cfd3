"""A ROS map as a workspace: map_server's YAML file and the image that it names."""

import warnings
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import polars as pl
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from alongside.errors import AlongsideError, within
from alongside.files.atomic import PathLike
from alongside.files.source import Source
from alongside.files.validation import as_typed
from alongside.files.yaml_file import read_yaml
from alongside.formats.common.occupancy import MOST_CELLS, grid_workspace
from alongside.world.arrays import Mask
from alongside.world.meta import Meta, Step
from alongside.world.scene import Scene
from alongside.world.workspace import Workspace

Coordinate = Annotated[float, Field(ge=-1e7, le=1e7)]
Share = Annotated[float, Field(ge=0, le=1)]

SAVED_UNKNOWN, SAVED_SHADES = 205, (0, 205, 254, 255)  # what ROS's map savers paint
IMAGES = ("PPM", "PNG", "BMP", "JPEG", "TIFF", "GIF")  # Pillow counts PGM as PPM


class _Description(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    image: str
    resolution: float = Field(ge=0.0001, le=100)  # m per cell
    origin: tuple[Coordinate, Coordinate, Coordinate]  # x, y and yaw of the lower left corner
    negate: bool
    occupied_thresh: Share
    free_thresh: Share
    mode: Annotated[Literal["trinary", "scale", "raw"], BeforeValidator(lambda word: str(word).lower())] = (
        "trinary"
    )


def is_map(source: Source) -> bool:
    return {"image", "resolution"} <= {line.partition(":")[0].strip() for line in source.lines}


def read(source: Source) -> Scene:
    """A scene with a workspace and nobody in it."""
    meta = Meta(source=source.path.name, steps=(Step(name="read", arguments={"format": "ros_map"}),))
    nobody = pl.DataFrame(schema={"agent": pl.String, **dict.fromkeys(("time", "x", "y"), pl.Float64)})
    return Scene(nobody, meta=meta, workspace=read_map(source.path))


def read_map(path: PathLike) -> Workspace:
    """The boundary runs around the free cells, and whatever else lies within it is an obstacle."""
    path = Path(path)
    about = _describe(path)
    free = _free_cells(path, about)[::-1]  # an image's first row is the top
    if not free.any():
        raise AlongsideError(f"{path}: no cell of {about.image} is free. Check negate, free_thresh and mode.")
    with within(path):
        return grid_workspace(free, about.resolution, about.origin)


def _describe(path: Path) -> _Description:
    remedy = "Give the YAML file that map_server reads, saved as UTF-8"
    if not isinstance(fields := read_yaml(path, remedy), dict):
        raise AlongsideError(f"{path} does not describe a ROS map. {remedy}.")
    try:
        return _Description.model_validate(fields)
    except ValidationError as error:
        raise AlongsideError(
            f"{path}, {as_typed(error.errors()[0])} A map needs image, resolution, origin: [x, y, yaw], "
            "negate, occupied_thresh and free_thresh."
        ) from error


def _free_cells(path: Path, about: _Description) -> Mask:
    from PIL import Image

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Pillow's warning of a large image would come before ours
            opened = Image.open(path.parent / about.image, formats=IMAGES)
        with opened as image:
            if image.width * image.height > MOST_CELLS:
                raise Image.DecompressionBombError(f"the limit is {MOST_CELLS:,} pixels")
            if image.mode.startswith("I"):  # 16 bits, which Pillow would clip
                shade, opaque = np.asarray(image) / np.float32(257), np.True_
            elif image.mode == "L" and not image.has_transparency_data:
                shade, opaque = np.asarray(image), np.True_
            else:
                pixels = np.asarray(image.convert("RGBA"))
                shade, opaque = pixels[..., :3].mean(axis=2, dtype=np.float32), pixels[..., 3] == 255
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise AlongsideError(
            f"{path}: its image {about.image} is missing, cut off or too large ({error}). "
            "Put the whole PGM or PNG file there; its path counts from the YAML file's folder."
        ) from error
    if about.mode == "raw":  # the shade is the occupancy in percent
        return np.asarray(opaque & (shade < 0.5))
    darkness = shade if about.negate else 255 - shade
    free = opaque & (darkness < 255 * min(about.free_thresh, about.occupied_thresh))
    # Nav2's saver writes free_thresh: 0.25, under which its own grey for unknown space would pass for free.
    if about.mode == "trinary" and np.isin(shade, SAVED_SHADES).all():
        free &= shade != SAVED_UNKNOWN
    return np.asarray(free)
