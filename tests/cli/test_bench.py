import json

import pytest

from alongside.bench import cases, time_case, timing
from alongside.predict.baselines import ConstantVelocity


@pytest.fixture(autouse=True)
def one_scene(monkeypatch):
    monkeypatch.setattr(timing, "MOST_SCENES", 1)


def test_it_times_each_part_at_the_sizes_asked_for(alongside):
    status, output, _ = alongside("bench --predictor cv --people 3 --people 5 --people 3 --samples 64 --json")
    found = [(row["part"], row["name"], row["people"]) for row in json.loads(output)["timings"]]
    names = [("planner", "cv"), ("predictor", "cv"), *(("simulator", m) for m in ("sfm", "srfm", "neurosfm"))]
    assert (status, found) == (0, [(*name, people) for name in names for people in (3, 5)])
    assert "5 people" in alongside("bench --predictor cv --people 5")[1]


def test_the_clock_runs_around_the_call_alone(monkeypatch):
    """On a clock that only `predict` moves, by 2 ms."""
    now, predict = [0.0], ConstantVelocity.predict

    def slow(self, history):
        now[0] += 0.002
        return predict(self, history)

    monkeypatch.setattr(ConstantVelocity, "predict", slow)
    monkeypatch.setattr("alongside.bench.planning.perf_counter", lambda: now[0])
    assert time_case(cases(["cv"], [2])[0]) == pytest.approx((40, 2, 2, 2))


@pytest.mark.parametrize("options", ["--people 0", "--predictor nobody", "--samples 0", "--device tpu"])
def test_a_wrong_option_is_refused(alongside, options):
    status, output, message = alongside(f"bench {options}")
    assert (status, output) == (2, "")
    assert options.split()[1] in message
