import polars as pl
import pytest
from scripted import paper_run

from alongside.report import compare, score_episodes
from alongside.report.comparison import MEANS, table_rows


def test_scores_are_those_worked_out_on_paper(tmp_path):
    full, half = score_episodes(paper_run(tmp_path)).rows(named=True)
    expected = {"time_to_goal": 7.8, "time_ratio": 7.8 / 8.05, "path_length": 7.8, "min_distance": 2}
    assert {key: full[key] for key in expected} == pytest.approx(expected)
    assert (half["outcome"], half["time_to_goal"], half["time_ratio"]) == ("collision", None, None)
    assert (half["min_distance"], half["speed_mean"]) == pytest.approx((0.47, 0.5))


def test_times_count_successes_only_and_distances_count_all():
    scores = pl.DataFrame(
        {
            "controller": ["b", "b", "b", "a"],
            "outcome": ["success", "success", "collision", "timeout"],
            **dict.fromkeys(MEANS, (10.0, 11.0, 3.0, 5.0)),
        }
    )
    rows = dict(table_rows(compare(scores), headline=True))
    assert rows["Episodes"] == [("3", ""), ("1", "")]
    assert rows["Success"] == [("0.667", "[0.208, 0.939]"), ("0.000", "[0.000, 0.793]")]
    assert rows["Time to goal, s"] == [("10.50", "[4.15, 16.85]"), ("–", "")]  # t(1) = 12.706
    assert [value for value, _ in rows["Minimum distance, m"]] == ["8.00", "5.00"]


def test_intervals_stay_in_the_range_of_their_quantity():
    scores = pl.DataFrame({"controller": "a", "outcome": "success", **dict.fromkeys(MEANS, (0.2, 1.0))})
    estimates = compare(scores)["a"].estimates
    assert estimates["space_intrusion"] == pytest.approx((0.6, 0, 1))
    assert estimates["min_distance"] == pytest.approx((0.6, 0, 0.6 + 12.706 * 0.4), abs=1e-3)
