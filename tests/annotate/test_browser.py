"""People at work, in Chromium."""

import io
import json
from fractions import Fraction
from itertools import accumulate, cycle, islice

import av
import numpy as np
import pytest
from annotating import BITS, serving, video_path, write_numbered
from annotating_pages import at_frame, click, decide, drag, go_to, on_track, open_task, press, saved
from PIL import Image
from playwright.sync_api import expect
from starlette.responses import Response
from typer.testing import CliRunner

from alongside import read_scenes
from alongside.annotate import Project, export_labels
from alongside.annotate.store.listing import all_labels
from alongside.cli import app
from alongside.intent.events import read_events
from alongside.intent.tasks import TASKS

on_sqlite = pytest.mark.parametrize("database", [None])
on_both = pytest.mark.parametrize(
    "database", ["sqlite", pytest.param("postgresql", marks=pytest.mark.browsers)], indirect=True
)


def numbers_on_screen(page, views):
    box = page.locator(".frame").bounding_box()
    strip = page.screenshot(clip=box | {"y": box["y"] + box["height"] / 2, "height": 2})
    row = np.array(Image.open(io.BytesIO(strip)).convert("L"))[0]
    bits = row[((np.arange(views * BITS) + 0.5) * len(row) / (views * BITS)).astype(int)] > 127
    return (bits.reshape(views, BITS) @ 2 ** np.arange(BITS)).tolist()


@on_both
def test_four_kinds_are_labelled_reviewed_exported_and_scored(project, visit, tmp_path):
    ada = visit(project.link("ada"))
    assert "key" not in ada.url
    press(ada, "Enter")
    on_track(ada, "slight")
    decide(ada, "3")
    on_track(ada, "wide")
    expect(ada.locator(".avoidance #suggestion")).to_be_visible()
    assert saved(ada, project) == [{"response": "attraction"}]  # and none for the suggestion
    decide(ada, "Enter")

    open_task(ada, "joint-attention")
    go_to(ada, 15)
    expect(ada.locator(".subtitles")).to_contain_text("Pass <b>it</b>")
    assert [ada.locator(".gaze circle").get_attribute(name) for name in ("cx", "cy")] == ["880", "528"]
    press(ada, "j")
    at_frame(ada, 45)
    press(ada, "Enter")
    at_frame(ada, 45)
    press(ada, "b b Alt+ArrowRight 2 3 w k n ArrowDown Enter")

    open_task(ada, "anticipation")
    go_to(ada, 30)
    press(ada, "b 1 2 v t a k e Enter w k ArrowDown Enter Shift+ArrowRight o")

    open_task(ada, "handover")
    go_to(ada, 20)
    press(ada, "b 3 d t t w p a n Enter Shift+ArrowRight ArrowRight o 1 Control+z")
    assert len(saved(ada, project)) == 5

    rex = visit(project.link("rex", "reviewer"), "#/queue")
    rex.get_by_role("button", name="Open the first").click()
    for frame in (30, 20, 45):
        at_frame(rex, frame)
        decide(rex, "a")
    on_track(rex, "wide")
    decide(rex, "a")
    on_track(rex, "slight")
    press(rex, "r")
    rex.get_by_label("Comment").fill("<img src=x onerror=alert(1)>")
    press(rex, "Enter")
    expect(rex.locator("main")).to_contain_text("To review: none")
    ada.get_by_role("link", name="My labels").click()
    ada.get_by_role("link", name="attraction").click()
    expect(ada.locator("aside .warning")).to_contain_text("<img src=x")

    out = export_labels(project, accepted_only=True).folder
    agents = read_scenes(out / "scenes")["hall"].agents
    origins = dict(agents.filter(kind="person").select("agent", "response_origin").rows())
    assert origins == {"wide": "person", "slight": None, "none": None}
    (joint,), (action,), (handover,) = (
        read_events(out / "annotations" / task.file_name, task) for task in TASKS.values()
    )
    assert (joint.frame, joint.label.start_time, joint.label.end_time) == (45, 1.0, 2.0)
    assert joint.label.boxes == ((282, 282, 141, 141), (990, 282, 141, 141))
    assert (joint.label.cue_types, joint.label.categories(3)) == (("gaze", "communication"), ("utensil",))
    assert (action.frame, action.label.annot_type, action.label.verbs) == (30, "AG", ("grab",))
    assert (handover.label.delivering_flow, handover.label.initiator) == ("ltr", "right")
    assert handover.label.initiation_type == ("implicit",)
    assert handover.label.time_to_handover == pytest.approx(31 / 30, abs=1e-5)
    assert action.label.transcript_10s == "Pass <b>it</b>"
    answer = {"action verb": "grab", "action noun": "spoon", "object bounding box": [400, 400, 600, 600]}
    (tmp_path / f"{action.key}.txt").write_text(json.dumps([answer | {"cue type": "verbal and gestural"}]))
    asked = ["--task", "anticipation", "--annotations", out / "annotations" / TASKS["anticipation"].file_name]
    result = CliRunner().invoke(
        app, ["intent", "score", *map(str, [*asked, "--answers", tmp_path]), "--json"]
    )
    strict = json.loads(result.stdout)["strict"]
    assert [strict[name] for name in ("iou50", "cue", "verb", "category")] == [1, 1, 1, 0]


@on_sqlite
def test_the_frame_shown_is_the_frame_stored(folder, database, visit):
    uneven = list(accumulate(islice(cycle([33, 8, 120, 17, 66, 33, 5]), 89), initial=0))
    kinds = {
        "ntsc": {"rate": Fraction(30000, 1001)},
        "late": {"milliseconds": [1480 + 40 * n for n in range(90)]},
        "after-sound": {"milliseconds": [700 + 40 * n for n in range(90)], "sound": True},
        "uneven": {"milliseconds": uneven},
    }
    kinds["cut"] = {"milliseconds": [40 * n for n in range(-5, 90)]}  # whose first five are never shown
    for name, how in kinds.items():
        hidden = 5 * (name == "cut")
        write_numbered(video_path(folder, name, "leader"), add=-hidden, **how)
        write_numbered(video_path(folder, name, "helper"), add=100 - hidden, **how)
    with Project(folder) as project, serving(project):
        page = visit(project.link("ada"))
        for name in kinds:
            open_task(page, "handover", name)
            for frame in (89, 24):
                go_to(page, frame)
                assert numbers_on_screen(page, 2) == [frame, frame + 100], name
            for frame in range(23, 19, -1):
                press(page, "ArrowLeft")
                at_frame(page, frame)
                assert numbers_on_screen(page, 2) == [frame, frame + 100], name
            press(page, "Space")
            page.wait_for_selector('.frame[data-frame=""]')
            page.wait_for_timeout(200)
            press(page, "n")
            frame = saved(page, project)[-1]["frame"]
            at_frame(page, frame)
            assert numbers_on_screen(page, 2) == [frame, frame + 100], name


@on_sqlite
def test_boxes_are_in_the_tasks_pixels_at_any_window_size(project, visit):
    page = visit(project.link("ada"))
    for kind in ("joint-attention", "anticipation"):
        task = TASKS[kind]
        open_task(page, kind)
        for frame, size in enumerate(({"width": 1400, "height": 800}, {"width": 600, "height": 700})):
            page.set_viewport_size(size)
            press(page, "Escape")
            go_to(page, 10 + frame)
            drag(page, (0.9, 0.5), (0.6, 0.25))
            drag(page, (0.7, 0.4), (0.75, 0.5))  # moves it
            drag(page, (0.95, 0.6), (0.8, 1.05))  # and its lower right corner, past the edge
            wanted = np.array([0.65, 0.35, 0.15, 0.65]) * np.tile(task.size, 2)
            assert saved(page, project)[-1]["boxes"] == [pytest.approx(wanted, abs=1.5)]
            shown, last = (page.locator(part).last.bounding_box() for part in (".frame", "video"))
            assert shown["width"] / shown["height"] == pytest.approx(task.size[0] / task.size[1], abs=0.01)
            assert last["width"] * len(task.views) == pytest.approx(shown["width"], abs=1)
            assert last["height"] == pytest.approx(shown["height"], abs=1)


@on_both
def test_edits_outlast_an_outage_and_a_closed_tab_and_a_conflict_is_the_persons_to_settle(
    project, visit, join
):
    rex, page = join("rex", "reviewer"), visit(project.link("ada"))
    open_task(page, "joint-attention")
    press(page, "n w a Enter")
    saved(page, project)
    for choice, typed, wanted, cues in (("Keep mine", "b", "b", ["action"]), ("Take theirs", "c", "pot", [])):
        page.context.set_offline(True)
        press(page, f"w {typed} Enter 1")
        expect(page.locator("#saving")).to_contain_text("Offline: 2 edits kept")
        context, address = page.context, page.url
        rex.change(all_labels(project.database)[0], noun="pot").raise_for_status()
        page.close()
        context.set_offline(False)
        page = context.new_page()
        page.goto(address)
        expect(page.locator("dialog tr", has_text="Object").locator("mark")).to_have_text([typed, "pot"])
        assert all_labels(project.database)[0]["value"]["noun"] == "pot"
        click(page, choice)
        assert [(one["noun"], one["cues"]) for one in saved(page, project)] == [(wanted, cues)]
        at_frame(page, 0)

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    before = all_labels(project.database)[0]["version"]
    page.route("**/api/edits", lose_the_reply, times=1)
    press(page, "w d Enter")
    assert saved(page, project)[0]["noun"] == "d"
    assert all_labels(project.database)[0]["version"] == before + 1

    rex.change(all_labels(project.database)[0], end=2.0).raise_for_status()
    press(page, "Control+z")
    assert [(one["noun"], one["end"]) for one in saved(page, project)] == [("pot", 2.0)]

    press(page, "m o k")  # and the note keeps the focus
    page.reload()
    at_frame(page, 0)
    assert saved(page, project)[0]["note"] == "ok"


@on_sqlite
def test_behind_a_prefix_a_long_video_is_fetched_in_small_part_and_an_unplayable_one_explained(
    folder, database, visit
):
    write_half_hour(video_path(folder, "long", "helper"))
    write_numbered(video_path(folder, "old", "helper"), codec="mpeg4")
    sent, requests = [], []

    def proxy(inner):
        async def forward(scope, receive, send):
            async def count(message):
                sent.append(len(message.get("body", b"")) * scope["path"].endswith("video"))
                await send(message)

            requests.append(repr(scope))
            inside = scope["path"].removeprefix("/labels")
            await (inner if inside != scope["path"] else Response(status_code=404))(
                scope | {"path": inside}, receive, count
            )

        return forward

    with Project(folder) as project, serving(project, proxy):
        project.address += "labels/"
        link = project.link("ada")
        page = visit(link)
        open_task(page, "anticipation", "long")
        for frame in (50_000, 20_001):
            go_to(page, frame)
        assert 0 < sum(sent) < video_path(folder, "long", "helper").stat().st_size / 5
        page.evaluate("location.hash = '#/label?kind=anticipation&item=old'")
        expect(page.locator(".problem")).to_contain_text("ffmpeg -i helper_trimmed_sync.mp4")
        assert [cookie["path"] for cookie in page.context.cookies()] == ["/labels"]
    assert link.partition("=")[2] not in json.dumps(requests)
    video_path(folder, "long", "helper").unlink()


def write_half_hour(path):
    """One second of noise, 1800 times."""
    path.parent.mkdir(parents=True)
    noise = np.random.default_rng(0).integers(0, 256, (30, 48, 48), np.uint8)
    with av.open(path, "w") as container:
        video = container.add_stream(
            "libx264", rate=30, options={"bf": "0", "crf": "12"}, width=48, height=48
        )
        frames = [*(av.VideoFrame.from_ndarray(picture, "gray") for picture in noise), None]
        second = [(bytes(packet), packet.is_keyframe) for frame in frames for packet in video.encode(frame)]
        for number, (content, is_key) in enumerate(second * 1800):
            packet = av.Packet(content)
            packet.stream, packet.time_base, packet.is_keyframe = video, Fraction(1, 30), is_key
            packet.pts = packet.dts = number
            container.mux(packet)
