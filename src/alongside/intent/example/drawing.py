"""Drawing the example's frames: a kitchen counter from above, as each person sees it."""

import math
from functools import cache, lru_cache
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFilter

from alongside.intent.example.script import POINTS, PREDICTION, SIDE, Episode, Point, other, seen_by
from alongside.intent.tasks import ROLES, Role

SIZE = 256  # pixels across a view
COUNTERS = ("#e9dfcf", "#dde5e4", "#e6dde4", "#e4e6d5", "#dbe1ea", "#ebdcd2")
MOVE = 0.4  # seconds that a hand takes
_SLEEVES = {"leader": "#2f6fb5", "helper": "#3f9463"}
_HOMES: dict[Role, Point] = {"leader": (0.5, -0.25), "helper": (0.5, 1.25)}  # the shoulders
_RESTS: dict[Role, Point] = {"leader": (0.5, 0.1), "helper": (0.5, 0.9)}
_FINE = 4  # sprites are drawn this much larger, for smooth edges

# Ellipses, rounded bars and polygons, in a square of 100.
_SHAPES: dict[str, list[tuple[str, tuple[int, ...], str]]] = {
    "tomato": [
        ("ellipse", (3, 6, 97, 98), "#d8392b"),
        ("ellipse", (18, 32, 32, 52), "#ee7f70"),
        (
            "polygon",
            (50, 2, 56, 15, 74, 13, 62, 25, 67, 38, 50, 30, 33, 38, 38, 25, 26, 13, 44, 15),
            "#3d8a3a",
        ),
    ],
    "carrot": [
        ("polygon", (66, 28, 68, 2, 79, 16, 96, 4, 85, 22, 98, 32, 74, 36), "#4a9a3f"),
        ("polygon", (2, 98, 49, 25, 75, 51), "#ee8322"),
        ("ellipse", (45, 19, 81, 55), "#ee8322"),
    ],
    "lemon": [
        ("ellipse", (2, 68, 30, 96), "#e9c11d"),
        ("ellipse", (70, 4, 98, 32), "#e9c11d"),
        ("ellipse", (7, 9, 93, 91), "#f6d32d"),
        ("ellipse", (24, 26, 44, 40), "#fcec94"),
    ],
    "knife": [
        ("polygon", (33, 58, 98, 2, 88, 34, 50, 76), "#9aa7b4"),
        ("polygon", (2, 88, 33, 57, 44, 68, 13, 99), "#3a2f2a"),
    ],
    "spoon": [
        ("polygon", (2, 91, 60, 33, 67, 40, 9, 98), "#a9713a"),
        ("ellipse", (50, 2, 98, 50), "#a9713a"),
        ("ellipse", (58, 10, 90, 42), "#c8945c"),
    ],
    "bowl": [
        ("ellipse", (2, 2, 98, 98), "#7b5fb8"),
        ("ellipse", (11, 11, 89, 89), "#faf7f2"),
        ("ellipse", (30, 30, 70, 70), "#e6e0f0"),
    ],
    "pan": [
        ("polygon", (2, 88, 32, 58, 42, 68, 12, 98), "#6b4a32"),
        ("ellipse", (22, 2, 98, 78), "#2b2f36"),
        ("ellipse", (30, 10, 90, 70), "#4a515c"),
    ],
    "board": [("bar", (2, 2, 98, 98), "#c99a62"), ("bar", (7, 7, 93, 93), "#dcb47f")],
}


class Pose(NamedTuple):
    """The positions of everything that moves in an episode."""

    hands: tuple[Point, ...]  # in the order of ROLES
    target: Point


def pose_at(episode: Episode, time: float) -> Pose:
    """The pose at `time` s into the episode. The other person reaches only after the prediction frame."""
    place, asker, doer = episode.things[episode.target], episode.asker, other(episode.asker)
    hands, done = dict(_RESTS), PREDICTION + episode.delay
    if "G" in episode.cue:
        near = _between(place, _HOMES[asker], 0.13 / math.dist(place, _HOMES[asker]))
        hands[asker] = _between(_RESTS[asker], near, _eased(time - POINTS) - _eased(time - done + MOVE))
    goal = _between(_RESTS[asker if episode.verb == "pass" else doer], (0.5, 0.5), 0.35)
    moved = _between(place, goal, _eased(time - done))
    hands[doer] = _between(_RESTS[doer], moved, _eased(time - done + MOVE))
    return Pose(tuple(hands[role] for role in ROLES), moved)


def draw(episode: Episode, pose: Pose, view: Role, counter: str) -> Image.Image:
    image = _counter(counter).copy()

    def put(sprite: Image.Image, point: Point) -> None:
        x, y = seen_by(view, point)
        image.paste(sprite, (round(x * SIZE - sprite.width / 2), round(y * SIZE - sprite.height / 2)), sprite)

    if episode.cue == "O":
        put(_sprite("board", 1.3 * SIDE), episode.things[episode.target])
    for name in sorted(episode.things, key=episode.target.__eq__):
        put(_sprite(name, SIDE), pose.target if name == episode.target else episode.things[name])
    for role, hand in zip(ROLES, pose.hands, strict=True):
        (x, y), (home_x, home_y) = seen_by(view, hand), seen_by(view, _HOMES[role])
        turn = 3 * round(math.degrees(math.atan2(home_x - x, home_y - y)) / 3)
        arm, (left, top) = _arm(role, turn)
        image.paste(arm, (round(x * SIZE) + left, round(y * SIZE) + top), arm)
    return image


def _eased(time: float) -> float:
    fraction = min(max(time / MOVE, 0), 1)
    return fraction * fraction * (3 - 2 * fraction)


def _between(start: Point, end: Point, fraction: float) -> Point:
    return start[0] + fraction * (end[0] - start[0]), start[1] + fraction * (end[1] - start[1])


@cache
def _counter(colour: str) -> Image.Image:
    image = Image.new("RGB", (SIZE, SIZE), colour)
    pen = ImageDraw.Draw(image, "RGBA")
    for at in range(0, SIZE, SIZE // 4):
        pen.line([(at, 0), (at, SIZE)], "#ffffff70", 2)
        pen.line([(0, at), (SIZE, at)], "#ffffff70", 2)
    return image


@cache
def _sprite(name: str, side: float) -> Image.Image:
    """An object's picture, with a margin for its shadow."""
    unit = side * SIZE * _FINE / 100
    image = Image.new("RGBA", (round(120 * unit),) * 2)
    pen = ImageDraw.Draw(image)
    for kind, points, colour in _SHAPES[name]:
        scaled = [(10 + value) * unit for value in points]
        if kind == "bar":
            pen.rounded_rectangle(scaled, 10 * unit, colour)
        else:
            getattr(pen, kind)(scaled, colour)
    shadow = Image.new("RGBA", image.size)
    shadow.paste("#00000048", (round(2 * unit), round(3 * unit)), image)
    return Image.alpha_composite(shadow.filter(ImageFilter.BoxBlur(2 * unit)), image).reduce(_FINE)


@lru_cache(256)
def _arm(role: Role, turn: int) -> tuple[Image.Image, tuple[int, int]]:
    """An arm's picture, and its top left corner relative to the fingertip. At `turn` 0 it points up."""
    sin, cos, unit = math.sin(math.radians(turn)), math.cos(math.radians(turn)), 2 * SIZE / 100
    image = Image.new("RGBA", (4 * SIZE, 4 * SIZE))
    pen = ImageDraw.Draw(image)
    skin, sleeve = "#e0ac84", _SLEEVES[role]
    for start, end, radius, colour in ((1, 8, 1.3, skin), (9, 13, 4.2, skin), (19, 90, 5, sleeve)):
        ends = [(2 * SIZE + at * unit * sin, 2 * SIZE + at * unit * cos) for at in (start, end)]
        pen.line(ends, colour, round(2 * radius * unit))
        for point in ends:
            pen.circle(point, radius * unit, colour)
    left, top, right, bottom = image.getbbox() or (0, 0, 1, 1)
    return image.crop((left, top, right, bottom)).reduce(2), (left // 2 - SIZE, top // 2 - SIZE)
