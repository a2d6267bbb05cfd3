import json

import polars as pl
import pytest
from scipy import stats
from sweeping import write_sweep

pytestmark = pytest.mark.usefixtures("in_process")

GRID = """
    seeds = 3
    scenarios = ["hall.toml", {name = "crossing", people = 0}]
    predictors = ["none", "cv"]
    settings.samples = 64
"""


def test_sweep_and_report_give_the_same_cells(alongside, tmp_path):
    write_sweep(tmp_path, GRID)
    status, output, _ = alongside("sweep grid.toml --json")
    found = json.loads(output)
    assert (status, len(found["cells"]), found["failures"]) == (0, 4, [])
    assert json.loads(alongside("report runs/grid --json")[1]) == found

    cell, rows = (
        found["cells"][1],
        pl.read_csv(found["results"]).filter(scenario="hall.toml", controller="cv"),
    )
    interval = stats.ttest_1samp(rows["min_distance"], 0).confidence_interval()
    assert (cell["min_distance"]["low"], cell["min_distance"]["high"]) == pytest.approx(interval)
    assert "1.000 [0.439, 1.000]" in alongside("report runs/grid")[1]  # Wilson's, for 3 of 3


def test_a_scenario_of_a_sweep_is_reported_as_a_run(alongside, tmp_path):
    write_sweep(tmp_path, GRID)
    alongside("sweep grid.toml --out out")
    assert "--scenario: 'hall.toml', 'crossing, people=0'" in alongside("report out --out a.svg")[2]
    assert "--out" in alongside("report out --scenario hall.toml")[2]
    assert alongside("report out --scenario hall.toml --case 2 --out a.svg")[0] == 0
    output = alongside("report out --scenario hall.toml --out a.html --json")[1]
    assert list(json.loads(output)["controllers"]) == ["none", "cv"]
    assert 'id="replay"' in (tmp_path / "a.html").read_text()
    assert "exists" in alongside("report out --out a.html")[2]


def test_failed_episodes_leave_the_rest_and_a_status(alongside, tmp_path):
    write_sweep(tmp_path, 'seeds = 2\nscenarios = "hall.toml"\ncontrollers = "obedient:Ahead"')
    (tmp_path / "raise-0").touch()
    status, output, messages = alongside("sweep grid.toml")
    assert status == 2
    assert "1 of 2, 1 failed" in output
    assert "obedient:Ahead, seed 0: ValueError" in messages
    (tmp_path / "raise-0").unlink()
    assert alongside("sweep grid.toml")[0] == 0
    assert "<h2>Errors" not in (tmp_path / "runs/grid/report.html").read_text()
