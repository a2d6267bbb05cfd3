import importlib
import io
import os
import subprocess
import sys
import threading
from pathlib import Path

import numba
import numpy as np
import polars as pl
import pytest
from threadpoolctl import ThreadpoolController

from alongside import History, Scene, jit, load_predictor
from alongside.analysis.curation import curate
from alongside.analysis.responses import label_responses
from alongside.jit import notice, threads
from alongside.jit.fingerprint import fingerprint

SOURCES = {
    "__init__": "",
    "constants": """
from typing import NamedTuple
import numpy as np
GAIN, NESTED, TABLE = np.float32(2), (1, (2, 3)), np.array([1.0, 2.0])
RECORD = np.dtype([("outer", [("first", "f4"), ("second", "f4")])])
class Pair(NamedTuple):
    left: float
    right: float = 0.0
""",
    "pieces": '''
from math import sin as wave
import edited.constants
from alongside.jit import inline
def _adding(offset):
    @inline
    def add(value):
        return value + offset
    return add
shifted = _adding(1)
@inline
def scaled(value, by=3):
    """A docstring."""
    return edited.constants.GAIN * shifted(value) * by  # a comment
@inline
def minus(a, b):
    return wave(a - b)
''',
    "kernels": """
import numpy as np
from alongside.jit import kernel
from edited import pieces
from edited.constants import NESTED, RECORD, TABLE, Pair
@kernel
def small(value):
    return pieces.scaled(value)
@kernel
def large(value):
    return pieces.scaled(NESTED[1][0]), TABLE[1], np.empty(1, RECORD), Pair(value), pieces.minus(a=1, b=2)
""",
}


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Import a small package of kernels anew, after replacing some of its text."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "user"))
    (tmp_path / "edited").mkdir()

    def load(old="", new=""):
        assert any(old in text for text in SOURCES.values())
        for name, text in SOURCES.items():
            (tmp_path / f"edited/{name}.py").write_text(text.replace(old, new))
            sys.modules.pop(f"edited.{name}".removesuffix(".__init__"), None)
        importlib.invalidate_caches()
        return importlib.import_module("edited.kernels")

    return load


def run(kernels):
    """The result, and whether it had to be compiled."""
    return kernels.small(1.0), bool(kernels.small.stats.cache_misses)


def refuse(*_, **__):
    raise OSError("No space left on device")


def test_threads_change_no_result(monkeypatch):
    rng, time = np.random.default_rng(0), np.arange(60) / 10
    bend, speed = rng.uniform(0, 1.5, (2, 40, 1)) * [[[1]], [[2.5]]]
    x = speed * (time - 3)
    people = {
        "agent": np.arange(40).repeat(60).astype(str),
        "x": x.ravel(),
        "y": (bend * np.exp(-(x**2) / 4)).ravel(),
    }
    robot = pl.DataFrame({"time": time, "agent": "r", "kind": "robot", "x": 0.0, "y": 0.0})
    scene = Scene(pl.concat([pl.DataFrame({"time": np.tile(time, 40), **people}), robot], how="diagonal"))

    def process():
        curated = curate(scene)
        causal, site = (label_responses(curated.scene, method=method) for method in ("causal", "site"))
        return curated.removed, causal.tracks, causal.agents, site.tracks, site.agents

    alone = process()
    assert len(alone[0])
    assert alone[2]["response"].drop_nulls().n_unique() > 1
    monkeypatch.setattr(threads, "ITEMS_PER_THREAD", 1)
    monkeypatch.setattr(threads, "CORES", 12)
    assert all(first.equals(second) for first, second in zip(alone, process(), strict=True))


def test_only_an_edit_to_code_costs_a_compilation(load):
    assert run(load()) == (12, True)
    assert run(load("A docstring.", "Another one,\nof two lines.")) == (12, False)
    assert run(load("# a comment", "# another\n\n")) == (12, False)
    assert run(load("value + offset", "value - offset")) == (0, True)
    assert run(load("float32(2)", "float32(5)")) == (30, True)


@pytest.mark.parametrize(
    "edit",
    [
        ("np.float32(2)", "np.float64(2)"),
        ("(2, 3)", "(4, 3)"),
        ("[1.0, 2.0]", "[1.0, 2.000000000001]"),
        ('("first", "f4"), ("second", "f4")', '("second", "f4"), ("first", "f4")'),
        ("left: float", "other: float"),
        ("float = 0.0", "float = 1.0"),
        ("_adding(1)", "_adding(2)"),
        ("by=3", "by=4"),
        ("sin as", "cos as"),
        ("import inline", "import routine as inline"),
        ("(a, b):\n    return wave(a - b)", "(b, a):\n    return wave(b - a)"),
    ],
)
def test_whatever_a_kernel_can_reach_is_in_its_key(load, edit):
    assert fingerprint(load().large) == fingerprint(load().large) != fingerprint(load(*edit).large)


def test_the_fields_of_an_argument_are_in_its_key(load):
    before, after = (numba.typeof(load("left:", name).Pair(1.0)) for name in ("left:", "other:"))
    assert fingerprint((before,)) != fingerprint((after,))


def test_kernels_that_are_compiled_at_once_are_all_kept(load):
    first, second = load(), load()
    assert (first.small(1), second.small(0.5)) == (12, 9)
    third = load()
    assert (third.small(1), third.small(0.5), third.small.stats.cache_misses) == (12, 9, {})


def test_a_cache_that_cannot_be_written_is_still_read(load, monkeypatch):
    run(load())
    monkeypatch.setattr("tempfile.TemporaryFile", refuse)
    assert run(load()) == (12, False)
    edited = load("by=3", "by=4")
    assert jit.is_cached(edited.small) is None
    assert run(edited) == (16, True)


def test_a_full_disk_or_a_damaged_file_only_costs_a_compilation(load, monkeypatch, tmp_path):
    with monkeypatch.context() as full:
        full.setattr(Path, "write_bytes", lambda path, _: refuse(path.touch()))
        assert run(load()) == (12, True)
    assert not list(tmp_path.glob("edited/__pycache__/*"))
    run(load())
    (stored,) = tmp_path.glob("edited/__pycache__/*")
    for size in (stored.stat().st_size // 2, 0):
        os.truncate(stored, size)
        assert run(load()) == (12, True)
    assert run(load()) == (12, False)


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_terminal_is_told_once_of_compiling_and_never_of_loading(load, monkeypatch, is_terminal):
    monkeypatch.setattr(sys, "stderr", screen := io.StringIO())
    monkeypatch.setattr("multiprocessing.parent_process", lambda: None)
    screen.isatty = lambda: is_terminal
    for _ in range(2):  # the second time, both are in the cache
        notice.announce_compiling.cache_clear()
        kernels = load()
        kernels.small(1), kernels.small(1.0)
    assert screen.getvalue().count("is compiling") == is_terminal


def test_importing_and_compiling_leave_the_collector_and_numba_as_they_were(tmp_path):
    program = """
import gc
from numba.core import event
def state():
    listeners = {kind: list(some) for kind, some in event._registered.items() if some}
    return gc.isenabled(), gc.get_threshold(), gc.get_freeze_count(), list(gc.callbacks), listeners
before = state()
from alongside import Planner, jit
assert state() == before
gc.disable = gc.freeze = gc.set_threshold = None  # nor for a moment
assert jit.kernel(lambda: 1)() == 1 and state() == before
"""
    subprocess.run([sys.executable, "-c", program], check=True, cwd=tmp_path)


@pytest.fixture
def blas_threads():
    blas = ThreadpoolController().select(user_api="blas")
    threads._blas.cache_clear()  # it knows only the libraries that were loaded when it was made
    with blas.limit(limits=2):
        yield lambda: {pool["num_threads"] for pool in blas.info()}


def test_a_network_runs_on_one_blas_thread_and_gives_the_others_back(monkeypatch, blas_threads):
    stride, during = load_predictor("stride"), []
    run = stride.run_network
    monkeypatch.setattr(stride, "run_network", lambda views: during.append(blas_threads()) or run(views))
    stride.predict(History(np.zeros((3, 8, 2))))
    assert (during, blas_threads()) == ([{1}], {2})


def test_two_threads_whose_limits_overlap_leave_blas_as_it_was(blas_threads):
    entered, may_leave = threading.Event(), threading.Event()

    def stay_longer():
        with jit.one_blas_thread():
            entered.set()
            may_leave.wait(10)

    other = threading.Thread(target=stay_longer)
    with jit.one_blas_thread():
        other.start()
        entered.wait(10)
        meanwhile = blas_threads()
    may_leave.set()
    other.join()
    assert (meanwhile, blas_threads()) == ({1}, {2})
