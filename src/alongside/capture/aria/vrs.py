"""What first-generation Aria glasses record: pictures, sound, inertial samples, and other clocks' times."""

import json
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from alongside.capture.aria.camera import GLASSES_FROM_EYES, USUAL_FRAME, Camera, camera_in
from alongside.capture.aria.records import Records, Stream
from alongside.checks import check_choice, check_count
from alongside.errors import AlongsideError
from alongside.extras import needing
from alongside.files.atomic import PathLike
from alongside.world.arrays import Floats, Ints

with needing("aria", "Reading VRS files"):
    import cv2

COLOUR, MICROPHONES, CLOCKS = (214, 1), (231, 1), 285
IMUS = {"right": (1202, 1), "left": (1202, 2)}
MOST_FRAMES = 1000  # a second
SAMPLE_TYPES = {5: "<i2", 13: "<i4"}  # by VRS's number for the format


class Imu(NamedTuple):
    """As measured, in the sensor's own frame."""

    time: Floats
    acceleration: Floats  # (n, 3) in m/s², with the reaction to gravity
    turn_rate: Floats  # (n, 3) in rad/s


class SoundSamples(NamedTuple):
    time: Floats
    samples: NDArray[np.float32]  # (n, microphones), from -1 to 1


class Vrs:
    """A VRS recording. Times are the glasses' own, in seconds."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self._records = records = Records(self.path)
        if "calib_json" not in records.tags or not len(records.find(COLOUR)):
            raise AlongsideError(
                f"{path} has no calibrated colour video. Give a recording from Aria glasses."
            )
        with records.reading():
            calibration, settings = json.loads(records.tags["calib_json"]), records.settings(COLOUR)
            self.camera: Camera = camera_in(self.path, calibration, settings["image_width"])
            frame = calibration.get("DeviceClassInfo", {}).get("BuildVersion")
            self.glasses_from_eyes = GLASSES_FROM_EYES.get(frame, GLASSES_FROM_EYES[USUAL_FRAME])
            self.frame_rate = float(settings["nominal_rate"])
            self.metadata: dict[str, Any] = dict(json.loads(records.tags.get("metadata", "{}")))
            times = records.table(COLOUR)["capture_timestamp_ns"] / 1e9
            if not 0 < self.frame_rate <= MOST_FRAMES:
                raise ValueError(f"{self.frame_rate:g} frames a second")
        self.frame_times: Floats = np.sort(times)
        self._frames = records.find(COLOUR)[np.argsort(times)]

    def picture(self, number: int) -> NDArray[np.uint8]:
        """Upright, as (height, width, 3) in RGB."""
        check_count("The frame's number", number, 0, len(self._frames) - 1)
        with self._records.reading():
            stored = np.frombuffer(self._records.read(self._frames[number])[1], np.uint8)
            pixels = None
            with suppress(cv2.error):
                pixels = cv2.imdecode(stored, cv2.IMREAD_COLOR_RGB)
            if pixels is None or pixels.shape[0] != pixels.shape[1]:
                raise ValueError(f"frame {number} is no square JPEG picture")
        return np.asarray(cv2.rotate(pixels, cv2.ROTATE_90_CLOCKWISE), np.uint8)

    def imu(self, side: str = "right") -> Imu:
        check_choice("side", side, IMUS)
        if not len(self._records.find(IMUS[side])):
            raise AlongsideError(
                f"{self.path} has no samples from the {side} IMU. Give a recording that has."
            )
        with self._records.reading():
            rows = self._records.table(IMUS[side])
            acceleration, turn_rate = (
                np.where(rows[f"{name}_valid"][:, None], rows[name].astype(float), np.nan)
                for name in ("accelerometer", "gyroscope")
            )
            return Imu(rows["capture_timestamp_ns"] / 1e9, acceleration, turn_rate)

    @cached_property
    def sound_rate(self) -> int | None:
        """None if it has no sound."""
        with self._records.reading():
            return int(self._sound_settings["audio_sample_rate"]) if len(self._sound_blocks[0]) else None

    def sound(self, start: float = -np.inf, end: float = np.inf) -> SoundSamples:
        if self.sound_rate is None:
            raise AlongsideError(f"{self.path} has no sound. Give a recording that has.")
        offsets, starts = self._sound_blocks
        first, last = np.searchsorted(starts, (start, end), "right")
        with self._records.reading():
            kind = np.dtype(SAMPLE_TYPES[self._sound_settings["audio_sample_format"]])
            blocks = [self._records.read(offset) for offset in offsets[max(first - 1, 0) : max(last, 1)]]
            time = np.concatenate([fields["capture_timestamps_ns"] for fields, _ in blocks]) / 1e9
            samples = np.frombuffer(b"".join(content for _, content in blocks), kind)
            samples = samples.reshape(len(time), self._sound_settings["audio_channel_count"])
        kept = (start <= time) & (time < end)
        return SoundSamples(
            time[kept], samples[kept].astype(np.float32) / np.float32(2 ** (8 * kind.itemsize - 1))
        )

    def shared_clock(self) -> tuple[str, Floats, Floats] | None:
        """A clock that other glasses may follow too: its name, and some times by this clock and by that."""
        session = f"TICSync session {self.metadata.get('shared_session_id')}"
        if self.metadata.get("ticsync_mode") == "server":
            return session, self.frame_times[:1], self.frame_times[:1]
        names = {"TIC_SYNC": session, "TIMECODE": "timecode"}
        for stream in self._streams_of(CLOCKS):
            if name := names.get(self._records.settings(stream).get("mode", "")):
                with self._records.reading():
                    rows = self._records.table(stream)
                    return name, rows["monotonic_timestamp_ns"] / 1e9, rows["real_timestamp_ns"] / 1e9
        return None

    def _streams_of(self, kind: int) -> list[Stream]:
        return [one for one in self._records.streams if one[0] == kind and len(self._records.find(one))]

    @cached_property
    def _sound_settings(self) -> dict[str, Any]:
        return self._records.settings(MICROPHONES)

    @cached_property
    def _sound_blocks(self) -> tuple[Ints, Floats]:
        """Where each lies, and the time of its first sample."""
        offsets = self._records.find(MICROPHONES)
        starts = [self._records.read(offset)[0]["capture_timestamps_ns"][0] for offset in offsets]
        return offsets, np.array(starts) / 1e9
