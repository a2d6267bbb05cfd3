"""A picture of two clouds after alignment: from above, and two slices from the sides."""

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFont

from alongside.capture.scans.alignment import Alignment
from alongside.capture.scans.clouds import Cloud, usable_points
from alongside.files.atomic import PathLike, new_file
from alongside.world.arrays import Floats
from alongside.world.transforms.matrices import moved

SIDE, HEAD = 640, 56  # pixels of a view, and above it
SOURCE, TARGET = (230, 120, 0), (0, 110, 220)  # where both lie, their product is dark
VIEWS = {"x and y": (0, 1, 2), "x and z": (0, 2, 1), "y and z": (1, 2, 0)}


def draw_overlay(
    source: Cloud | ArrayLike,
    target: Cloud | ArrayLike,
    alignment: Alignment,
    path: PathLike,
    *,
    force: bool = False,
) -> None:
    """As PNG. Each view is a slice through the middle, so that floor and ceiling do not hide the rest."""
    clouds = [moved(alignment.transform, usable_points("source", source, 300_000))]
    clouds.append(usable_points("target", target, 300_000))
    low, high = min(
        (np.quantile(cloud, (0.02, 0.98), axis=0) for cloud in clouds),
        key=lambda box: (box[1] - box[0]).max(),
    )
    middle, span = (low + high) / 2, 1.3 * (high - low).max()
    picture = Image.new("RGB", (3 * SIDE, HEAD + SIDE), "white")
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(16)
    for number, (name, (across, up, through)) in enumerate(VIEWS.items()):
        depth = max((high - low)[through] / 3, span / 100)
        slices = (cloud[np.abs(cloud[:, through] - middle[through]) < depth] - middle for cloud in clouds)
        one, other = map(_plot, (part[:, [across, up]] / span for part in slices), (SOURCE, TARGET))
        picture.paste(Image.fromarray((255 * one * other).astype(np.uint8)), (number * SIDE, HEAD))
        draw.rectangle((number * SIDE, HEAD, (number + 1) * SIDE - 1, HEAD + SIDE - 1), outline="silver")
        draw.text((number * SIDE + 8, HEAD - 22), f"{name}, {span:.3g} m across", "black", font)
    fit = alignment.fit
    for left, words, colour in (
        (8, "source", SOURCE),
        (72, "target", TARGET),
        (130, f"both      fitness {fit.fitness:.2f}, agreement {fit.agreement:.2f}", (0, 0, 0)),
    ):
        draw.text((left, 6), words, colour, font)
    with new_file(path, force=force) as scratch:
        picture.save(scratch, "PNG", compress_level=1)


def _plot(places: Floats, colour: tuple[int, int, int]) -> Floats:
    """A white picture with a dot of this colour at each of `places`, which run from -1/2 to 1/2."""
    columns, rows = (((0.5, 0.5) + places * (1, -1)) * SIDE).T
    inside = (np.abs(places) < 0.499).all(1)
    ink = np.ones((SIDE, SIDE, 3))
    ink[rows[inside].astype(int), columns[inside].astype(int)] = np.divide(colour, 255)
    return ink
