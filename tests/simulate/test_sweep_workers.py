"""Sweeps on real processes and on a real Dask scheduler, all on loopback, with some of them killed."""

import json
import os
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack, contextmanager

import psutil
import pytest
from sweeping import InProcess, begun, repeatable, write_sweep

from alongside import AlongsideError
from alongside.forces import ForceModel
from alongside.runs import read_sweep
from alongside.simulate.sweeps import FailedEpisodesError, run_sweep
from alongside.simulate.sweeps.grid import load_grid
from alongside.simulate.sweeps.worker import WorkerPayload

pytestmark = pytest.mark.usefixtures("own_modules")

GRID = """
    seeds = 6
    scenarios = {name = "hall.toml", model = "m.safetensors"}
    predictors = "m.safetensors"
    controllers = "obedient:Ahead"
    settings.samples = 64
"""
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def file(tmp_path):
    ForceModel.published("srfm").save(tmp_path / "m.safetensors")
    return write_sweep(tmp_path, GRID)


@pytest.fixture
def expected(file, tmp_path, monkeypatch, own_modules):
    with monkeypatch.context() as patch:
        patch.setattr("alongside.simulate.sweeps.running.LocalWorkers", InProcess)
        results = repeatable(run_sweep(file, tmp_path / "expected"))
    (tmp_path / "begun").unlink()
    return results


@contextmanager
def started(*arguments, **options):
    with subprocess.Popen(
        [sys.executable, "-m", *map(str, arguments)], start_new_session=True, **options
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def repeats(folder):
    return Counter(seed for seed, _ in begun(folder)) - Counter(range(6))


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_killed_worker_costs_only_its_episode(file, expected, tmp_path):
    (tmp_path / "die-once-3").touch()
    assert repeatable(run_sweep(file, workers=2)).equals(expected)
    assert repeats(tmp_path) == {3: 1}


def test_an_episode_that_always_kills_its_worker_fails_alone(file, tmp_path, monkeypatch):
    monkeypatch.setattr("alongside.simulate.sweeps.local.ATTEMPTS", 1)
    (tmp_path / "die-4").touch()
    with pytest.raises(FailedEpisodesError, match="Ahead, seed 4: Its worker died") as raised:
        run_sweep(file, workers=1)
    assert len(raised.value.sweep.results()) == 11


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_sweep_resumes(file, expected, tmp_path, monkeypatch, stop):
    (tmp_path / "wait-3").touch()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with started("alongside", "sweep", file, "--workers", 1, **pipes) as process:
        until(lambda: len(begun(tmp_path)) == 4 and len(read_sweep(tmp_path / "runs/grid").results()) == 7)
        with pytest.raises(AlongsideError, match="Another command is writing"):
            run_sweep(file)
        (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)  # as a terminal does Ctrl-C
        output, messages = process.communicate(timeout=60)
    assert (output, "Traceback" in messages) == ("", False)
    until(lambda: has_ended(begun(tmp_path)[0][1]))
    assert not (tmp_path / "runs/grid/results.csv").exists()

    (tmp_path / "wait-3").unlink()
    monkeypatch.setattr("alongside.simulate.sweeps.running.LocalWorkers", InProcess)
    assert repeatable(run_sweep(file)).equals(expected)
    assert repeats(tmp_path) == {3: 1}


@pytest.fixture
def cluster(tmp_path_factory):
    with dask_cluster(tmp_path_factory.mktemp("cluster"), workers=2) as address:
        yield address


@contextmanager
def dask_cluster(home, workers):
    """A scheduler's address. Its workers have a folder of their own, and nobody restarts them."""
    card, options = home / "scheduler.json", {"cwd": home, "stderr": subprocess.DEVNULL}
    with ExitStack() as stack:
        scheduler = ["distributed.cli.dask_scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", card]
        stack.enter_context(started(*scheduler, **options))
        until(lambda: card.exists() and card.read_text().endswith("}"))
        address = json.loads(card.read_text())["address"]
        for _ in range(workers):
            worker = ["distributed.cli.dask_worker", address, *LOOPBACK, "--nthreads", 1, "--no-nanny"]
            stack.enter_context(started(*worker, "--local-directory", home, **options))
        yield address


def test_a_cluster_gives_the_same_without_the_files_and_with_a_worker_killed(
    file, expected, tmp_path, cluster
):
    def remove_the_files(done, total):
        for name in ("hall.toml", "m.safetensors", "grid.toml"):
            (tmp_path / name).unlink(missing_ok=True)

    (tmp_path / "die-once-3").touch()
    sweep = run_sweep(file, cluster=cluster, on_progress=remove_the_files)
    assert repeatable(sweep).equals(expected)
    assert repeats(tmp_path)[3] == 1
    assert len({process for _, process in begun(tmp_path)} - {os.getpid()}) == 2

    # The worker that is left still runs the module that it imported.
    (tmp_path / "obedient.py").write_text((tmp_path / "obedient.py").read_text() + "# changed")
    del sys.modules["obedient"]
    file = write_sweep(tmp_path, 'scenarios = "hall.toml"\ncontrollers = "obedient:Ahead"')
    with pytest.raises(AlongsideError, match="A worker has another version of the module obedient"):
        run_sweep(file, tmp_path / "other", cluster=cluster)


def test_a_cluster_without_the_package_is_refused(file, tmp_path_factory):
    home = tmp_path_factory.mktemp("cluster")
    (home / "alongside.py").touch()  # hides the real one from the processes that start there
    with dask_cluster(home, workers=1) as address, pytest.raises(AlongsideError, match="ModuleNotFound"):
        run_sweep(file, cluster=address)


def test_a_worker_refuses_other_code_and_names_a_missing_module(file):
    payload = WorkerPayload.of(load_grid(file, print))
    with pytest.raises(AlongsideError, match="another version of alongside"):
        payload._replace(code="other").open()
    with pytest.raises(AlongsideError, match="cannot import absent"):
        payload._replace(modules={"absent": ""}).open()


def test_options_that_cannot_apply_to_a_cluster(file):
    with pytest.raises(AlongsideError, match="--workers does not apply"):
        run_sweep(file, workers=2, cluster="tcp://127.0.0.1:1")
    with pytest.raises(AlongsideError, match="scheduler's address"):
        run_sweep(file, cluster="")
