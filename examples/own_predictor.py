"""Compare a predictor and a cost term of your own with the built-in ones, in closed loop."""

import numpy as np

from alongside import Forecast
from alongside.report import compare, score_episodes, write_report
from alongside.simulate import WithPlanner, crossing, run_experiment


class SlowingDown:
    """Everyone keeps their heading, and loses 5% of their speed at each step."""

    def predict(self, history):
        now = history.positions[:, -1]
        stride = np.nan_to_num(now - history.positions[:, -2]) * 0.4 / history.step
        strides = np.cumsum(0.95 ** np.arange(12))
        return Forecast([now[:, None] + strides[:, None] * stride[:, None]])


def keep_right(rollouts):
    return 0.3 * (0.5 - rollouts.positions[:, :, 0]).clip(min=0).mean(axis=1)


controllers = {"cv": WithPlanner("cv"), "mine": WithPlanner(SlowingDown(), costs=[keep_right])}
run = run_experiment(crossing(episodes=10, seed=0), controllers, "runs/mine", force=True)
for name, summary in compare(score_episodes(run)).items():
    print(name, summary.estimates["success"])
print(write_report(run))
