"""One case as a picture: an animated GIF, or an SVG of the whole paths."""

import math
import textwrap
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from alongside.analysis.bodies import Body
from alongside.checks import check_choice
from alongside.files.atomic import PathLike, new_file
from alongside.report.legend import LegendEntry, legend_of
from alongside.report.playback import SENSED_RADIUS, Frame, Playback, play_back
from alongside.report.rendering import render
from alongside.report.replays import cases_by_interest
from alongside.runs import Run
from alongside.web.colours import COLOURS
from alongside.world.arrays import Floats, as_pairs

WIDTH, LINE_HEIGHT, GAP = 300, 19, 6  # pixels
MOST_COLUMNS, CAPTION_CHARACTERS = 4, 38  # in a row of panels, and in a line of a caption
RING = as_pairs(np.exp(1j * np.linspace(0, 2 * np.pi, 17)))
OVERSAMPLING = 3  # Pillow draws without anti-aliasing
FRAME_S, LAST_FRAME_S, MOST_FRAMES = 0.1, 1.5, 300


class Shape(NamedTuple):
    """A line through `points`, a disc if it has a radius, or else a filled polygon. In pixels."""

    points: list[list[float]]
    colour: str
    width: float = 0
    radius: float = 0


def export_picture(run: Run, path: PathLike, *, case: str | None = None, force: bool = False) -> None:
    """Draw every controller on one case; by default, the first on which their outcomes differ."""
    suffix = Path(path).suffix.lower()
    check_choice(f"The suffix of {path}", suffix, (".gif", ".svg"))
    with new_file(path, force=force) as scratch:
        playbacks = play_back(run, cases_by_interest(run)[0] if case is None else case)
        if suffix == ".gif":
            _write_gif(playbacks, legend_of(playbacks), scratch)
        else:
            _write_svg(playbacks, scratch)


def _shapes(playback: Playback, frames: list[Frame], *, whole_paths: bool = False) -> Iterator[Shape]:
    """The last of `frames`, with the robot's trail through them all."""
    frame, scale = frames[-1], WIDTH / playback.width

    def shape(points: Floats, colour: str, width: float = 0, radius: float = 0) -> Shape:
        pixels = np.reshape(points, (-1, 2)) * (scale, -scale) + (0, playback.height * scale)
        return Shape(pixels.round(2).tolist(), COLOURS[colour], width, round(radius * scale, 2))

    yield from (shape(line, "grid", 1) for line in playback.grid)
    yield from (shape(wall, "wall", 2) for wall in playback.walls)
    yield shape(frame.goal, "goal", radius=playback.goal_tolerance)
    yield from (
        shape(path, "prediction", 1.5) for path in (playback.tracks if whole_paths else frame.predictions)
    )
    trail = np.array([past.robot for past in frames])
    yield shape(trail, "robot" if whole_paths else "trail", 2)
    yield from (shape(at, "person", radius=size) for at, size in zip(frame.people, frame.radii, strict=True))
    yield from (shape(at + SENSED_RADIUS * RING, "sensed", 1) for at in frame.sensed)
    yield from (shape(frame.people[row] + frame.radii[row] * RING, "hit", 2) for row in frame.touched)
    yield shape(frame.plan, "plan", 2.5)
    colour = "hit" if frame.hit else "robot"
    if playback.footprint:
        (length, width), yaw = playback.footprint, np.arctan2(*(frame.nose - frame.robot)[::-1])
        yield shape(Body(frame.robot[None], np.array([yaw]), 0, (length / 2, width / 2)).corners(), colour)
    else:
        yield shape(frame.robot, colour, radius=playback.robot_radius)
    yield shape(np.array([frame.robot, frame.nose]), "nose", 2)
    yield from [shape(frame.heading, "heading", 2)] if len(frame.heading) else ()


def _view(playback: Playback) -> tuple[int, int]:
    return WIDTH, round(WIDTH * playback.height / playback.width)


def _layout(playbacks: list[Playback]) -> tuple[tuple[int, int], list[tuple[int, int]]]:
    """The size of all panels with their captions, and each one's top left corner."""
    count, lines = len(playbacks), max(len(_caption(one, one.frames[-1])) for one in playbacks)
    columns = math.ceil(count / math.ceil(count / MOST_COLUMNS))  # spread evenly over the rows
    across, down = WIDTH + GAP, _view(playbacks[0])[1] + lines * LINE_HEIGHT + 2 * GAP
    corners = [(GAP + index % columns * across, GAP + index // columns * down) for index in range(count)]
    return (GAP + columns * across, corners[-1][1] + down), corners


def _caption(playback: Playback, frame: Frame) -> list[str]:
    """The whole name, and under it what is happening."""
    return [
        *textwrap.wrap(playback.title, CAPTION_CHARACTERS),
        *textwrap.wrap(frame.caption, CAPTION_CHARACTERS),
    ]


def _write_svg(playbacks: list[Playback], path: Path) -> None:
    (width, height), corners = _layout(playbacks)
    panels = [
        {
            "x": x,
            "y": y,
            "caption": _caption(playback, playback.frames[-1]),
            "shapes": list(_shapes(playback, playback.frames, whole_paths=True)),
        }
        for playback, (x, y) in zip(playbacks, corners, strict=True)
    ]
    view = _view(playbacks[0])
    text = render(
        "paths.svg", panels=panels, width=width, height=height, view=view, line=LINE_HEIGHT, colours=COLOURS
    )
    path.write_text(text, encoding="utf-8")


def _write_gif(playbacks: list[Playback], entries: list[LegendEntry], path: Path) -> None:
    """It plays in real time. A long episode gets longer frames, to limit the file's size and the memory."""
    (width, height), corners = _layout(playbacks)
    end = max(playback.frames[-1].time for playback in playbacks)
    step = FRAME_S * math.ceil(end / FRAME_S / MOST_FRAMES)
    legend, palette, images = _legend(width, entries), _palette(), []
    for time in (*np.arange(0, end - FRAME_S / 10, step), end):
        image = Image.new("RGB", (width, height + legend.height), "white")
        image.paste(legend, (0, height))
        for playback, corner in zip(playbacks, corners, strict=True):
            image.paste(_panel(playback, playback.until(time)), corner)
        images.append(image.quantize(palette=palette, dither=Image.Dither.NONE))
    durations = [round(1000 * step)] * (len(images) - 1) + [round(1000 * LAST_FRAME_S)]
    images[0].save(path, save_all=True, append_images=images[1:], duration=durations, loop=0)


def _panel(playback: Playback, frames: list[Frame]) -> Image.Image:
    """The view, and its caption below."""
    across, down = (side * OVERSAMPLING for side in _view(playback))
    caption = _caption(playback, frames[-1])
    image = Image.new("RGB", (across, down + (len(caption) * LINE_HEIGHT + GAP) * OVERSAMPLING), "white")
    pen = ImageDraw.Draw(image)
    for points, colour, width, radius in _shapes(playback, frames):
        pixels = [(x * OVERSAMPLING, y * OVERSAMPLING) for x, y in points]
        if radius:
            pen.circle(pixels[0], radius * OVERSAMPLING, colour)
        elif width:
            pen.line(pixels, colour, round(width * OVERSAMPLING), joint="curve")
        elif len(pixels) > 2:
            pen.polygon(pixels, colour)
    pen.rectangle((0, down, *image.size), "white")
    pen.rectangle((0, 0, across - 1, down - 1), outline=COLOURS["trail"], width=OVERSAMPLING)
    for row, line in enumerate(caption):
        corner = 2 * OVERSAMPLING, down + (4 + row * LINE_HEIGHT) * OVERSAMPLING
        pen.text(corner, _unaccented(line), COLOURS["hit" if frames[-1].hit else "text"], _font(14))
    return image.reduce(OVERSAMPLING)


def _legend(width: int, entries: list[LegendEntry]) -> Image.Image:
    """What the colours mean, on as many lines as `width` needs."""
    line, dot, font = 20 * OVERSAMPLING, 5 * OVERSAMPLING, _font(13)
    image = Image.new("RGB", (width * OVERSAMPLING, line * len(entries)), "white")
    pen, left = ImageDraw.Draw(image), (GAP + 2) * OVERSAMPLING
    x, y = left, line // 2
    for colour, form, meaning in entries:
        length = 3 * dot + round(font.getlength(meaning))
        if x + length > image.width:
            x, y = left, y + line
        if form == "line":
            pen.line((x, y, x + 2 * dot, y), COLOURS[colour], 2 * OVERSAMPLING)
        else:
            pen.circle(
                (x + dot, y), dot, COLOURS[colour] if form == "disc" else None, COLOURS[colour], OVERSAMPLING
            )
        pen.text((x + 3 * dot, y), meaning, COLOURS["text"], font, anchor="lm")
        x += length + 3 * dot
    return image.crop((0, 0, image.width, y + line // 2 + dot)).reduce(OVERSAMPLING)


def _unaccented(text: str) -> str:
    """Pillow's own font has no accents."""
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


@cache
def _font(pixels: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(pixels * OVERSAMPLING)


def _palette() -> Image.Image:
    """Each colour's blends with white. One palette for all frames keeps the file small and steady."""
    colours = np.array([ImageColor.getrgb(colour) for colour in COLOURS.values()])
    blends = (colours + np.linspace(0, 1, 5)[:, None, None] * (255 - colours)).reshape(-1, 3)
    # Pillow matches colours coarsely, and would paint the background in any blend that is nearly white.
    blends = np.vstack([(255, 255, 255), blends[blends.min(axis=1) < 245]])
    palette = Image.new("P", (1, 1))
    palette.putpalette(blends.round().astype(np.uint8).tobytes())
    return palette
