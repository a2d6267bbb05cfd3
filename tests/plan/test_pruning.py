"""A term of the user's switches pruning off, so a planner with one that costs nothing is the reference."""

import numpy as np
import pytest
from driving import sample_costs

from alongside import Planner, Robot, Workspace
from alongside.plan import Settings
from alongside.plan.mppi.pruning import PRUNED

BRISK = Robot("differential", 0.3, 1.0)
CASES = {
    "crowded": (BRISK, 25, {}),
    "slow and hemmed in": (Robot("differential", 0.3, 0.3, 1.0), 40, {}),
    "sluggish holonomic": (Robot("holonomic", 0.3, 1.2, max_acceleration=0.6), 10, {}),
    "bi3": (BRISK, 6, {"preset": "bi3"}),
    "reactive": (BRISK, 6, {"predictor": "srfm", "preset": Settings(reactive=True)}),
    "in shares": (BRISK, 6, {"samples": 8200}),
}


@pytest.mark.parametrize(("robot", "people", "options"), CASES.values(), ids=CASES)
def test_giving_up_blocks_changes_no_plan(robot, people, options):
    options = {"predictor": "cv", "workspace": Workspace.box(-3, -3, 3, 3)} | options
    pruned = Planner(robot, **options)
    whole = Planner(robot, costs=[lambda rollouts: np.zeros(len(rollouts.positions))], **options)
    rng, given_up = np.random.default_rng(people), 0
    for _ in range(3):
        starts, velocities = rng.uniform(-3, 3, (people, 2)), rng.normal(0, 0.6, (people, 2))
        pose, goal = (0.0, 0.0, 0.0), rng.uniform(-2, 2, 2)
        pruned.reset(), whole.reset()
        for time in np.arange(0, 2, 0.2):
            seen = dict(enumerate(starts + time * velocities))
            plan, expected = (one.step(time, pose, goal, seen) for one in (pruned, whole))
            assert (plan.command, plan.status, plan.reason) == (
                expected.command,
                expected.status,
                expected.reason,
            )
            np.testing.assert_array_equal(plan.path, expected.path)
            given_up += np.count_nonzero(sample_costs(pruned)["goal"] == PRUNED)
            assert (sample_costs(whole)["goal"] < PRUNED).all()
            pose = robot.move(pose, plan.command, 0.2)
    assert given_up
