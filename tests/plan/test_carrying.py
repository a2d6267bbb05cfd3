"""Between calls of a costly predictor, the planner carries its forecast on."""

import numpy as np
import pytest

from alongside import Planner, Robot
from alongside.predict.baselines import ConstantVelocity


class Counted(ConstantVelocity):
    calls = 0

    def predict(self, history):
        self.calls += 1
        return super().predict(history)


def run(refresh, people, steps=50):
    predictor = Counted()
    predictor.refresh = refresh
    planner = Planner(Robot("differential", 0.3, 1.0), predictor, samples=8)
    plans = [planner.step(0.02 * step, (0, 0, 0), (5, 0), people(0.02 * step)) for step in range(steps)]
    return predictor.calls, np.array([plan.forecast.positions[0, -1, :-1] for plan in plans])


def test_a_steady_walker_is_predicted_seldom_and_as_well():
    (few, carried), (many, fresh) = (run(refresh, lambda t: {1: (3, t)}) for refresh in (0.2, 0))
    assert (few, many) == (6, 50)
    np.testing.assert_allclose(carried[5:], fresh[5:], atol=0.01)  # once they have a velocity


@pytest.mark.parametrize(
    "people",
    [lambda t: {1: (3, min(t, 0.52))}, lambda t: {1: (3, t)} | ({2: (1, 1)} if t > 0.53 else {})],
    ids=["someone stops", "someone appears"],
)
def test_news_is_not_waited_for(people):
    (_, carried), (_, fresh) = (run(refresh, people) for refresh in (0.4, 0))
    assert abs(carried - fresh)[:, 0].max() < 0.09
