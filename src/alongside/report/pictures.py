"""One case as a picture: an animated GIF, or an SVG of the whole paths."""

from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from alongside.checks import check_choice
from alongside.files.atomic import PathLike, new_file
from alongside.report.page import most_telling
from alongside.report.playback import COLOURS, Playback, play_back
from alongside.report.rendering import render
from alongside.runs import Run
from alongside.world.arrays import Floats

SIDE, CAPTION, GAP, COLUMNS = 300, 28, 6, 3  # pixels, and panels per row
OVERSAMPLING = 3  # Pillow draws without anti-aliasing
LAST_FRAME_MS = 1500


class Shape(NamedTuple):
    """A line through `points`, or a disc if it has a radius. In pixels from the panel's top left."""

    points: list[list[float]]
    colour: str
    width: float = 0
    radius: float = 0


def export_picture(run: Run, path: PathLike, *, case: str | None = None, force: bool = False) -> None:
    """Draw every controller on one case; by default, the first on which their outcomes differ."""
    suffix = Path(path).suffix.lower()
    check_choice(f"The suffix of {path}", suffix, (".gif", ".svg"))
    with new_file(path, force=force) as scratch:
        playbacks = play_back(run, most_telling(run)[0] if case is None else case)
        (_write_gif if suffix == ".gif" else _write_svg)(playbacks, scratch)


def _shapes(playback: Playback, index: int, *, whole_paths: bool = False) -> Iterator[Shape]:
    frame, scale = playback.frames[index], SIDE / playback.side

    def shape(points: Floats, colour: str, width: float = 0, radius: float = 0) -> Shape:
        pixels = np.reshape(points, (-1, 2)) * (scale, -scale) + (0, SIDE)
        return Shape(pixels.round(2).tolist(), COLOURS[colour], width, round(radius * scale, 2))

    yield from (shape(line, "grid", 1) for line in playback.grid)
    yield from (shape(wall, "wall", 2) for wall in playback.walls)
    yield shape(playback.goal, "goal", radius=playback.goal_tolerance)
    yield from (
        shape(path, "prediction", 1.5) for path in (playback.tracks if whole_paths else frame.predictions)
    )
    trail = np.array([past.robot for past in playback.frames[: index + 1]])
    yield shape(trail, "robot" if whole_paths else "trail", 2)
    yield from (shape(person, "person", radius=playback.person_radius) for person in frame.people)
    yield shape(frame.plan, "plan", 2.5)
    yield shape(frame.robot, "hit" if frame.hit else "robot", radius=playback.robot_radius)
    yield shape(np.array([frame.robot, frame.nose]), "nose", 2)


def _layout(count: int) -> tuple[tuple[int, int], list[tuple[int, int]]]:
    """The picture's size, and each panel's top left corner."""
    across, down = SIDE + GAP, SIDE + CAPTION
    corners = [(GAP + index % COLUMNS * across, GAP + index // COLUMNS * down) for index in range(count)]
    return (GAP + min(count, COLUMNS) * across, corners[-1][1] + down), corners


def _write_svg(playbacks: list[Playback], path: Path) -> None:
    (width, height), corners = _layout(len(playbacks))
    panels = [
        {
            "x": x,
            "y": y,
            "caption": f"{playback.title}: {playback.frames[-1].caption}",
            "shapes": list(_shapes(playback, len(playback.frames) - 1, whole_paths=True)),
        }
        for playback, (x, y) in zip(playbacks, corners, strict=True)
    ]
    text = render("paths.svg", panels=panels, width=width, height=height, side=SIDE, colours=COLOURS)
    path.write_text(text, encoding="utf-8")


def _write_gif(playbacks: list[Playback], path: Path) -> None:
    size, corners = _layout(len(playbacks))
    times = sorted({frame.time for playback in playbacks for frame in playback.frames})
    font, palette = ImageFont.load_default(14), _palette()
    images = []
    for time in times:
        image = Image.new("RGB", size, "white")
        for playback, (x, y) in zip(playbacks, corners, strict=True):
            index = bisect_right(playback.frames, time, key=lambda frame: frame.time) - 1
            image.paste(_panel(playback, index), (x, y))
            state = playback.frames[index].caption if index == len(playback.frames) - 1 else f"{time:.1f} s"
            ImageDraw.Draw(image).text(
                (x + 2, y + SIDE + 5), f"{playback.title}: {state}", COLOURS["text"], font
            )
        images.append(image.quantize(palette=palette, dither=Image.Dither.NONE))
    durations = [*(round(1000 * step) for step in np.diff(times)), LAST_FRAME_MS]
    images[0].save(path, save_all=True, append_images=images[1:], duration=durations, loop=0)


def _panel(playback: Playback, index: int) -> Image.Image:
    image = Image.new("RGB", (SIDE * OVERSAMPLING,) * 2, "white")
    pen = ImageDraw.Draw(image)
    for points, colour, width, radius in _shapes(playback, index):
        pixels = [(x * OVERSAMPLING, y * OVERSAMPLING) for x, y in points]
        if radius:
            pen.circle(pixels[0], radius * OVERSAMPLING, colour)
        else:
            pen.line(pixels, colour, round(width * OVERSAMPLING), joint="curve")
    pen.rectangle((0, 0, image.width - 1, image.height - 1), outline=COLOURS["trail"], width=OVERSAMPLING)
    return image.reduce(OVERSAMPLING)


def _palette() -> Image.Image:
    """Each colour's blends with white. One palette for all frames keeps the file small and steady."""
    colours = np.array([ImageColor.getrgb(colour) for colour in COLOURS.values()])
    blends = colours + np.linspace(0, 1, 8)[:, None, None] * (255 - colours)
    palette = Image.new("P", (1, 1))
    palette.putpalette(blends.round().astype(np.uint8).tobytes())
    return palette
