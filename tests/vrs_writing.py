"""Small VRS files, with what the public samples lack: sound, TICSync, and pictures of a known scene."""

import io
import json
import struct

import lz4.frame
import numpy as np
from PIL import Image

LENS = [1220, 1455, 1460, 0.4, -0.5, 0.2, 1.1, -1.7, 0.65, 6e-4, -3e-4, -1e-3, 2e-4, 1e-3, -1e-4]
CAMERA_POSE = {"Translation": [-0.004, -0.012, -0.005], "UnitQuaternion": [0.9436, [0.327, 0.038, 0.035]]}
CALIBRATION = {
    "CameraCalibrations": [
        {
            "Label": label,
            "Calibrated": True,
            "SerialNumber": "0",
            "Projection": {"Name": "FisheyeRadTanThinPrism", "Params": LENS},
            "T_Device_Camera": CAMERA_POSE,
        }
        for label in ("camera-slam-left", "camera-rgb")
    ],
    "DeviceClassInfo": {"BuildVersion": "DVT-L", "DeviceClass": "Aria"},
    "OriginSpecification": {"ChildLabel": "camera-slam-left", "Type": "Custom"},
}
CONFIGURATION, DATA = 2, 3


def write_vrs(path, start, pictures, *, rate=10, sound=None, metadata=None, clock=None, indexed=True):
    """`pictures` are upright, `sound` is (n, 7) of int32 at 48 kHz, and `clock` is a mode and an offset."""
    colour = {
        "image_width": np.uint32(1408),
        "image_height": np.uint32(1408),
        "nominal_rate": np.float64(rate),
    }
    records = [(0, (214, 1), CONFIGURATION, colour, b"")]
    for number, picture in enumerate(pictures):
        Image.fromarray(np.rot90(picture)).save(stored := io.BytesIO(), "JPEG", quality=90)
        time = start + number / rate
        records.append((time, (214, 1), DATA, {"capture_timestamp_ns": _ns(time)}, stored.getvalue()))
    if sound is not None:
        form = {"audio_channel_count": np.uint8(7), "audio_sample_rate": np.uint32(48000)}
        records.append((0, (231, 1), CONFIGURATION, form | {"audio_sample_format": np.uint8(13)}, b""))
        for first in range(0, len(sound), 2048):
            block = sound[first : first + 2048]
            times = start + (first + np.arange(len(block))) / 48000
            fields = {"capture_timestamps_ns": _ns(times), "audio_muted": np.uint8(0)}
            records.append((times[-1], (231, 1), DATA, fields, block.astype("<i4").tobytes()))
    if clock:
        records.append((0, (285, 2), CONFIGURATION, {"stream_id": np.uint32(1), "mode": clock[0]}, b""))
        for time in (start, start + 1):
            fields = {"monotonic_timestamp_ns": _ns(time), "real_timestamp_ns": _ns(time + clock[1])}
            records.append((time, (285, 2), DATA, fields, b""))
    tags = {
        "calib_json": json.dumps(CALIBRATION),
        "metadata": json.dumps(metadata or {}),
        "device_type": "Aria",
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(_container(sorted(records, key=lambda record: record[:2]), tags, indexed))
    return path


def _container(records, tags, indexed):
    streams, body, index = {}, [], b""
    for time, stream, kind, fields, content in records:
        pieces, packed = _laid_out(fields)
        name = "Data" if kind == DATA else "Configuration"
        block = {214: "+image/jpg", 231: "+audio/pcm"}.get(stream[0], "") if kind == DATA else ""
        streams.setdefault(stream, {"VRS_Recordable_Flavor": "device/aria"}).update(
            {f"DL:{name}:2:0": json.dumps({"data_layout": pieces}), f"RF:{name}:2": "data_layout" + block}
        )
        body.append(_record(stream, kind, time, packed + content, compress=stream[0] != 214))
        index += struct.pack("<dIBiH", time, len(body[-1]), kind, *stream)
    ids = [struct.pack("<iH", *stream) for stream in streams]
    described = b"".join(one + _tags({}) + _tags(own) for one, own in zip(ids, streams.values(), strict=True))
    description = _record((2, 0), DATA, 0, _count(streams) + described + _tags(tags))
    end = 80 + len(description) + sum(map(len, body))
    head = struct.pack("<8sQIIqqq24x8s", b"VisionRe", 1, 80, 32, end * indexed, 80, 0, b"cordVRS1")
    tail = _record((1, 0), DATA, 0, _count(streams) + b"".join(ids) + _count(records) + index)
    return head + description + b"".join(body) + tail * indexed


def _record(stream, kind, time, content, compress=False):
    stored = lz4.frame.compress(content) if compress else content
    sizes = 32 + len(stored), 0
    rest = stream[0], 2, time, stream[1], kind, compress, len(content) * compress
    return struct.pack("<IIiIdHBBI", *sizes, *rest) + stored


def _laid_out(fields):
    pieces, fixed, spans, varying = [], b"", b"", b""
    for name, value in fields.items():
        kind = "" if isinstance(value, str) else f"{value.dtype}_t".replace("float64_t", "double")
        if kind and value.ndim == 0:
            pieces.append({"name": name, "type": f"DataPieceValue<{kind}>", "offset": len(fixed)})
            fixed += value.tobytes()
            continue
        content = value.tobytes() if kind else value.encode()
        piece = f"DataPieceVector<{kind}>" if kind else "DataPieceString"
        pieces.append({"name": name, "type": piece, "index": len(spans) // 8})
        spans, varying = spans + struct.pack("<II", len(varying), len(content)), varying + content
    return pieces, fixed + spans + varying


def _tags(tags):
    return _count(tags) + b"".join(_count(text) + text.encode() for pair in tags.items() for text in pair)


def _count(things):
    return struct.pack("<I", len(things))


def _ns(seconds):
    return np.round(np.multiply(seconds, 1e9)).astype(np.int64)
