"""Every command goes through the watchdog, which sends zero if the next one does not come in time."""

import math
import threading
from collections.abc import Callable
from time import monotonic, sleep

from alongside.ros.controller import COMMAND_TIMEOUT
from alongside.ros.decision import STILL, Twist

WATCH_PERIOD = 0.02  # s
FINAL_ZEROS = 10  # zero commands at the end, in case some are lost


class Watchdog:
    """Sends zero, from a thread of its own, when the control thread is late and when the node ends."""

    def __init__(self, send: Callable[[Twist], None]) -> None:
        self._send, self._lock = send, threading.Lock()
        self._expires = math.inf
        self.is_stopped = False  # a plain flag, so that a signal handler can set it
        self._thread = threading.Thread(target=self._watch, name="watchdog", daemon=True)
        self._thread.start()

    def command(self, twist: Twist) -> None:
        with self._lock:
            if not self.is_stopped:
                self._expires = math.inf if twist == STILL else monotonic() + COMMAND_TIMEOUT
                self._send(twist)

    def stop(self) -> None:
        """Stop the robot for good, and wait until that has gone out."""
        self.is_stopped = True
        self._thread.join()

    def _watch(self) -> None:
        try:
            while not self.is_stopped:
                with self._lock:
                    if monotonic() > self._expires:
                        self._send(STILL)
                sleep(WATCH_PERIOD)
        finally:
            self.is_stopped = True  # there is no driving without a watchdog
            for _ in range(FINAL_ZEROS):
                with self._lock:
                    self._send(STILL)
                sleep(WATCH_PERIOD)
