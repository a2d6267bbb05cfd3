"""Agreement and export."""

import gc
import json
import shutil
import sys
from pathlib import Path
from unittest.mock import Mock

import polars as pl
import pytest
from annotating import event, video_path

from alongside import AlongsideError, Scene, read_scene, read_scenes, write_scene
from alongside.analysis.agreement import kappa
from alongside.analysis.responses import label_responses
from alongside.annotate import Project, export_labels, serve
from alongside.annotate.store.labels import Edit, save_all
from alongside.annotate.store.links import Person
from alongside.annotate.store.versions import id_of
from alongside.intent import Samples
from alongside.intent.events import read_events
from alongside.intent.tasks import JOINT_ATTENTION


def test_kappa_is_cohens():
    # Seven in ten agree, and chance gives 0.5 * 0.6 + 0.5 * 0.4.
    assert kappa({("y", "y"): 20, ("y", "n"): 5, ("n", "y"): 10, ("n", "n"): 15}) == pytest.approx(0.4)
    assert kappa({("y", "y"): 3}) is kappa({}) is None


def test_agreement_is_of_the_answers_before_any_review(join):
    ada, bob, rex = join("ada"), join("bob"), join("rex", "reviewer")
    ada.post("api/suggestion", params={"kind": "response", "item": "hall", "agent": "none"})
    for agent, response in {"wide": "avoidance", "slight": "neutral", "none": "neutral"}.items():
        ada.respond(agent, response)
        last = bob.respond(agent, "attraction" if agent == "none" else response)
    ada.mark(event(0.0, 1.0, boxes=[[0, 0, 100, 100]]))
    bob.mark(event(0.25, 1.0, boxes=[[0, 0, 100, 50]], noun="knives"))
    bob.mark(event(2.0, 2.5))
    events, responses = before = rex.read("agreement")
    assert [events[name] for name in ("shared", "same", "time_iou", "box_iou")] == [1, 1, 0.75, 0.5]
    assert events["found"] == responses["same"] == pytest.approx(2 / 3)
    assert (responses["kappa"], responses["unaided"], responses["unaided_kappa"]) == ({"response": 0.5}, 2, 1)
    last = bob.edit(last, {"response": "neutral"}).json()  # a slip, mended before anybody looked
    assert rex.read("agreement")[1]["kappa"] == {"response": 1}
    last = bob.edit(last, {"response": "attraction"}).json()
    bob.edit(rex.decide(last, "return", comment="It is neutral"), {"response": "neutral"}).raise_for_status()
    rex.edit(ada.read("labels", kind="joint-attention")[0], event(0.0, 1.0, noun="pan")).raise_for_status()
    assert rex.read("agreement") == before
    assert rex.read("progress")["tracks_labelled"] == 3


def test_export_accounts_for_every_label(project, join):
    ada, bob, rex = join("ada"), join("bob"), join("rex", "reviewer")
    wanted = [
        (ada.respond("wide", "neutral"), "overruled"),
        (rex.decide(bob.respond("wide", "attraction")), "accepted"),
        (ada.respond("slight", "neutral"), "disputed"),
        (bob.respond("slight", "attraction"), "disputed"),
        (ada.respond("none", "avoidance"), "overruled"),
        (bob.respond("none", "attraction"), "unreviewed"),
        (rex.respond("none", "attraction"), "duplicate"),
        (ada.mark(event(0.0, 0.5)), "unreviewed"),
        (bob.mark(event(0.1, 0.5)), "duplicate"),
        (ada.mark(event(1.0, 1.2, noun="pan")), "same_frame"),
        (rex.decide(ada.mark(event(1.0, 1.5))), "accepted"),
        (rex.decide(ada.mark(event(2.0, 2.1)), "return", comment="No"), "returned"),
        (ada.mark(event(2.5, None)), "draft"),
    ]
    ada.edit(ada.mark(event(2.8, 2.9)), None)
    out = export_labels(project).folder
    listed = json.loads((out / "export.json").read_text())["labels"]
    assert {one["id"]: one["outcome"] for one in listed} == {one["id"]: outcome for one, outcome in wanted}
    again = label_responses(read_scenes(out)["scenes/hall"]).agents.filter(kind="person").sort("agent")
    assert again.select("response_origin", "response_by", "response_review").rows() == [
        ("person", "bob", "unreviewed"),
        ("heuristic", None, None),
        ("person", "bob", "accepted"),
    ]
    assert again["response"].to_list()[::2] == ["attraction"] * 2
    assert [event.frame for event in Samples(out, "joint-attention").events] == [0, 30]

    with pytest.raises(AlongsideError, match="--force"):
        export_labels(project)
    assert export_labels(project, accepted_only=True, force=True).outcomes["response"]["not_accepted"] == 5
    assert [
        one.frame for one in read_events(out / "annotations" / JOINT_ATTENTION.file_name, JOINT_ATTENTION)
    ] == [30]


def test_an_export_links_files_so_that_deleting_it_spares_the_originals(folder, monkeypatch):
    shutil.copytree(folder / "recordings/kitchen", folder / "recordings/unlabelled")
    (folder / "recordings/kitchen/consent.pdf").touch()
    (folder / "split").mkdir()
    (folder / "split/test.txt").write_text("kitchen")
    label, place = id_of("event"), {"kind": "joint-attention", "item": "kitchen"}
    with Project(folder) as project:
        save_all(
            project.database,
            [(Person("ada"), Edit(id=label, label=label, base=None, value=event(), **place))],
        )
        out = export_labels(project, folder.parent / "out").folder
        assert Samples(out, "joint-attention")[0].event.frame == 30
        assert sorted(path.name for path in out.glob("recordings/*/*")) == ["gaze", "mp4s", "transcripts"]
        shutil.rmtree(out / "recordings/kitchen")
        assert video_path(folder, "kitchen", "leader").is_file()

        (out / "recordings/mine.mp4").touch()
        assert "files of your own" in export_labels(project, out, force=True).notes[0]
        assert (out / "recordings/mine.mp4").exists()
        monkeypatch.setattr(Path, "symlink_to", Mock(side_effect=PermissionError))
        assert "copy recordings/" in export_labels(project).notes[0]
    with Project(out) as again, pytest.raises(AlongsideError, match="never replaced"):
        export_labels(again, out, force=True)


def test_a_programs_labels_are_marked_and_give_way_to_peoples(project, join):
    ada, script, rex = join("ada"), join("script", "program"), join("rex", "reviewer")
    script.respond("wide", "neutral")
    ada.respond("wide", "attraction")
    rex.decide(script.respond("slight", "neutral"))
    rex.edit(script.respond("none", "neutral"), {"response": "avoidance"})
    agents = read_scene(export_labels(project).folder / "scenes/hall.parquet").agents.filter(kind="person")
    assert sorted(agents["agent", "response", "response_origin"].rows()) == [
        ("none", "avoidance", "person"),
        ("slight", "neutral", "program"),
        ("wide", "attraction", "person"),
    ]
    project.revoke("script")
    with pytest.raises(AlongsideError, match="script was a program"):
        project.link("script", "labeller")


def test_export_keeps_the_datas_responses_and_tells_of_a_lost_scene(folder):
    hall = read_scene(folder / "hall.parquet")
    given = hall.agents.with_columns(response=pl.when(kind="person").then(pl.lit("neutral")))
    write_scene(Scene(hall.tracks, given), folder / "hall.parquet", force=True)
    label, place = id_of("ada", "hall", "wide"), {"kind": "response", "item": "hall", "agent": "wide"}
    with Project(folder) as project:
        edit = Edit(id=label, label=label, base=None, value={"response": "avoidance"}, **place)
        save_all(project.database, [(Person("ada"), edit)])
        result = export_labels(project)
    agents = read_scene(result.folder / "scenes/hall.parquet").agents.filter(kind="person").sort("agent")
    assert agents.select("response", "response_origin", "earlier_response").rows()[1:] == [
        ("neutral", "data", None),
        ("avoidance", "person", "neutral"),
    ]
    (folder / "hall.parquet").unlink()
    with Project(folder) as project:  # which does not take its export for a scene
        assert export_labels(project, force=True).outcomes == {"response": {"no_track": 1}}


def test_serving_leaves_the_interpreter_as_it_was(folder):
    before = sys.getswitchinterval(), gc.get_freeze_count()
    with Project(folder) as project, pytest.raises(KeyboardInterrupt):
        serve(project, port=0, on_ready=Mock(side_effect=KeyboardInterrupt))
    assert (sys.getswitchinterval(), gc.get_freeze_count()) == before


@pytest.mark.parametrize("database", [None])
@pytest.mark.parametrize("accepted_only", [False, True])
def test_data_info_reads_an_export_and_keeps_peoples_labels_apart(project, join, alongside, accepted_only):
    ada, rex = join("ada"), join("rex", "reviewer")
    rex.decide(ada.respond("none", "attraction"))
    rex.decide(ada.mark(event()))
    out = export_labels(project, accepted_only=accepted_only).folder
    status, printed, messages = alongside(f"data info {out} --json")
    assert (status, messages) == (0, "")
    summary = json.loads(printed)
    rows = [(row["origin"], row["tracks"], row["attraction"]) for row in summary["responses"]]
    assert rows == [("heuristic", 2, 0), ("person", 1, 100)]
    counts = [summary["influence"][f"labels_from_{origin}"] for origin in ("data", "people", "heuristic")]
    assert counts == [0, 1, 2]
