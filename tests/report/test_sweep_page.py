"""A sweep's report in real Chromium."""

import pytest
from playwright.sync_api import expect
from sweeping import write_sweep

from alongside.report import write_sweep_report
from alongside.simulate.sweeps import FailedEpisodesError, run_sweep

GRID = """
    seeds = 1
    scenarios = [{name = "hall.toml", label = "<i>hall</i>"}, {name = "crossing", people = 0, seeds = [1, 2]}]
    predictors = "none"
    controllers = "obedient:Ahead"
    settings.samples = [32, 64]
"""


def test_every_cell_is_tabled_and_plotted_and_failures_are_shown(open_page, tmp_path, in_process):
    file = write_sweep(tmp_path, GRID)
    (tmp_path / "raise-0").touch()
    with pytest.raises(FailedEpisodesError) as raised:
        run_sweep(file)
    page = open_page(write_sweep_report(raised.value.sweep))
    expect(page.locator("#shortfall")).to_have_text("Of 9 episodes, the figures leave out 1 failed.")
    expect(page.locator("#scenario-1")).to_have_text("<i>hall</i>")
    expect(page.locator("#overview tr", has_text="Ahead").locator("td")).to_have_text(
        ["–", "0.000 [0.000, 0.658]"]
    )
    expect(page.locator("#failures summary")).to_contain_text("seed 0: ValueError: <b>asked to</b>")
    chart = page.locator(".charts").last.locator(".chart").first
    expect(chart.locator(".ytick")).to_have_text(["none, samples=32", "none, samples=64", "obedient:Ahead"])
    assert chart.evaluate("chart => chart.data[0].x") == [1, 1, 0]
    expect(page.locator("#cells-2 thead")).to_contain_text("Time-out ↓")
    expect(page.locator("#failed-2 td")).to_have_text(["Time-out: obedient:Ahead"] * 2)
    page.locator("#failed-2 a").last.click()
    assert page.locator("#replay .case").input_value().startswith("crossing, people=0: 2 ")
    expect(page.locator("figcaption strong")).to_have_count(3)
