"""Every command goes through the watchdog, which ends one that is not renewed in time."""

import math
import threading
from collections.abc import Callable
from time import monotonic, sleep

from alongside.ros.decision import STILL, Twist
from alongside.ros.pilot import PATIENCE

WATCH_EVERY = 0.02  # s
FINAL_ZEROS = 10  # zero commands at the end, in case some are lost


class Watchdog:
    """Sends zero, from a thread of its own, when the control thread is late and when the node ends."""

    def __init__(self, send: Callable[[Twist], None]) -> None:
        self._send, self._lock = send, threading.Lock()
        self._expires = math.inf
        self.is_released = False  # a plain flag, so that a signal handler can set it
        self._thread = threading.Thread(target=self._watch, name="watchdog", daemon=True)
        self._thread.start()

    def command(self, twist: Twist) -> None:
        with self._lock:
            if not self.is_released:
                self._expires = math.inf if twist == STILL else monotonic() + PATIENCE
                self._send(twist)

    def release(self) -> None:
        """Stop the robot for good, and wait until that has gone out."""
        self.is_released = True
        self._thread.join()

    def _watch(self) -> None:
        try:
            while not self.is_released:
                with self._lock:
                    if monotonic() > self._expires:
                        self._send(STILL)
                sleep(WATCH_EVERY)
        finally:
            self.is_released = True  # there is no driving without a watchdog
            for _ in range(FINAL_ZEROS):
                with self._lock:
                    self._send(STILL)
                sleep(WATCH_EVERY)
