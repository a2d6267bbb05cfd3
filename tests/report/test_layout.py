"""Every kind of page, on a phone and on A4 paper, with long names and wide tables."""

import base64
import re
import shutil
import unicodedata
from pathlib import Path
from unittest import mock

import numpy as np
import pypdfium2
import pytest
from dataset_scenes import scene_of, seconds, track
from scripted import WALKER, Straight, recording, standing
from studying import WITH_ROSAS, WITH_TRIALS, ratings, write_study, write_trials
from sweeping import InProcess, write_sweep
from typer.testing import CliRunner

from alongside.cli import app
from alongside.intent import write_example
from alongside.predict.scoring import score_predictors
from alongside.report import write_dataset_report, write_report, write_sweep_report, write_tuning_report
from alongside.report.force_fields import write_force_fields
from alongside.report.learning_page import write_learning_page
from alongside.simulate import replay, run_experiment
from alongside.simulate.sweeps import run_sweep
from alongside.simulate.tuning import read_tuning

PHONE, PAPER = 375, 688  # px; the second is A4 within its margins
NAMES = [f"PR2_Lab_with_the_long_corridor_and_a_queue, take {number}" for number in range(8)]
KINDS = ["run", "sweep", "tuning", "datasets", "learning", "forces", "study", "sheet", "intent", "stats"]
FAULTS = Path(__file__).with_name("faults.js").read_text()
# The texts that must be on paper, and those at the top and the bottom of each chart.
PRINTED = """() => {
  const texts = (root, selector) => [...root.querySelectorAll(selector)].map((node) => node.textContent);
  const ends = [...document.querySelectorAll(".chart")].map((chart) => texts(chart, ".gtitle, .xtitle"));
  return [texts(document, "td, summary, .note:not(nav)"), ends];
}"""


def write_pages(folder):
    def alongside(line):
        assert CliRunner().invoke(app, line.split(), catch_exceptions=False).exit_code == 0

    people = recording(w=WALKER, aside=standing(4, 2), late=standing(6.02, 0, since=10))
    controllers = {name: Straight(speed) for name, speed in zip(NAMES, (1, 0.9, 0.5, 0.3), strict=False)}
    run = run_experiment(replay({"PR2_Lab": people}), controllers, folder / "run", workers=1)

    grid = 'seeds = 2\nscenarios = ["hall.toml", "doorway"]\ncontrollers = ["dwa", "social-force"]'
    with mock.patch("alongside.simulate.sweeps.running.LocalWorkers", InProcess):
        sweep = run_sweep(write_sweep(folder / "sweep", grid))

    time, rng = seconds(4), np.random.default_rng(0)
    walkers = [track(f"{n}", time, rng.uniform(0.5, 1.5) * time - 2, n - 1.5) for n in range(3)]
    datasets = {name: scene_of(*walkers, site=name) for name in NAMES}
    walk = scene_of(track("a", seconds(70), seconds(70), 0))
    learnt = score_predictors({"walk": walk}, "stride", online=True)

    (folder / "study").mkdir()
    design = {"conditions": [f"a_condition_called_{n}" for n in range(5)], "sessions": 3}
    write_trials(folder / "study", **design)
    study = write_study(
        folder / "study", ratings(folder / "study", **design), WITH_ROSAS + WITH_TRIALS, **design
    )
    write_example(kitchen := folder / "kitchen", recordings=2, episodes=3)
    alongside(f"study analyze {study}")
    alongside(f"study plan {study}")
    alongside(f"intent run {kitchen} --task handover --model random --split all --out {folder}/answers")
    alongside(f"intent score --answers {folder}/answers --report {folder}/intent.html")
    alongside(f"intent stats {kitchen} --report {folder}/stats.html")
    tuning = read_tuning(Path(__file__).parents[1] / "simulate/tuning_version1")
    return {
        "run": write_report(run),
        "sweep": write_sweep_report(sweep),
        "tuning": write_tuning_report(tuning, folder / "tuning.html"),
        "datasets": write_dataset_report(datasets, folder / "datasets.html"),
        "learning": write_learning_page(learnt, folder / "learning.html"),
        "forces": write_force_fields({NAMES[0]: "srfm"}, folder / "forces.html"),
        "study": folder / "study/analysis/report.html",
        "sheet": folder / "study/plan/run-sheet.html",
        "intent": folder / "intent.html",
        "stats": folder / "stats.html",
    }


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    return write_pages(tmp_path_factory.mktemp("pages"))


@pytest.fixture(scope="module")
def phone(browser):
    context = browser.new_context(viewport={"width": PHONE, "height": 700}, has_touch=True, offline=True)
    yield context
    context.close()


def check_printed(pdf, cells, charts):
    """Every cell and note is there, and each chart's title is on the same sheet as its axis."""
    with pypdfium2.PdfDocument(pdf) as document:
        sheets = [squeezed(sheet.get_textpage().get_text_bounded()) for sheet in document]
    assert [cell for cell in cells if squeezed(cell)[-20:] not in "".join(sheets)] == []
    for ends in charts:
        assert any(all(squeezed(end) in sheet for end in ends) for sheet in sheets), ends


def squeezed(text):
    return re.sub(r"\W", "", unicodedata.normalize("NFKC", text))


@pytest.mark.parametrize("kind", KINDS)
def test_on_a_phone_and_on_paper(pages, phone, kind):
    page, errors = phone.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(pages[kind].as_uri())
    assert page.evaluate(FAULTS) == []
    page.emulate_media(media="print")
    page.wait_for_selector("body.printing")
    page.set_viewport_size({"width": PAPER, "height": 1000})
    assert (page.evaluate(FAULTS), errors) == ([], [])
    page.close()


def test_a_print_has_everything_and_leaves_the_page_as_it_was(pages, phone):
    page = phone.new_page()
    page.goto(pages["study"].as_uri())
    folded = page.locator("details:not([open])").count()
    check_printed(page.pdf(format="A4"), *page.evaluate(PRINTED))
    assert page.locator("details:not([open])").count() == folded > 0
    page.close()


def test_four_panels_stand_two_by_two_or_in_one_row(pages, phone):
    page = phone.new_page()
    page.goto(pages["run"].as_uri())
    page.wait_for_selector("canvas")
    rows = "new Set([...document.querySelectorAll('canvas')].map(canvas => canvas.offsetTop)).size"
    assert page.evaluate(rows) == 2
    page.set_viewport_size({"width": 1100, "height": 700})
    page.wait_for_function(f"{rows} === 1")
    page.close()


def test_a_swipe_over_a_plot_scrolls_the_page(pages, phone):
    page = phone.new_page()
    page.goto(pages["tuning"].as_uri())
    chart = page.locator(".chart").first
    chart.scroll_into_view_if_needed()
    state, box = (
        "chart => [scrollY, chart.layout.xaxis.range, chart.layout.yaxis.range]",
        chart.bounding_box(),
    )
    top, *ranges = chart.evaluate(state)
    touch = phone.new_cdp_session(page)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 5, "touchEnd"]):
        points = [{"x": 200 + 5 * step, "y": box["y"] + 300 - 25 * step}] * (kind != "touchEnd")
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    page.wait_for_function(f"scrollY > {top + 50}")
    assert chart.evaluate(state)[1:] == ranges


@pytest.fixture(scope="module")
def firefox():
    webdriver = pytest.importorskip("selenium.webdriver")
    if not (geckodriver := shutil.which("geckodriver")):
        pytest.skip("needs Firefox and geckodriver")
    options = webdriver.FirefoxOptions()
    options.add_argument("--headless")
    options.enable_bidi = True
    with webdriver.Firefox(options, webdriver.FirefoxService(geckodriver)) as driver:
        viewport = {"width": PHONE, "height": 700}
        driver.browsing_context.set_viewport(context=driver.current_window_handle, viewport=viewport)
        yield driver


@pytest.mark.parametrize("kind", KINDS)
def test_in_firefox(firefox, pages, kind):
    from selenium.webdriver.common.print_page_options import PrintOptions

    firefox.get(pages[kind].as_uri())
    assert firefox.execute_script(f"return [innerWidth, ({FAULTS})()]") == [PHONE, []]
    paper = PrintOptions()
    paper.page_width, paper.page_height, paper.shrink_to_fit = 21.0, 29.7, False
    check_printed(
        base64.b64decode(firefox.print_page(paper)), *firefox.execute_script(f"return ({PRINTED})()")
    )
