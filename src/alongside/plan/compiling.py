"""Compiling the planner's kernels, or loading them from the disk cache, before the first step needs them."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from alongside.jit import CORES, is_cached
from alongside.jit.notice import announce_compiling
from alongside.plan.mppi import sampling
from alongside.plan.mppi.cpu import CpuBatch
from alongside.plan.mppi.layout import State
from alongside.plan.mppi.optimizer import Optimizer, Situation
from alongside.plan.mppi.rollout import roll_out
from alongside.plan.obstacles.clearance import Clearance
from alongside.plan.obstacles.distance_field import NO_POINTS
from alongside.plan.obstacles.live_points import NO_GRID
from alongside.plan.people.forecasting import EXACT, NOBODY, Modes
from alongside.plan.people.track_filter import TrackFilter
from alongside.plan.settings import Settings
from alongside.processes import python_command
from alongside.world.motion import DRIVES
from alongside.world.robot import Robot
from alongside.world.workspace import NO_EDGES, Workspace

_TASK = (0.0, 0.0, 0.0), (1.2, 0.0), {0: (0.0, 1.5)}  # a pose, a goal and people
_done = set[tuple[bool, bool, str]]()


@contextmanager
def compile_once(new_planner: Callable[..., Any], drive: str, reactive: bool, device: str) -> Iterator[None]:
    """Compile after the body, which may compile a predictor, by steps that run none of the user's code.

    The predictor, the optimizer and the rest take about as long as each other. So with an empty cache and
    more than one core, two helper processes fill the cache with the latter two meanwhile.
    """
    if (key := (DRIVES[drive].turns_on_the_spot, reactive, device)) in _done:
        yield
        return
    _done.add(key)
    helpers = list[subprocess.Popen[bytes]]()
    try:
        if CORES > 1 and sys.executable and is_cached(roll_out) is False:
            announce_compiling()
            with suppress(OSError):  # this process then compiles everything
                helpers.extend(map(_start_helper, ("_compile_optimizer()", "_compile_the_rest(Planner)")))
        yield
        for helper in helpers:
            helper.wait()
        planner = _small_planner(new_planner, drive, reactive, device)
        _step_without_optimising(planner)
        planner.step(0.1, *_TASK)
    except BaseException:
        _done.discard(key)
        raise
    finally:
        for helper in helpers:
            helper.kill()
            helper.wait()


def _start_helper(call: str) -> subprocess.Popen[bytes]:
    """The process is our own, so it can save seconds by collecting no garbage, not even at its end."""
    imports = f"from alongside import Planner; import {__name__} as compiling"
    program = f"import gc, os; gc.disable(); {imports}; compiling.{call}; os._exit(0)"
    quiet = subprocess.DEVNULL
    return subprocess.Popen(python_command(program), stdin=quiet, stdout=quiet, stderr=quiet)


def _small_planner(new_planner: Callable[..., Any], drive: str, reactive: bool, device: str) -> Any:
    robot = Robot(drive, 0.3, 1.0, min_turn_radius=None if DRIVES[drive].turns_on_the_spot else 0.5)
    settings, workspace = Settings(samples=8, reactive=reactive), Workspace.box(-2, -2, 2, 2)
    return new_planner(robot, "cv", workspace=workspace, preset=settings, device=device)


def _step_without_optimising(planner: Any) -> None:
    """With a speed limit of 0, a step does everything else."""
    planner.step(0.0, *_TASK, obstacles=[(0.7, 0.0)], speed_limit=0)
    planner.reset()
    planner.step(0.0, *_TASK, obstacles=[(0.7, 0.6)], path=[(0, 0), (1.2, 0)], speed_limit=0)
    Clearance(NO_EDGES, NO_POINTS).beside(np.zeros(1, complex), np.ones(1, complex))
    TrackFilter().robot_history(0.0, (0.0, 0.0))  # which `cv` has no use for


def _compile_the_rest(new_planner: Callable[..., Any]) -> None:
    _done.add((True, False, "cpu"))  # or this helper's planner would start helpers of its own
    _step_without_optimising(_small_planner(new_planner, "differential", False, "cpu"))
    # The other helper comes to this kernel last, and then loads it. That evens out the work of the two.
    CpuBatch(*sampling.as_given(np.zeros((1, 1, 2))), 1, True).sum_up(1.0, False)


def _compile_optimizer() -> None:
    """One iteration on the open floor, which runs each of the optimizer's kernels."""
    robot = Robot("differential", 0.3, 1.0)
    optimizer = Optimizer(robot, 0.25, Settings(samples=8).for_robot(robot), {}, 0, 1, "cpu")
    state = State(*[0.0] * len(State._fields))._replace(goal_x=1.0, speed_limit=1.0, arrival=0.2)
    modes = Modes(NO_POINTS, NOBODY.positions, NOBODY.weights, EXACT)
    optimizer.improve(Situation(state, NOBODY, modes, None, NO_EDGES, None, NO_GRID))
