"""Several people at once, in Chromium and Firefox, on both databases, behind nginx with a path prefix."""

import shutil

import pytest
from annotating import NGINX, behind_nginx, event, serving, video_path, write_numbered
from annotating_pages import at_frame, click, decide, drag, go_to, on_track, open_task, press, saved
from playwright.sync_api import expect, sync_playwright

from alongside.annotate import Project, export_labels
from alongside.annotate.store.listing import all_labels

pytestmark = pytest.mark.browsers
on_sqlite = pytest.mark.parametrize("database", [None])


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    options = {"executable_path": shutil.which(request.param)}
    if request.param == "firefox":  # Mozilla's own build, over WebDriver BiDi
        options = {
            "executable_path": shutil.which("firefox") or shutil.which("firefox-esr"),
            "channel": "moz-firefox",
        }
        if not options["executable_path"]:
            pytest.skip("needs Firefox")
    with sync_playwright() as playwright:
        browser = getattr(playwright, request.param).launch(**options)
        yield browser
        browser.close()


@pytest.fixture
def project(folder, database):
    if not NGINX:
        pytest.skip("needs nginx")
    write_numbered(video_path(folder, "long", "helper"), milliseconds=range(0, 60_000, 500))
    with Project(folder, database) as project, serving(project), behind_nginx(project):
        yield project


def statuses(page, project):
    saved(page, project)
    return {label["owner"]: label["status"] for label in all_labels(project.database)}


def one_event_in_two_browsers(project, visit):
    link = project.link("ada")
    first = visit(link, size=(1200, 700))
    open_task(first, "joint-attention")
    press(first, "b w p a n Enter Shift+ArrowRight o p")
    saved(first, project)
    second = visit(link, size=(1200, 700))
    open_task(second, "joint-attention")
    return first, second


def test_undo_takes_back_only_its_own_change(project, visit):
    a, b = one_event_in_two_browsers(project, visit)
    press(a, "2")
    saved(a, project)
    press(b, "Alt+ArrowRight 3 w p o t Enter m h i Escape")
    (theirs,) = saved(b, project)
    assert (theirs["cues"], theirs["noun"], theirs["note"]) == (["gaze", "verbal"], "pot", "hi")
    press(a, "Control+z")
    assert saved(a, project) == [theirs | {"cues": ["verbal"]}]
    press(a, "Control+z Control+z")  # the end, and then the object, which is no longer A's
    expect(a.locator("#toast")).to_contain_text("not undone")
    assert saved(a, project) == [theirs | {"cues": ["verbal"], "end": None}]

    press(a, "Delete")
    assert saved(a, project) == []
    click(a, "1 deleted", "link")
    click(a, "pot", "link")
    click(a, "Restore it")
    expect(a.get_by_label("Object")).to_have_value("pot")
    press(a, "y")
    a.locator("dialog tr", has_text="Object: pan").get_by_role("button", name="Restore").click()
    assert [(one["noun"], one["note"]) for one in saved(a, project)] == [("pan", "")]


def test_notes_merge_and_a_clash_costs_no_other_field_and_no_typing(project, visit, join):
    a, b = one_event_in_two_browsers(project, visit)
    press(a, "m r e d")  # and the note keeps the focus
    a.wait_for_timeout(900)
    saved(a, project)
    press(b, "1")
    expect(b.get_by_label("Note")).to_have_value("red")
    press(b, "m End Space l i d Escape")
    saved(b, project)
    press(a, "Space p a n")
    expect(a.get_by_label("Note")).to_have_value("red pan lid")
    press(a, "s Escape")
    assert saved(a, project)[0]["note"] == "red pans lid"

    press(b, "w c u p Enter")
    saved(b, project)
    press(a, "w j a r Enter m End")
    expect(a.locator("#conflict mark")).to_have_text(["jar", "cup"])
    press(a, "Space o n")
    click(a, "Take theirs")
    press(a, "Control+z")
    assert [(one["noun"], one["note"]) for one in saved(a, project)] == [("cup", "red pans lid on")]

    press(a, "m Control+a")
    join("rex", "reviewer").change(all_labels(project.database)[0], note="theirs").raise_for_status()
    press(a, "m y Escape")
    click(a, "Keep both")
    assert saved(a, project)[0]["note"] == "theirs\nmy"


def test_a_track_is_settled_by_one_decision(project, visit, join):
    bob, ada = join("bob"), visit(project.link("ada"), "#/label?kind=response")
    on_track(ada, "slight")
    press(ada, "2 2")
    expect(ada.locator("#toast")).to_contain_text("not used")
    assert saved(ada, project) == [{"response": "neutral"}]
    bob.respond("slight", "attraction")

    rex = visit(project.link("rex", "reviewer"), "#/agreement")
    for whose, wanted in (("bob", ("overruled", "accepted")), ("ada", ("accepted", "overruled"))):
        click(rex, "Agreement", "link")
        click(rex, "Disagreements", "link")
        click(rex, "neutral", "link")
        on_track(rex, "slight")
        decide(rex, "Enter")  # takes no suggestion
        click(rex, whose)
        decide(rex, "a")
        expect(rex.locator(".answer.accepted")).to_contain_text(whose)
        assert statuses(rex, project) == dict(zip(("ada", "bob"), wanted, strict=True))

    press(ada, "ArrowUp")
    on_track(ada, "slight")
    press(ada, "Backspace")  # on a page that does not know of the acceptance
    click(ada, "Keep the accepted one")
    assert statuses(ada, project)["ada"] == "accepted"
    for chips in (["Overruled", "Accepted"], ["To review"] * 2):
        press(rex, "Control+z")
        expect(rex.locator(".review .chip")).to_have_text(chips)
        on_track(rex, "slight")

    click(rex, "ada")
    press(rex, "r w h y Enter")
    expect(rex.locator(".answer.returned")).to_be_visible()
    click(ada, "My labels", "link")
    click(ada, "neutral", "link")
    click(ada, "Resubmit as it is")
    press(ada, "d o o r Enter")
    expect(ada.locator("aside .warning")).to_contain_text("ada: door")
    click(rex, "neutral", "link")
    on_track(rex, "slight")
    decide(rex, "1")
    expect(rex.locator(".answer.accepted")).to_have_text("rex: avoidance")
    assert export_labels(project, accepted_only=True).responses == {"person": 1}


def test_events_are_accepted_together_corrected_and_separated(project, visit, join):
    ada, bob = join("ada"), join("bob")
    for person, noun in ((ada, "pan"), (bob, "pot")):
        person.mark(event(0.0, 0.5))
        person.mark(event(1.0 if person is ada else 1.1, 2.0, noun=noun))
    rex = visit(project.link("rex", "reviewer"), "#/queue", size=(1200, 700))
    click(rex, "Accept the 1 on which all agree")
    rex.locator("dialog:modal").get_by_role("button", name="Accept").click()
    expect(rex.locator("tbody tr")).to_have_count(1)
    press(rex, "Enter")
    at_frame(rex, 30)
    expect(rex.locator(".ghost")).to_have_count(1)
    press(rex, "ArrowDown")
    at_frame(rex, 33)
    press(rex, "w l i d Enter")
    decide(rex, "e")
    at_frame(rex, 30)
    decide(rex, "a")
    expect(rex.locator("main")).to_contain_text("To review: none")
    assert export_labels(project).outcomes == {"joint-attention": {"accepted": 3, "duplicate": 1}}
    assert saved(rex, project)[-1]["noun"] == "lid"


@on_sqlite
def test_slips_change_nothing(project, visit):
    page = visit(project.link("ada"), size=(1200, 700))
    open_task(page, "anticipation", "long")
    go_to(page, 0)  # which it shows already
    drag(page, (0.5, 0.5), (0.5 + 15 / 1408, 0.5 + 15 / 1408))
    press(page, "1 w k n Enter ArrowRight ArrowRight o p")
    at_frame(page, 0)
    (before,) = saved(page, project)
    assert (before["frame"], before["cues"], before["noun"]) == (0, ["verbal"], "kn")
    page.locator(".event u.end").click()
    at_frame(page, 2)
    go_to(page, 70)
    press(page, "i f o Backspace")
    assert saved(page, project) == [before]

    press(page, "ArrowUp")
    at_frame(page, 0)
    x, y, *size = before["boxes"][0]
    middle = (x + size[0] / 2) / 1408, (y + size[1] / 2) / 1408
    drag(page, middle, (middle[0] + 0.1, middle[1]))
    assert saved(page, project)[0]["boxes"] == [pytest.approx([x + 141, y, *size], abs=3)]
    width = page.locator(".frame").bounding_box()["width"]
    press(page, "z z")
    assert page.locator(".frame").bounding_box()["width"] == pytest.approx(4 * width, abs=1)
    expect(page.locator(".box")).to_be_in_viewport()

    press(page, "Home n End Delete")  # an event without an end stays chosen, and asks
    click(page, "Cancel")
    assert len(saved(page, project)) == 2
    page.set_viewport_size({"width": 700, "height": 600})
    page.evaluate("location.hash = '#/label?kind=response'")
    expect(page.locator(".choice.attraction")).to_be_in_viewport(ratio=1)


@on_sqlite
def test_another_persons_link_asks_first_and_a_revoked_page_stops(project, visit):
    page, link = visit(project.link("ada")), project.link("bob")
    for answer, name in (("dismiss", "ada"), ("accept", "bob")):
        page.once("dialog", lambda dialog, answer=answer: getattr(dialog, answer)())
        with page.expect_event("load"):
            page.evaluate("link => void setTimeout(() => (location.href = link))", link)
        expect(page.locator("#person")).to_have_text(f"{name} · labeller")
    page.evaluate("location.hash = '#/label?kind=response'")
    on_track(page, "slight")
    project.revoke("bob")
    expect(page.locator("main")).to_contain_text("You are signed out")
    press(page, "1")
    assert saved(page, project) == []


@on_sqlite
def test_what_is_missing_is_named_and_nothing_else_is_shown_for_it(project, visit, join):
    ada = join("ada")
    lost = ada.respond("wide", "neutral")
    del project.tracks.in_order["hall", "wide"]
    (project.folder / "recordings/kitchen/transcripts/helper_trimmed_sync_transcript.json").write_text("")
    ada.mark(event())
    assert "without its words" in export_labels(project).notes[-1]
    project.revoke("ada")
    page = visit(project.link("ada"))
    expect(page.locator("tr", has_text="long").get_by_role("link")).to_have_count(1)  # anticipation
    open_task(page, "handover")
    expect(page.locator("aside .warning")).to_contain_text("helper_trimmed_sync_transcript.json")
    page.evaluate("id => location.hash = `#/label?id=${id}`", lost["id"])
    expect(page.locator("main")).to_contain_text("The project has no person wide in hall")
