from pathlib import Path

import joblib

from alongside.files.workers import in_processes


def test_workers_follow_a_change_of_folder(tmp_path, monkeypatch):
    for folder in (tmp_path, tmp_path.parent):
        monkeypatch.chdir(folder)
        assert list(in_processes(2)([joblib.delayed(Path.cwd)()])) == [folder]
