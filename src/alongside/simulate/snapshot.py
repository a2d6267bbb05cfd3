"""The present moment of a simulation as an image, from above."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw

from alongside.simulate.simulation import Simulation
from alongside.web.colours import COLOURS
from alongside.world.workspace import NO_EDGES

PIXELS, BORDER = 480, 1.5  # a side of the image; m shown around the robot's start and goals


def draw(now: Simulation) -> NDArray[np.uint8]:
    case = now.case
    covered = np.array([case.start[:2], *case.goals])
    middle, side = (covered.min(axis=0) + covered.max(axis=0)) / 2, np.ptp(covered, axis=0).max() + 2 * BORDER
    scale, image = PIXELS / side, Image.new("RGB", (PIXELS, PIXELS), "white")
    pen = ImageDraw.Draw(image)

    def pixels(points: ArrayLike) -> list[float]:
        return list(((np.reshape(points, (-1, 2)) - middle) * (scale, -scale) + PIXELS / 2).flat)

    for edge in case.workspace.edges if case.workspace else NO_EDGES:
        pen.line(pixels(edge[:4]), COLOURS["wall"], 3)
    pen.circle(pixels(now.goal), scale * case.goal_tolerance, COLOURS["goal"])
    if now.heading is not None:
        ahead = case.goal_tolerance * np.array([math.cos(now.heading), math.sin(now.heading)])
        pen.line(pixels([now.goal, now.goal + ahead]), COLOURS["nose"], 3)
    for position, size in zip(now.people.positions, now.radii + np.zeros(len(now.people.ids)), strict=True):
        if not math.isnan(position[0]):
            pen.circle(pixels(position), scale * size, COLOURS["person"])
    (x, y, yaw), radius = now.pose, case.robot.radius
    colour = "hit" if now.touching or now.outcome == "collision" else "robot"
    if case.robot.footprint:
        pen.polygon(pixels(case.robot.corners(now.pose)), COLOURS[colour])
    else:
        pen.circle(pixels((x, y)), scale * radius, COLOURS[colour])
    pen.line(pixels((x, y, x + radius * math.cos(yaw), y + radius * math.sin(yaw))), COLOURS["nose"], 3)
    return np.array(image)
