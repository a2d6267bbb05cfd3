r"""Controllers of your own, beside the planner. From this folder, the same is:

alongside run frontal-approach --predictor cv \
    --controller own_controller:Polite --controller own_controller:beeline
"""

import math

from alongside.report import compare, score_episodes
from alongside.simulate import PolicyController, WithController, WithPlanner, load_scenario, run_experiment


class Polite:
    """Heads for the goal, and stops while anyone is near and in front."""

    def step(self, time, pose, goal, people):
        x, y, yaw = pose

        def bearing(point):
            return math.remainder(math.atan2(point[1] - y, point[0] - x) - yaw, math.tau)

        in_the_way = any(math.dist((x, y), at) < 1.5 and abs(bearing(at)) < 1.5 for at in people.values())
        return 0.0 if in_the_way else math.cos(bearing(goal)), 2 * bearing(goal)  # m/s and rad/s


def policy(observation):
    """Stands in for a network that was trained in the Gymnasium environment."""
    bearing = math.atan2(observation[3], observation[2])  # of the next waypoint
    return math.cos(bearing), bearing


beeline = PolicyController(policy)

if __name__ == "__main__":
    controllers = {
        "cv": WithPlanner("cv"),
        "polite": WithController(Polite()),
        "beeline": WithController(beeline),
    }
    run = run_experiment(load_scenario("frontal-approach", episodes=5), controllers, "runs/own", force=True)
    for name, summary in compare(score_episodes(run)).items():
        print(name, summary.estimates["success"].value, summary.estimates["min_distance"].value)
