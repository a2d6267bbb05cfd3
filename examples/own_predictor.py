"""Compare a predictor and a cost term of your own with the built-in ones, in closed loop and offline."""

import numpy as np

from alongside import Forecast, load_scenario
from alongside.predict.scoring import score_predictors
from alongside.report import write_report
from alongside.simulate import WithPlanner, run_experiment


class SlowingDown:  # everyone keeps their heading, and loses 5% of their speed at each step
    def predict(self, history):
        now = history.positions[:, -1]
        stride = np.nan_to_num(now - history.positions[:, -2]) * 0.4 / history.step
        return Forecast([now[:, None] + np.cumsum(0.95 ** np.arange(12))[:, None] * stride[:, None]])


def keep_right(rollouts):  # of y = -0.5 m on the way towards +x, until 2 m before the goal
    x, y = rollouts.positions.T
    return 5 * ((y + 0.5).clip(min=0) * (x < rollouts.goal[0] - 2)).mean(axis=0)


if __name__ == "__main__":
    controllers = {"cv": WithPlanner("cv"), "mine": WithPlanner(SlowingDown(), costs=[keep_right])}
    run = run_experiment(load_scenario("frontal-approach", episodes=4), controllers, "runs/mine", force=True)
    print(write_report(run))
    scenes = {one.case: run.scene(one) for one in run.episodes if one.controller == "cv"}
    for name, score in score_predictors(scenes, [SlowingDown(), "stride"]).overall.items():
        print(f"{name}: ADE {score['ade'].value:.2f} m")
