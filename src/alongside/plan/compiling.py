"""Compiling the planner's kernels, or loading them from the disk cache, before the first step needs them."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from alongside.jit import CORES, is_cached
from alongside.plan.mppi import sampling
from alongside.plan.mppi.block import Array
from alongside.plan.mppi.cpu import CpuBatch
from alongside.plan.mppi.layout import PERSON_STEP, PROBLEM, KernelInputs
from alongside.plan.mppi.rollout import roll_out
from alongside.plan.settings import Settings
from alongside.world.motion import DRIVES
from alongside.world.robot import Robot
from alongside.world.workspace import Workspace

_done = set[tuple[bool, bool, str]]()


@contextmanager
def compile_once(new_planner: Callable[..., Any], drive: str, reactive: bool, device: str) -> Iterator[None]:
    """Compile after the body, which may compile a predictor, by steps that run none of the user's code.

    The rollout kernel takes as long as all the others together, so a second process compiles it meanwhile.
    """
    if (key := (DRIVES[drive].turns_on_the_spot, reactive, device)) in _done:
        yield
        return
    _done.add(key)
    helper = None
    try:
        if CORES > 1 and sys.executable and is_cached(roll_out) is False:
            with suppress(OSError):  # this process then compiles it
                helper = _start_helper()
        yield
        robot = Robot(drive, 0.3, 1.0, min_turn_radius=None if key[0] else 0.5)
        settings, workspace = Settings(samples=8, reactive=reactive), Workspace.box(-2, -2, 2, 2)
        planner = new_planner(robot, "cv", workspace=workspace, preset=settings, device=device)
        _take_steps(planner, helper.wait if helper else int)
    except BaseException:
        _done.discard(key)
        raise
    finally:
        if helper:
            helper.kill()
            helper.wait()


def _start_helper() -> subprocess.Popen[bytes]:
    program = f"from {__name__} import compile_rollouts; compile_rollouts()"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    quiet = subprocess.DEVNULL
    return subprocess.Popen(
        [sys.executable, "-P", "-c", program], env=environment, stdin=quiet, stdout=quiet, stderr=quiet
    )


def _take_steps(planner: Any, wait_for_rollouts: Callable[[], object]) -> None:
    """With a speed limit of 0, a step does everything but roll out."""
    given = (0.0, 0.0, 0.0), (1.2, 0.0), {0: (0.0, 1.5)}
    planner.step(0.0, *given, obstacles=[(0.7, 0.0)], speed_limit=0)
    planner.reset()
    planner.step(0.0, *given, obstacles=[(0.7, 0.6)], path=[(0, 0), (1.2, 0)], speed_limit=0)
    wait_for_rollouts()
    planner.step(0.1, *given)


def compile_rollouts() -> None:
    """The optimizer's own kernels, on a problem of no steps."""
    from alongside.plan.costs.detour import WALK
    from alongside.plan.global_path.guidance import STRAIGHT
    from alongside.plan.obstacles.edges import EDGE
    from alongside.plan.obstacles.live_points import NO_GRID

    lists: tuple[Array, ...] = (
        np.empty(0, PERSON_STEP),
        np.empty((0, 0), np.int32),
        np.empty((0, 0), WALK),
        np.empty(0, EDGE),
    )
    problem, plan = np.zeros(1, PROBLEM), np.zeros((1, 2), np.float32)
    inputs = KernelInputs(
        problem, plan, *lists, NO_GRID.nearest, NO_GRID.probes, STRAIGHT.cost_to_go, STRAIGHT.segments
    )
    CpuBatch(*sampling.as_given(np.zeros((1, 1, 2))), 1, True).roll_out(inputs, 0, 1.0)
