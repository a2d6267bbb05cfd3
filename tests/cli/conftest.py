import signal
import sys

import pytest

from alongside.cli import main


@pytest.fixture
def alongside(tmp_path, monkeypatch, capsys):
    """Runs a command line in an empty folder, and returns its exit status, output and messages."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def call(line):
        monkeypatch.setattr(sys, "argv", ["alongside", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return call
