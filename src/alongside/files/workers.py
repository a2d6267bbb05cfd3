"""Worker processes that take a relative path as this process does."""

import os
from pathlib import Path
from typing import Any

import joblib


def in_processes(count: int) -> Any:
    """Call it with jobs from `joblib.delayed`, and it yields their results in order.

    joblib keeps its workers from call to call, each in the folder in which it began. It starts new ones
    where the initializer's arguments have changed.
    """
    here = {"initializer": os.chdir, "initargs": (Path.cwd(),)}
    return joblib.Parallel(count, return_as="generator", max_nbytes=None, **here)
