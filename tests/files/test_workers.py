import subprocess
import sys
from pathlib import Path

import joblib

from alongside.files.workers import in_processes


def test_workers_follow_a_change_of_folder(tmp_path, monkeypatch):
    for folder in (tmp_path, tmp_path.parent):
        monkeypatch.chdir(folder)
        assert list(in_processes(2)([joblib.delayed(Path.cwd)()])) == [folder]


KILLED = """
import os, signal, time
import joblib
from alongside.files.workers import in_processes

for _ in in_processes(2)(joblib.delayed(time.sleep)(seconds) for seconds in (0, 40)):
    os.kill(os.getpid(), signal.SIGKILL)
"""


def test_workers_end_with_a_killed_parent():
    # The pipes stay open for as long as any worker lives, so one that lives on would time this out.
    assert subprocess.run([sys.executable, "-c", KILLED], capture_output=True, timeout=30).returncode == -9
