"""A camera that is filming now."""

import re
import threading
import time
from collections import deque
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any

from alongside.capture.media import VideoFrame
from alongside.capture.opencv import cv2
from alongside.capture.video import Frame
from alongside.checks import check_positive
from alongside.errors import AlongsideError

ADDRESS = re.compile(r"\d{1,2}|/dev/(video|v4l/).+|\w+://.+")
# What of a URL is surely no secret: its scheme and host, unless a stray @ leaves in doubt which that is.
PUBLIC = re.compile(r"(rtsps?://)(?:(?:[^/?@]*@)?([^/?@]*)(?:[/?][^@]*)?|.*)")
PATIENCE = 10.0  # s without a frame


@dataclass(frozen=True, repr=False)
class LiveCamera:
    """A camera to track in place of a file. Its frames are timed as they arrive."""

    address: str  # a camera's number from 0, a /dev/video path, or an rtsp:// URL
    duration: float | None = None  # s; without it, until Ctrl-C

    def __post_init__(self) -> None:
        address = str(self.address)
        if not ADDRESS.fullmatch(address) or ("://" in address and not PUBLIC.fullmatch(address)):
            raise AlongsideError("A live camera is a number such as 0, a /dev/video path or an rtsp:// URL.")
        if self.duration is not None:
            check_positive("duration", self.duration)

    def __repr__(self) -> str:
        """Without a password or token, since it goes into messages and the scene."""
        url = PUBLIC.fullmatch(str(self.address))
        return "camera " + (url.expand(r"\1\2") if url else str(self.address))

    def frames(self, start_ns: int, on_loss: Callable[[str], object]) -> Generator[Frame]:
        """Timed on arrival, from `start_ns`. A slow reader misses frames, and does not fall behind."""
        address = str(self.address)
        # OpenCV's other back ends print a URL that they cannot open, with its password.
        back_end = cv2.CAP_FFMPEG if "://" in address else cv2.CAP_ANY
        device = cv2.VideoCapture(int(address) if address.isdigit() else address, back_end)
        waiting, has_news, is_done = deque[Any](maxlen=2), threading.Semaphore(0), threading.Event()
        zero = time.perf_counter() - (time.time_ns() - start_ns) / 1e9

        def grab() -> None:
            while not is_done.is_set() and (grabbed := device.read())[0]:
                waiting.append((time.perf_counter() - zero, grabbed[1]))
                has_news.release()
            device.release()
            is_done.set()
            has_news.release()

        grabber = threading.Thread(target=grab, daemon=True)
        grabber.start()
        number, end = 0, None
        try:
            while has_news.acquire(timeout=PATIENCE) and (waiting or not is_done.is_set()):
                if waiting:
                    now, pixels = waiting.popleft()
                    end = end or now + (self.duration or float("inf"))
                    if now > end:
                        return
                    yield Frame(number, now, VideoFrame.from_ndarray(pixels, format="bgr24"))
                    number += 1
            if not number:
                raise AlongsideError(
                    f"The {self} gives no picture. Check that it is connected and not in use."
                )
            on_loss(f"The {self} stopped sending after {now:.1f} s.")
        finally:
            is_done.set()
            grabber.join(1)
