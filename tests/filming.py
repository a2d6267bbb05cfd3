"""Small videos of coloured figures, from a camera whose geometry is known."""

from fractions import Fraction

import av
import cv2
import numpy as np
import polars as pl

from alongside import Scene
from alongside.capture.calibration import Calibration

SIZE, EYE, TILT = (320, 240), np.array([1.0, -9.0, 5.0]), np.radians(28)
MATRIX = np.array([[330.0, 0, 160], [0, 330, 120], [0, 0, 1]])
TURN = np.array([[1, 0, 0], [0, -np.sin(TILT), -np.cos(TILT)], [0, np.cos(TILT), -np.sin(TILT)]])
PROJECTION = MATRIX @ np.column_stack([TURN, -TURN @ EYE])
CAMERA = Calibration(np.linalg.inv(PROJECTION[:, [0, 1, 3]]), size=SIZE)
POINTS = np.array([(-2, -2), (4, -2), (5, 4), (-3, 4), (1, 0), (0, 3)], float)
TIMES = np.arange(58) / 10
COLOURS = ((200, 30, 30), (20, 40, 190), (20, 20, 20))
CROSSING = (lambda t: (-2.5 + 1.2 * t, -0.5), lambda t: (4.5 - 1.2 * t, 0.7))


def project(points, height=0.0):
    seen = np.column_stack([points, np.full(len(points), height), np.ones(len(points))]) @ PROJECTION.T
    return seen[:, :2] / seen[:, 2:]


def box_at(place):
    (u, bottom), (_, top) = project([place])[0], project([place], 1.7)[0]
    half = (project([np.add(place, (0.25, 0))])[0, 0] - u).item()
    return np.array([u - half, top, u + half, bottom])


def picture_of(places):
    picture = np.full((SIZE[1], SIZE[0], 3), (150, 160, 140), np.uint8)
    for number in np.argsort([-y for _, y in places]):
        left, top, right, bottom = box_at(places[number]).round().astype(int).tolist()
        axes = (right - left) // 2, (bottom - top) // 2
        cv2.ellipse(picture, (left + axes[0], bottom - axes[1]), axes, 0, 0, 360, COLOURS[number], -1)
    return picture


def write_video(path, pictures, times, codec="mpeg4", rotation=0, mirrored=False, **options):
    with av.open(str(path), "w", options={"movflags": "faststart"} if path.suffix == ".mp4" else {}) as file:
        stream = file.add_stream(codec, rate=10, options={"qmax": "3", **options})
        tick = Fraction(1, 10 if path.suffix == ".avi" else 1000)
        stream.codec_context.time_base = tick
        stream.height, stream.width = pictures[0].shape[:2]
        if rotation or mirrored:
            stream.set_display_rotation(rotation, hflip=mirrored)
        for picture, time in zip(pictures, times, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture))
            frame.pts, frame.time_base = round(time / tick), tick
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def film(path, walks=CROSSING, times=TIMES, turns=0, **options):
    pictures = [np.rot90(picture_of([walk(time) for walk in walks]), -turns) for time in times]
    return write_video(path, pictures, times, rotation=90 * turns, **options)


def truth(walks=CROSSING, times=TIMES):
    rows = [(time, agent, *walk(time)) for agent, walk in enumerate(walks) for time in times]
    return Scene(pl.DataFrame(rows, {"time": float, "agent": int, "x": float, "y": float}, orient="row"))


def write_detections(path, walks=CROSSING, times=TIMES, is_seen=lambda time: True, noise=0.5):
    rng, lines = np.random.default_rng(0), []
    for number, time in enumerate(times, 1):
        for walk in walks if is_seen(time) else ():
            left, top, right, bottom = box_at(walk(time)) + rng.normal(0, noise, 4)
            lines.append(
                f"{number},-1,{left:.2f},{top:.2f},{right - left:.2f},{bottom - top:.2f},0.9,-1,-1,-1\n"
            )
    path.write_text("".join(lines))
    return path
