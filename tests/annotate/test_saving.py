"""Versions, conflicts, reviews and who sees what, on both databases."""

import os
import secrets
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx
import pytest
from annotating import Client, event, new_event

from alongside.annotate import Project
from alongside.annotate.store.labels import Edit, save_all
from alongside.annotate.store.links import Person
from alongside.annotate.store.listing import all_labels
from alongside.annotate.store.versions import id_of


def test_a_label_goes_from_draft_to_accepted_and_back_with_its_history(join):
    ada, rex = join("ada"), join("rex", "reviewer")
    draft = ada.mark(event(noun=""))
    assert (draft["status"], rex.review(draft).status_code) == ("draft", 422)
    bobs = rex.decide(join("bob").mark(event(cues=[])), "return", comment="Which cue?")
    assert rex.review(bobs).status_code == 422
    label = ada.edit(draft, event(noun=" Bread  Knife", verb="Take")).json()
    assert (label["status"], label["value"]["noun"], label["value"]["verb"]) == (
        "submitted",
        "bread knife",
        "grab",
    )
    assert rex.read("list", status="submitted")["labels"] == [label]
    assert rex.review(label, "return").status_code == 422  # without a comment
    returned = rex.decide(label, "return", comment="Tighter")
    assert ada.read("list", status="returned")["labels"] == [returned]
    accepted = rex.decide(ada.edit(returned, event()).json())
    assert ada.edit(accepted, event(end=2.5), reopen=True).json()["status"] == "submitted"
    history = ada.read(f"labels/{label['id']}")["history"]
    assert [(one["author"], one["status"], one["comment"]) for one in history] == [
        ("ada", "draft", None),
        ("ada", "submitted", None),
        ("rex", "returned", "Tighter"),
        ("ada", "submitted", None),
        ("rex", "accepted", None),
        ("ada", "submitted", None),
    ]
    assert ada.read("progress")["rows"] == [{"owner": "ada", "kind": "joint-attention", "submitted": 1}]


def test_a_stale_edit_or_review_is_a_conflict_and_a_resend_is_harmless(join):
    ada, rex = join("ada"), join("rex", "reviewer")
    first, resent = ada.mark(event()), secrets.token_hex(16)
    second = ada.edit(first, event(noun="pan"), id=resent).json()
    assert rex.review(first, seen={first["id"]: 1}).status_code == 409
    third = rex.edit(second, event(noun="pot")).json()
    assert ada.edit(first, event(noun="pan"), id=resent).json() == third
    refused = ada.edit(second, None)
    assert (refused.status_code, refused.json()["current"]) == (
        409,
        third | {"author": "rex", "clashes": ["label"]},
    )
    assert third["owner"] == "ada"
    fourth = ada.change(first, end=2.5).json()
    assert fourth["value"] == third["value"] | {"end": 2.5}
    assert ada.change(first, end=2.5).json() == fourth
    assert ada.change(first, noun="cup", note="Hm").json()["current"]["clashes"] == ["noun"]
    ada.edit(fourth, None)
    assert ada.read("list", status="deleted")["labels"][0]["last_value"] == fourth["value"]


def test_of_simultaneous_edits_one_wins_and_of_simultaneous_resends_one_counts(join):
    ada = join("ada")
    with ThreadPoolExecutor(8) as pool:
        for label in (new_event(), ada.mark(event())):
            replies = pool.map(lambda n, label=label: ada.edit(label, event(noun=str(n))), range(8))
            assert sorted(reply.status_code for reply in replies) == [200] + [409] * 7
        label, resent = new_event(), secrets.token_hex(16)
        replies = pool.map(lambda _: ada.edit(label, event(), id=resent).json()["version"], range(8))
        assert set(replies) == {1}


def test_in_one_batch_each_edit_has_its_own_outcome(tmp_path, database):
    def edit(person, number, label, base=None):
        ids = {"id": id_of(number), "label": id_of(label), "base": base and id_of(base)}
        return Person(person), Edit(
            **ids, kind="joint-attention", item="kitchen", value=event(noun=str(number))
        )

    def outcomes(*edits):
        results = save_all(project.database, edits)
        return [one["value"]["noun"] if isinstance(one, dict) else one.status for one in results]

    with Project(tmp_path, database) as project:
        assert outcomes(*(edit("ada", number, label) for number, label in enumerate("abcd", 1))) == [*"1234"]
        mixed = edit("ada", 5, "a", 1), edit("ada", 6, "b"), edit("bob", 7, "c", 3), edit("ada", 4, "d")
        assert outcomes(*mixed, edit("bob", 8, "e")) == ["5", 409, 404, "4", "8"]
        assert outcomes(edit("ada", 9, "a", 5), edit("ada", 10, "a", 5), edit("ada", 11, "a", 9)) == [
            "9",
            409,
            "11",
        ]
        stored = {label["value"]["noun"]: label["version"] for label in all_labels(project.database)}
    assert stored == {"11": 4, "2": 1, "3": 1, "4": 1, "8": 1}


def test_labellers_learn_nothing_of_each_other(join):
    ada, bob = join("ada"), join("bob")
    labels = [ada.mark(event(noun="canary")), ada.respond("wide", "attraction")]
    for path, query in {
        "labels": {"kind": "joint-attention"},
        "list": {"status": "submitted", "owner": "ada"},
        **dict.fromkeys(("work", "progress", "nouns", "project", "tracks")),
    }.items():
        text = bob.get(f"api/{path}", params=query).raise_for_status().text
        assert not any(word in text for word in ("canary", '"ada"', *(label["id"] for label in labels)))
    absent = labels[1] | {"id": id_of("ada", "hall", "none"), "agent": "none"}
    for label in (*labels, absent):
        assert bob.get(f"api/labels/{label['id']}").status_code == 404
        assert {bob.edit(label, None, base=base).status_code for base in (None, label["edit"])} == {404}
        assert bob.review(label, seen={label["id"]: 1}).status_code == 403
    paths = ("agreement", "items", "makers", f"items/{labels[0]['id']}")
    assert {bob.get(f"api/{path}").status_code for path in paths} == {403}
    assert bob.respond("wide", "neutral")["version"] == 1


def test_a_suggestion_is_given_only_on_request_and_is_noted(join):
    ada, blind = join("ada"), join("bob", hide_suggestions=True)
    wide = {"kind": "response", "item": "hall", "agent": "wide"}
    assert [agent for _, agent, _ in ada.read("tracks")][0::2] == ["slight", "none"]
    assert ada.post("api/suggestion", params=wide).json() == "avoidance"
    assert ada.read("labels", kind="response") == []
    assert blind.post("api/suggestion", params=wide).status_code == 403
    assert "avoidance" not in f"{blind.read('clip', **wide)}{blind.read('tracks')}"
    for client, agent, shown in ((ada, "wide", True), (ada, "none", False), (blind, "wide", False)):
        label = client.respond(agent, "neutral")
        assert client.read(f"labels/{label['id']}")["history"][0]["suggestion_shown"] is shown


def test_values_that_make_no_sense_are_refused(join):
    ada = join("ada")
    boxes = ([1400, 0, 20, 20], [0, 700, 20, 20], [5, 5, 0, 5], [1, 2, 3])
    for changes in (
        {"end": 0.5},
        {"frame": -1},
        {"noun": "a\0"},
        {"x": 1},
        *({"boxes": [box]} for box in boxes),
    ):
        assert ada.edit(new_event(), event(**changes)).status_code == 422
    assert ada.edit(new_event("handover"), event(cues=["gaze"])).status_code == 422
    assert ada.edit(new_event() | {"item": "../lab"}, event()).status_code == 404
    for body in ('{"value": {"time": NaN}}', '{"item": "\\ud800"}', "[" * 100_000, "\xff"):
        reply = ada.post("api/edits", content=body, headers={"Content-Type": "application/json"})
        assert reply.status_code in (400, 422)
    assert ada.get("api/labels", params={"kind": "handover", "item": "\0"}).status_code == 422


def test_reviewers_edit_the_instructions_without_overwriting_each_other(join):
    ada, rex, path = join("ada"), join("rex", "reviewer"), "api/instructions/handover"
    assert ada.post(path, json={"text": "Mine", "base": 0}).status_code == 403
    assert rex.post(path, json={"text": "First", "base": 0}).status_code == 200
    assert rex.post(path, json={"text": "Second", "base": 0}).json()["current"]["text"] == "First"
    assert ada.get(path).json()["text"] == "First"


def test_what_was_confirmed_survives_a_kill_and_no_link_is_logged(folder, database):
    (folder / "hall.parquet").unlink()
    command = [sys.executable, "-m", "alongside", "annotate", "serve", folder, "--port", "0"]
    environment = os.environ | {"ALONGSIDE_DATABASE": database or ""}
    confirmed, enough = [], threading.Event()

    def label_until_it_dies(client):
        with suppress(httpx.TransportError):
            while True:
                confirmed.append(client.mark(event())["id"])
                if len(confirmed) >= 40:
                    enough.set()

    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=environment, **output) as server, ThreadPoolExecutor(4) as pool:
        try:
            link = next(line.strip() for line in server.stdout if "#key=" in line)
            assert link.startswith("http://127.0.0.1:")
            with closing(Client(link, "admin")) as client:
                work = [pool.submit(label_until_it_dies, client) for _ in range(4)]
                assert enough.wait(30)
                server.send_signal(signal.SIGKILL)
                assert [one.result() for one in work] == [None] * 4
        finally:
            server.kill()
        secret = link.partition("=")[2]
        assert secret not in server.stdout.read()
    assert not any(secret.encode() in path.read_bytes() for path in folder.glob("*labels*"))
    with Project(folder, database) as project:
        assert set(confirmed) <= {label["id"] for label in all_labels(project.database)}
        with project.database.writing() as connection:
            asked, wanted = ("SHOW synchronous_commit", "on") if database else ("PRAGMA synchronous", 2)
            assert connection.exec_driver_sql(asked).scalar() == wanted


def test_a_new_link_keeps_the_labels_and_the_old_one_stays_dead(project, join):
    old = join("ada")
    label = old.mark(event())
    for name in ("ada", "Ada"):
        with pytest.raises(Exception, match=r"revoke|Spell"):
            project.link(name)
    project.revoke("ada")
    assert join("ada").read("labels", kind="joint-attention") == [label]
    assert old.edit(label, None).status_code == 401
