"""Worker processes that share this process's working folder, and end when it ends."""

import os
import threading
import time
from pathlib import Path
from typing import Any

import joblib


def in_processes(count: int) -> Any:
    """Call it with jobs from `joblib.delayed`, and it yields their results in order.

    joblib keeps its workers from call to call, each in the folder in which it began. It starts new ones
    where the initializer's arguments have changed.
    """
    here = {"initializer": _prepare, "initargs": (Path.cwd(), os.getpid())}
    return joblib.Parallel(count, backend="loky", return_as="generator", max_nbytes=None, **here)


def end_with(parent: int) -> None:
    """End this worker once the process `parent` is gone. After `kill -9`, nobody is left to stop it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _prepare(folder: Path, parent: int) -> None:
    end_with(parent)
    os.chdir(folder)
