"""Decisions on items, the queue, and replies, on both databases."""

import json

from annotating import event

from alongside import read_scene
from alongside.annotate import export_labels
from alongside.annotate.store.listing import all_labels
from alongside.intent.tasks import JOINT_ATTENTION


def statuses(project):
    return {(label["owner"], label["status"]) for label in all_labels(project.database)}


def exported(project, **options):
    """The response to `wide` with its credits, and the events."""
    out = export_labels(project, force=True, **options).folder
    agent = read_scene(out / "scenes/hall.parquet").agents.filter(agent="wide").row(0, named=True)
    file = out / "annotations" / JOINT_ATTENTION.file_name
    events = list(json.loads(file.read_text())["data"]["kitchen"].values()) if file.exists() else []
    return [agent.get(f"response{name}") for name in ("", "_by", "_reviewed_by")], events


def test_a_later_decision_replaces_an_earlier_and_each_can_be_undone(project, join):
    ada, bob, rex, sue = join("ada"), join("bob"), join("rex", "reviewer"), join("sue", "reviewer")
    first, second = ada.respond("wide", "neutral"), bob.respond("wide", "attraction")
    stale = {label["id"]: 1 for label in (first, second)}
    rex.decide(first)
    assert statuses(project) == {("ada", "accepted"), ("bob", "overruled")}
    for seen in (stale, {second["id"]: 2}):  # neither knows that the other label is accepted
        assert sue.review(second, seen=seen).status_code == 409
    sue.decide(second)
    assert exported(project, accepted_only=True)[0] == ["attraction", "bob", "sue"]
    sue.decide(first, value={"response": "avoidance"})
    assert statuses(project) == {("ada", "overruled"), ("bob", "overruled"), ("sue", "accepted")}
    assert [pair["people"] for pair in rex.read("agreement")] == [["ada", "bob"]]
    for _ in range(2):
        sue.decide(first, "undo")
    assert exported(project)[0] == ["neutral", "ada", "rex"]
    rex.decide(first, "undo")
    assert statuses(project) == {("ada", "submitted"), ("bob", "submitted")}
    assert rex.review(first, "undo").status_code == 422


def test_an_acceptance_is_ended_only_knowingly_and_the_overruled_stay_out(project, join):
    ada, bob, rex = join("ada"), join("bob"), join("rex", "reviewer")
    label = ada.respond("wide", "neutral")
    bob.respond("wide", "attraction")
    rex.decide(label)
    refused = ada.edit(label, None)
    assert (refused.status_code, refused.json()["current"]["clashes"]) == (409, [])
    assert rex.read("items", state="open")["count"] == 0
    ada.edit(label, None, reopen=True).raise_for_status()
    result = export_labels(project)
    assert (result.outcomes, result.responses) == ({"response": {"overruled": 1}}, {"heuristic": 3})
    assert export_labels(project, accepted_only=True, force=True).responses == {}
    assert rex.read("items", state="open")["count"] == 1


def test_overlapping_events_give_one_answer_unless_they_are_separated(project, join):
    ada, bob, rex = join("ada"), join("bob"), join("rex", "reviewer")
    knife, pan = ada.mark(event(1.0, 2.0)), bob.mark(event(1.1, 2.0, noun="pan"))

    def written():
        credits = ("object_category_level_1", "labelled_by", "corrected_by", "reviewed_by")
        return [tuple(map(one.get, credits)) for one in exported(project)[1]]

    rex.decide(knife)
    rex.change(pan, noun="pot").raise_for_status()
    rex.decide(pan)
    assert written() == [("pot", "bob", "rex", "rex")]
    rex.decide(knife, "separate")
    assert [one[0] for one in written()] == ["knife", "pot"]
    rex.decide(knife, "undo")
    assert statuses(project) == {("ada", "overruled"), ("bob", "accepted")}
    assert "frame 33" in rex.review(bob.mark(event(1.1, 1.15))).json()["message"]
    rex.decide(knife, "reject")
    assert export_labels(project, accepted_only=True, force=True).outcomes == {
        "joint-attention": {"rejected": 2, "not_accepted": 1}
    }


def test_an_event_made_again_after_a_return_joins_its_item(project, join):
    ada, bob, rex = join("ada"), join("bob"), join("rex", "reviewer")
    bob.mark(event())
    rex.decide(ada.mark(event(noun="pan")), "return", comment="Which object?")
    ada.mark(event(1.1))
    assert export_labels(project).outcomes == {
        "joint-attention": {"unreviewed": 1, "duplicate": 1, "returned": 1}
    }


def test_the_author_of_a_returned_label_can_stand_by_it(join):
    ada, bob, rex = join("ada"), join("bob"), join("rex", "reviewer")
    returned = rex.decide(ada.respond("wide", "neutral"), "return", comment="Look again")
    reply = {"label": returned["id"], "version": returned["version"], "comment": "It turns for the door"}
    assert [one.post("api/replies", json=reply).status_code for one in (bob, rex, ada, ada)] == [
        404,
        404,
        200,
        409,
    ]
    ((label,),) = (item["labels"] for item in rex.read("items", state="open")["items"])
    assert (label["comment"], label["reply"]) == ("Look again", "It turns for the door")
    rex.decide(label, "return", comment="No")
    assert rex.decide(label, "undo") | {"version": 0, "changed": 0} == label | {"version": 0, "changed": 0}


def test_the_queue_is_filtered_and_paged_and_agreeing_items_are_accepted_together(project, join):
    ada, bob, cy, rex = join("ada"), join("bob"), join("cy"), join("rex", "reviewer")
    for person, responses in {ada: "nnn", bob: "nna", cy: "na"}.items():
        for agent, letter in zip(("wide", "slight", "none"), responses, strict=False):
            person.respond(agent, {"n": "neutral", "a": "avoidance"}[letter])
    ada.mark(event())
    ada.mark(event(2.5, None))
    bob.mark(event(boxes=[[500, 10, 100, 100]]))  # another knife

    def found(**wanted):
        return [item["labels"][0]["agent"] for item in rex.read("items", **wanted)["items"]]

    assert found() == ["", "none", "wide", "slight"]
    assert found(answers="differ") == ["", "none", "slight"]
    assert found(answers="differ", person="ada", other="bob") == ["", "none"]
    assert (found(person="cy"), found(answers="single"), found(offset=1, limit=2)) == (
        ["wide", "slight"],
        [],
        ["none", "wide"],
    )
    (item,) = rex.read("items", answers="agree")["items"]
    decision = {"action": "accept", "label": item["best"], "seen": item["seen"]}
    done, refused = rex.post("api/decisions", json=[decision] * 2).json()
    assert ([label["status"] for label in done], refused) == (["accepted", "agreed", "agreed"], None)
    assert (found(state="accepted"), found(state="open", after=item["best"])) == (["wide"], ["slight"])
    assert rex.read("makers") == ["ada", "bob", "cy", "rex"]
