"""Made-up wearers of Aria glasses in a textured room: their MPS files, and what their cameras see."""

import json
from functools import cache
from pathlib import Path

import av
import cv2
import numpy as np
import polars as pl
from scanning import ROOM
from scipy.spatial.transform import Rotation
from vrs_writing import CALIBRATION

from alongside.capture.aria.camera import GLASSES_FROM_EYES, camera_in
from alongside.world.transforms.matrices import inverse, moved, rigid, unit

CAMERA = camera_in(Path(), CALIBRATION, None)
EYES = GLASSES_FROM_EYES["DVT-L"]
POT = np.array([2.5, 3.0, 1.0])


def facing(places, targets):
    """World from a level camera: x to the right, y down, z forward."""
    ahead = unit(np.subtract(targets, places, dtype=float))
    right = unit(np.cross(ahead, (0, 0, 1)))
    return rigid(np.stack([right, np.cross(ahead, right), ahead], -1), places)


def head(times, x):
    """World from eyes. It sways about (x, 2, 1.6), facing the pot more or less."""
    sway = np.sin(np.outer(times + x, (1.3, 2.9, 3.7)) + np.sin(np.outer(times, (2.3, 0.7, 1.1))) * 2)
    return facing((x, 2, 1.6) + 0.03 * sway, POT + 0.2 * sway[:, ::-1]) @ np.diag([-1.0, -1, 1, 1])


def looks_at(times, x):
    """At the pot from 2 to 4 s, but for a blink. Else at the wall on the wearer's own side."""
    at_pot = (times >= 2) & (times <= 4) & (np.abs(times - 3) > 0.05)
    return np.where(at_pot[:, None], POT, (x, 4, 1.2))


def write_mps(folder, start, x, *, graph="one", seconds=6, world=None):
    """The glasses' own clock shows `start` at time 0."""
    times = np.arange(seconds * 100 + 1) / 100
    poses = (np.eye(4) if world is None else world) @ head(times, x) @ inverse(EYES)
    turns = Rotation.from_matrix(poses[:, :3, :3]).as_quat()
    columns = {"graph_uid": np.broadcast_to(graph, times.shape), "utc_timestamp_ns": (1.7e9 + times) * 1e9}
    columns |= {f"t{axis}_world_device": poses[:, "xyz".index(axis), 3] for axis in "xyz"}
    columns |= {f"q{axis}_world_device": part for axis, part in zip("xyzw", turns.T, strict=True)}
    _write(folder / "slam/closed_loop_trajectory.csv", start + times, columns)
    (folder / "slam/online_calibration.jsonl").write_text(json.dumps(CALIBRATION) + "\n")
    times = times[::10]
    seen = moved(inverse(head(times, x)), looks_at(times, x))
    columns = {"yaw_rads_cpf": np.arctan2(seen[:, 0], seen[:, 2]), "pitch_rads_cpf": np.arctan2(*seen.T[1:])}
    columns["depth_m"] = np.linalg.norm(seen, axis=1)
    _write(folder / "eye_gaze/general_eye_gaze.csv", start + times, columns)
    columns = {"left_tracking_confidence": -1.0, "right_tracking_confidence": 0.9}
    for axis, values in zip("xyz", moved(inverse(head(times, x) @ inverse(EYES)), POT).T, strict=True):
        for part in ("wrist", "palm"):
            columns |= {f"t{axis}_left_{part}_device": 0.0, f"t{axis}_right_{part}_device": values}
    _write(folder / "hand_tracking/wrist_and_palm_poses.csv", start + times, columns)
    return folder


def _write(path, times, columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pl.DataFrame({"tracking_timestamp_us": np.round(times * 1e6).astype(int)} | columns).write_csv(path)


@cache
def _texture():
    rng = np.random.default_rng(0)
    layers = (
        cv2.resize(rng.normal(size=(n, n)), (1536, 1536), interpolation=cv2.INTER_CUBIC)
        for n in (40, 100, 220)
    )
    return np.clip(128 + 35 * sum(layers), 0, 255).astype(np.uint8)


def render(pose, rays):
    """The bare room in grey, along (height, width, 3) `rays` of the camera."""
    rays = (rays @ pose[:3, :3].T + 1e-9).astype(np.float32)
    reaches = (np.where(rays > 0, ROOM[1], 0) - pose[:3, 3]).astype(np.float32) / rays
    axis = reaches.argmin(-1)
    x, y, z = np.moveaxis(pose[:3, 3].astype(np.float32) + rays * reaches.min(-1, keepdims=True), -1, 0)
    across = np.where(axis == 0, y, x) + 5 * axis
    down = np.where(axis == 2, y, z) + 5 * (np.choose(axis, (x, y, z)) > 1)
    return cv2.remap(_texture(), *(100 * np.array([across, down], np.float32)), cv2.INTER_LINEAR)


def pinhole_rays(width, height, focal):
    across, down = ((np.arange(count) + 0.5 - count / 2) / focal for count in (width, height))
    return np.dstack([*np.meshgrid(across, down), np.ones((height, width))])


@cache
def fisheye_rays(side):
    """By COLMAP's model of this lens, which is independent of ours."""
    import pycolmap

    f, *rest = CAMERA.lens
    lens = [f, f, rest[0] + 0.5, rest[1] + 0.5, *rest[2:]]
    camera = pycolmap.Camera(model="RAD_TAN_THIN_PRISM_FISHEYE", width=1408, height=1408, params=lens)
    right, down = np.meshgrid(*2 * [(np.arange(88) + 0.5) * 16])
    flat = camera.cam_from_img(np.column_stack([down.ravel(), 1408 - right.ravel()]))
    rays = unit(np.column_stack([-flat[:, 1], flat[:, 0], np.ones(len(flat))])).reshape(88, 88, 3)
    return cv2.resize(np.nan_to_num(rays, nan=1), (side, side))


def write_video(path, times, x, *, side=96, still=False, description=""):
    """What the camera sees at `times`, at 30 frames a second."""
    poses = head(times * (not still), x) @ inverse(EYES) @ CAMERA.glasses_from_camera
    path.parent.mkdir(exist_ok=True)
    with av.open(str(path), "w") as movie:
        movie.metadata["description"] = description
        stream = movie.add_stream("h264", 30, {"preset": "ultrafast"}, width=side, height=side)
        for pose in poses:
            movie.mux(stream.encode(av.VideoFrame.from_ndarray(render(pose, fisheye_rays(side)), "gray")))
        movie.mux(stream.encode())
