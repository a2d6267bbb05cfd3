"""The CUDA kernel against the CPU's: on a GPU if there is one, and else in Numba's simulator."""

import dataclasses
import os
import subprocess
import sys

import numpy as np
import pytest
from numba import cuda

from alongside import AlongsideError, Planner, Robot, Workspace
from alongside.plan import PRESETS, Settings
from alongside.plan.mppi.pruning import PRUNED

SIMULATED = os.environ.get("NUMBA_ENABLE_CUDASIM") == "1"
with_device = pytest.mark.skipif(not cuda.is_available(), reason="runs in the simulator's process")
without_device = pytest.mark.skipif(cuda.is_available(), reason="there is a device")

DIFFERENTIAL = Robot("differential", 0.3, 1.0)
ROOM = Workspace.box(-1, -2, 6, 2, obstacles=[[(1.5, -0.5), (2, -0.5), (2, 0.5), (1.5, 0.5)]])
CASES = {
    "open floor": (DIFFERENTIAL, {}, {}),
    "holonomic": (Robot("holonomic", 0.3, 1.0, max_acceleration=1.0), {}, {}),
    "bi3": (DIFFERENTIAL, {"preset": PRESETS["bi3"], "workspace": ROOM}, {}),
    "reactive": (DIFFERENTIAL, {"predictor": "stride", "preset": Settings(reactive=True)}, {}),
    "building": (
        dataclasses.replace(DIFFERENTIAL, footprint=(0.7, 0.4), delay=0.1),
        {"workspace": ROOM},
        {"obstacles": [(1.0, y) for y in np.linspace(0.6, 1.5, 20)]},
    ),
    "given path": (DIFFERENTIAL, {"workspace": ROOM}, {"path": [(0, 0), (0.8, 1.2), (4, 1.2), (5, 0.3)]}),
    "ackermann": (Robot("ackermann", 0.3, 1.0, min_turn_radius=0.8, max_reverse_speed=0.5), {}, {}),
    "own term": (DIFFERENTIAL, {"costs": [lambda rollouts: rollouts.positions[:, -1, 1] ** 2]}, {}),
    "no escape": (DIFFERENTIAL, {"person_radius": 3.0}, {}),
}


@pytest.fixture(autouse=True)
def plain_arrays(monkeypatch):
    """The simulator runs a kernel as Python, on stand-ins for arrays, which compiled functions refuse."""
    if SIMULATED:
        from alongside.plan.mppi import cuda as kernels

        def bare(value):
            if isinstance(value, tuple):
                return tuple(map(bare, value))
            value = getattr(value, "_item", value)
            return getattr(value, "_ary", value)

        for module, name in ((kernels, "roll_out"), (kernels.update, "sum_up")):
            function = getattr(module, name)
            monkeypatch.setattr(module, name, lambda *values, call=function: call(*map(bare, values)))


@with_device
@pytest.mark.parametrize(("robot", "options", "inputs"), CASES.values(), ids=CASES)
def test_it_plans_as_the_cpu_does(robot, options, inputs):
    options = {"predictor": "cv", "preset": Settings(), "samples": 50 if SIMULATED else 20_000} | options
    on_cpu, on_gpu = (Planner(robot, device=device, **options) for device in ("cpu", "cuda"))
    for tick in range(4):  # the crowd grows, and so must the device's memory
        people = {n: (3 + 0.3 * n - 0.2 * tick, (-1) ** n * 0.4 * n) for n in range(tick * tick)}
        on_gpu._optimizer.plan[:] = on_cpu._optimizer.plan
        moment = (0.2 * tick, (0.1 * tick, 0, 0.1), (5, 0.3), people)
        ours, theirs = (one.step(*moment, velocity=(0.5, 0), **inputs) for one in (on_cpu, on_gpu))
        expected, found = (one._optimizer.samples.read("results")["total"] for one in (on_cpu, on_gpu))
        finished = expected < PRUNED  # the CPU gives up blocks that cannot matter
        assert np.isclose(found, expected, 2e-3, 2e-3)[finished].mean() > 0.95  # some graze a threshold
        assert sum(theirs.costs.values()) == pytest.approx(sum(ours.costs.values()), rel=0.01, abs=2e-3)
        assert theirs.command == pytest.approx(ours.command, abs=0.02)
        assert (theirs.status, theirs.reason) == (ours.status, ours.reason)


@without_device
def test_the_cases_pass_in_the_simulator():
    command = [sys.executable, "-m", "pytest", "-q", __file__, "-k", "as_the_cpu_does"]
    run = subprocess.run(
        command, env=os.environ | {"NUMBA_ENABLE_CUDASIM": "1"}, capture_output=True, text=True
    )
    assert f"{len(CASES)} passed" in run.stdout, run.stdout


@without_device
def test_asking_for_cuda_where_there_is_none_is_an_error():
    with pytest.raises(AlongsideError, match="no CUDA device"):
        Planner(DIFFERENTIAL, "cv", device="cuda")
