"""Clothing colour: the median of the chest, the waist and the legs, in CIELAB."""

import numpy as np

from alongside.capture.opencv import cv2
from alongside.capture.video import Frame
from alongside.world.arrays import Floats

# Where a box is sampled, as fractions of its height and width. Its sides are mostly background.
DOWN = np.linspace([0.18, 0.36, 0.56], [0.34, 0.52, 0.80], 5).T  # (bands, rows)
ACROSS = np.linspace(0.3, 0.7, 5)
CHANNELS = 9
# How much a person's colours change as they turn and the light shifts. Lightness changes most.
DRIFT = np.tile([8.0, 3.0, 3.0], 3)
HIDDEN = 0.25  # the fraction of a box that a nearer one may cover


def clothing(frame: Frame, boxes: Floats) -> Floats:
    """Return each box's colours, (boxes, 9), in units of `DRIFT`. NaN for someone who is behind another."""
    if not len(boxes):
        return np.empty((0, CHANNELS))
    width, height = size = frame.size_within(960)
    left, top, right, bottom = (boxes[:, :4] * np.tile(np.divide(size, frame.size), 2)).T
    rows = (top[:, None, None] + (bottom - top)[:, None, None] * DOWN).clip(0, height - 1).astype(int)
    columns = (left[:, None] + (right - left)[:, None] * ACROSS).clip(0, width - 1).astype(int)
    samples = frame.pixels(size)[rows[..., None], columns[:, None, None]].reshape(3 * len(boxes), -1, 3)
    lab = cv2.cvtColor(samples.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    colours = np.sort(lab, axis=1)[:, lab.shape[1] // 2].reshape(-1, CHANNELS) / DRIFT
    return np.where((covered(boxes) > HIDDEN)[:, None], np.nan, colours)


def covered(boxes: Floats) -> Floats:
    """The largest fraction of each box that lies behind one other, whose foot is lower in the picture."""
    low, high = boxes[:, :2], boxes[:, 2:4]
    common = (np.minimum(high[:, None], high) - np.maximum(low[:, None], low)).clip(0).prod(axis=-1)
    behind = common * (high[:, None, 1] < high[:, 1])
    return np.asarray(behind.max(axis=1, initial=0) / (high - low).prod(axis=-1))


def same_person_odds(first: Floats, second: Floats) -> Floats:
    """The log odds that two colours are one person's; 0 where either is unknown.

    Many people dress alike, so a match says less than a mismatch does.
    """
    difference = first - second
    distance = np.sqrt(np.einsum("...i,...i", difference, difference) / CHANNELS)
    return np.where(np.isnan(distance), 0, np.minimum(np.maximum(2.5 * (1.4 - distance), -6), 2))
