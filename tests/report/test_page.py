"""The report in real Chromium."""

import math

import pytest
from PIL import ImageColor
from playwright.sync_api import expect
from scripted import back_and_forth, paper_run

from alongside.report import replays, write_report
from alongside.simulate import WithPlanner, load_scenario, run_experiment
from alongside.web.colours import COLOURS

# The mean position of one colour's pixels, in metres from the left and above the middle, in `paper_run`.
FIND = """(canvas, colour) => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  let [x, y, count] = [0, 0, 0];
  for (let at = 0; at < data.length / 4; at++)
    if (data[4 * at + 3] > 100 && colour.every((part, index) => Math.abs(data[4 * at + index] - part) < 3))
      [x, y, count] = [x + (at % canvas.width), y + Math.floor(at / canvas.width), count + 1];
  return [x / count, canvas.height / 2 - y / count].map((pixels) => (pixels * 11.05) / canvas.width);
}"""


@pytest.fixture
def show(open_page, tmp_path):
    def show(run, width=1300, **options):
        page = open_page(write_report(run, tmp_path / "page.html", **options), width)
        page.wait_for_selector(".views canvas")
        return page

    return show


def test_the_table_and_the_plots(show, tmp_path):
    page = show(paper_run(tmp_path / "run"))
    expect(page.locator("#comparison tr", has_text="Time to goal").locator("td")).to_have_text(["7.80", "–"])
    expect(page.locator(".chart .gtitle")).to_have_count(4)
    bars = page.locator(".chart").first.evaluate("chart => chart.data.map(bars => [bars.name, bars.x])")
    assert bars[:2] == [["Success", [1, 0]], ["Drove into someone", [0, 1]]]
    expect(page.locator(".summary")).to_contain_text("full succeeded most often (1 of 1 episode)")
    expect(page.locator("#comparison tr", has_text="Collision ↓").locator("td b")).to_have_text("0.000")
    expect(page.locator("#equal tbody th")).to_contain_text(["Was struck ↓", "Hit a wall ↓", "Time-out ↓"])
    expect(page.locator("#comparison")).not_to_contain_text("Was struck")


def test_scrubbing_shows_the_robot_its_plan_people_and_predictions(show, tmp_path):
    page = show(paper_run(tmp_path / "run"))

    def where(panel, colour):
        x, y = (
            page.locator(".views canvas").nth(panel).evaluate(FIND, list(ImageColor.getrgb(COLOURS[colour])))
        )
        return pytest.approx((x - 1.5, y), abs=0.1)

    page.get_by_label("Time", exact=True).fill("3")
    assert where(0, "robot") == (3, 0)
    assert where(1, "robot") == (1.5, 0)
    assert where(0, "plan") == (4.15, 0)  # the part that the robot does not cover
    assert where(0, "person") == (4, 2)
    assert where(0, "prediction") == (4, 2.7)
    page.get_by_label("Time", exact=True).press("End")
    expect(page.locator("figcaption small")).to_have_text(
        ["success after 7.8 s", "drove into someone (late) after 11.1 s"]
    )
    assert where(1, "hit") == (5.6, 0)  # the robot, and the ring round the person
    assert where(1, "plan") == (6.7, 0)
    expect(page.locator(".scene-key")).to_contain_text("who was touched")


def test_the_closest_moment_the_traces_and_the_zoom(show, tmp_path):
    page = show(paper_run(tmp_path / "run"))
    page.get_by_text("Closest moment").click()
    expect(page.locator("#replay output")).to_have_text("11.1 s")
    expect(page.locator("#replay figure").nth(1).locator(".trace b")).to_have_text(["0.50 m/s", "-0.03 m"])
    page.get_by_label("Time", exact=True).fill("3")
    page.get_by_label("Zoom in").click()
    canvas = page.locator(".views canvas").first
    robot, person = (
        canvas.evaluate(FIND, list(ImageColor.getrgb(COLOURS[name]))) for name in ("robot", "prediction")
    )
    assert robot == pytest.approx((11.05 / 2, 0), abs=0.1)
    assert math.isnan(person[0])  # 2 m to the side is now out of view


def test_cost_terms_sensed_people_and_the_goals_heading(show, tmp_path):
    (tmp_path / "bay.toml").write_text(
        'time_limit = 1.03\ntick = 0.0625\nsensing.preset = "field"\n'
        "robot = { start = [0, 0], goal = [4, 0, 1.5708] }\npeople = [{ start = [2, 1.5], goal = [0, 1.5] }]"
    )
    scenario = load_scenario(tmp_path / "bay.toml", episodes=1)
    run = run_experiment(scenario, {"cv": WithPlanner("cv")}, tmp_path / "run", workers=1)
    page = show(run)
    page.get_by_label("Time", exact=True).press("End")
    expect(page.locator("figcaption small")).to_contain_text("time-out after")
    costs = run.cycles(run.episodes[0])["costs"][-1]
    term = max(costs, key=lambda name: abs(costs[name]))
    name, share = page.locator(".trace b").last.inner_text().split()
    assert (name, int(share[:-1])) == (
        term,
        pytest.approx(100 * costs[term] / sum(map(abs, costs.values())), abs=1),
    )
    goal, heading, person, sensed = (
        page.locator(".views canvas").evaluate(FIND, list(ImageColor.getrgb(COLOURS[name])))
        for name in ("goal", "heading", "person", "sensed")
    )
    assert (heading[0], heading[1] > goal[1] + 0.4) == (pytest.approx(goal[0], abs=0.1), True)
    assert 0 < math.dist(person, sensed) < 1


def test_playing_pausing_and_the_end(show, tmp_path):
    page = show(paper_run(tmp_path / "run"))
    button, clock = page.locator("#replay .play"), page.locator("#replay output")
    button.click()
    expect(clock).not_to_have_text("0.0 s")
    button.click()
    paused = clock.inner_text()
    page.wait_for_timeout(300)
    assert (button.inner_text(), clock.inner_text()) == ("Play", paused)
    page.get_by_label("Playback speed").select_option("8")
    page.get_by_label("Time", exact=True).fill("3")
    button.click()
    expect(clock).to_have_text("11.1 s")
    expect(button).to_have_text("Play")


def test_choosing_a_case_on_a_phone(show, small_run):
    page = show(small_run, width=375, cases=["3", "1"])
    page.locator("#replay input").fill("0.5")
    before = page.locator("canvas").first.evaluate("canvas => canvas.toDataURL()")
    page.locator("#replay .case").select_option(index=1)
    expect(page.locator("#replay output")).to_have_text("0.0 s")
    page.locator("#replay input").fill("0.5")
    assert page.locator("canvas").first.evaluate("canvas => canvas.toDataURL()") != before
    assert [label[0] for label in page.locator(".case option").all_inner_texts()] == ["3", "1"]
    assert page.url.endswith("#case=1")
    page.reload()
    assert page.locator("#replay .case").input_value().startswith("1")


def test_names_stay_text(show, tmp_path):
    names, scene = ("</script><i id=mine>a", '<a href="x">b</a> & {{ 1 }}'), "<i id=mine>'"
    page = show(paper_run(tmp_path / "run", names, scene))
    expect(page.locator("#comparison thead th[scope]")).to_have_text(names)
    expect(page.locator("figcaption strong")).to_have_text(names)
    expect(page.locator(".chart").nth(1).locator(".legendtext")).to_have_text(names)
    expect(page.locator(".case option")).to_contain_text(scene)
    expect(page.locator("#mine")).to_have_count(0)


def test_a_page_that_cannot_hold_every_case_says_so(small_run, tmp_path, monkeypatch):
    monkeypatch.setattr(replays, "REPLAY_BYTES", 1)
    assert "holds 1 of the 4 cases" in write_report(small_run, tmp_path / "a.html").read_text(
        encoding="utf-8"
    )


def test_a_sequence_shows_the_present_goal_and_each_contact(show, tmp_path):
    page = show(back_and_forth(tmp_path))

    def where(time, colour):
        page.get_by_label("Time", exact=True).fill(time)
        found = page.locator(".views canvas").first.evaluate(FIND, list(ImageColor.getrgb(COLOURS[colour])))
        return pytest.approx(found[0] * 7.05 / 11.05 - 1.5, abs=0.1)

    assert (where("2", "goal"), where("2", "hit")) == (4.05, 2)
    assert (where("4.5", "goal"), where("4.5", "robot")) == (0.05, 3.1)
    expect(page.locator("figcaption small")).to_have_text(["goal 2 of 2, moving", "goal 1 of 2, moving"])


def test_a_run_without_a_robot_shows_only_people(show, tmp_path):
    page = show(run_experiment(load_scenario("plaza", variant="no-robot", episodes=1), {}, tmp_path / "run"))
    expect(page.locator("#comparison tbody th")).to_have_text(["Episodes", "People"])
    colours = (list(ImageColor.getrgb(COLOURS[name])) for name in ("person", "robot", "goal"))
    found = [page.locator(".views canvas").evaluate(FIND, colour)[0] for colour in colours]
    assert list(map(math.isfinite, found)) == [True, False, False]
