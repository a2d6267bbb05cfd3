import os
import shutil
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from sweeping import InProcess

from alongside.cli import main
from alongside.simulate import WithPlanner, crossing, run_experiment

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which are not part of the project."""
    folder = Path(os.environ.get("ALONGSIDE_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("needs public data sets: set ALONGSIDE_TEST_DATA")
    return folder


@pytest.fixture(scope="session")
def small_run(tmp_path_factory):
    contenders = {name: WithPlanner(name) for name in ("none", "cv")}
    folder = tmp_path_factory.mktemp("runs") / "small"
    return run_experiment(crossing(episodes=4, seed=0), contenders, folder, workers=1)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()


@pytest.fixture
def own_modules(monkeypatch):
    """Forgets the module that a test's sweep imports, and where it lay."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("obedient", None)


@pytest.fixture
def in_process(monkeypatch, own_modules):
    monkeypatch.setattr("alongside.simulate.sweeps.running.LocalWorkers", InProcess)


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
