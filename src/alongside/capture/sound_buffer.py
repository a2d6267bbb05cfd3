"""Sound that is decoded once into a temporary file, for random access without holding it in memory."""

import tempfile
from pathlib import Path
from threading import Event

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self

from alongside.capture.audio import Sound, stream_sound
from alongside.errors import AlongsideError

STORED = np.dtype(np.float16)  # rounding stays 66 dB below the sound, however quiet that is
LOUDEST = 6e4  # some files of floats are scaled as 16-bit integers are


class SoundBuffer:
    """A context manager, which is empty until `fill` has run."""

    def __init__(self, path: Path, rate: int) -> None:
        self.path, self.rate, self.samples = path, rate, 0
        self._closing = Event()

    def __enter__(self) -> Self:
        self._file = tempfile.TemporaryFile(buffering=0)
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()  # ends a `fill` in another thread
        self._file.close()

    @property
    def duration(self) -> float:
        return self.samples / self.rate

    def fill(self) -> Self:
        try:
            for at, sound in stream_sound(self.path, self.rate):
                if self._closing.is_set():
                    break
                self._file.seek(at * STORED.itemsize)
                self._file.write(sound.clip(-LOUDEST, LOUDEST).astype(STORED).data)
                self.samples = max(self.samples, at + len(sound))
        except OSError as error:
            raise AlongsideError(
                f"The sound of {self.path} cannot be kept in {tempfile.gettempdir()}: {error.strerror}. "
                "Make room, or set TMPDIR to another folder."
            ) from error
        if not self.samples:
            raise AlongsideError(f"{self.path} has no sound that can be decoded. Copy or export it again.")
        return self

    def read(self, first: int, count: int) -> Sound:
        """Samples outside the recording are silent."""
        stored = np.zeros(count, STORED)
        self._file.seek(max(first, 0) * STORED.itemsize)
        self._file.readinto(stored[max(-first, 0) :].data)
        return stored.astype(np.float32)

    def at(self, times: NDArray[np.float64]) -> Sound:
        """Interpolate the sound at rising times, in seconds."""
        places = times * self.rate
        first = int(np.floor(places.min()))
        sound = self.read(first, int(places.max()) - first + 2)
        return np.interp(places - first, np.arange(len(sound)), sound).astype(np.float32)
