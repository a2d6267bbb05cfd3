"""A playback as compact text, which `unpack` in web/episode.js reads."""

import base64
import json
import zlib

import numpy as np

from alongside.report.playback import SENSED_RADIUS, Playback
from alongside.world.arrays import Floats


def pack(playback: Playback) -> str:
    """Base64 of the zlib-compressed header length, JSON header, and points.

    Points are delta-encoded: each is its offset from the one before, in whole centimetres.
    """
    header = {name: value for name, value in vars(playback).items() if name != "tracks"}
    header |= {"traces": playback.traces._asdict(), "sensed_radius": SENSED_RADIUS}
    header["frames"] = [
        {
            "time": round(frame.time, 3),
            "caption": frame.caption,
            "hit": frame.hit,
            "touched": frame.touched,
            "radii": frame.radii,
            "counts": [len(frame.heading), len(frame.sensed), len(frame.plan), *frame.predictions.shape[:2]],
        }
        for frame in playback.frames
    ]
    text = json.dumps(header, default=_as_list).encode()
    parts = [
        part.reshape(-1, 2)
        for frame in playback.frames
        for part in (
            frame.robot,
            frame.nose,
            frame.goal,
            frame.heading,
            frame.people,
            frame.sensed,
            frame.plan,
            frame.predictions,
        )
    ]
    steps = np.diff(np.rint(100 * np.concatenate(parts)), axis=0, prepend=0).astype("<i4")
    return base64.b64encode(
        zlib.compress(len(text).to_bytes(4, "little") + text + steps.tobytes(), 4)
    ).decode()


def _as_list(array: Floats) -> object:
    """Nested lists for JSON, rounded, with None for NaN and infinity."""
    return np.where(np.isfinite(array), array.round(3).astype(object), np.array(None)).tolist()
