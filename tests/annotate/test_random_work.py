"""Several people edit, undo and review at random, each from a view that may be out of date."""

import json
import secrets

from annotating import event
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from alongside import read_scene
from alongside.annotate import Project, export_labels
from alongside.annotate.errors import RefusedError
from alongside.annotate.review_queue import item_of
from alongside.annotate.store import schema
from alongside.annotate.store.decisions import Decision
from alongside.annotate.store.labels import Edit, save_all
from alongside.annotate.store.links import Person
from alongside.annotate.store.listing import labels_by_id
from alongside.annotate.store.reviews import decide_all
from alongside.annotate.store.versions import id_of
from alongside.annotate.values import checked
from alongside.intent.tasks import JOINT_ATTENTION

REX = Person("rex", "reviewer")
PLACES = {"response": ("hall", "wide"), "joint-attention": ("kitchen", "")}
RESPONSES = ("avoidance", "neutral", "attraction")
ACTIONS = ("cues", "noun", "boxes", "note", "end", "undo", "undo", "delete", "look")
DECISIONS = ("accept", "accept", "accept", "return", "reject", "undo")


def parts(value):
    """The smallest things that somebody has entered: a word of the note, a cue, a box, a field."""
    value = value or {}
    several = {
        "note": value.get("note", "").split(),
        "cues": value.get("cues", []),
        "boxes": value.get("boxes", []),
    }
    return {(name, repr(part)) for name in value for part in several.get(name, [value[name]])}


def changed(kind, value, action, number):
    if action == "delete":
        return None
    if kind == "response":
        return {"response": RESPONSES[number % 3]}
    value = value or event()
    fields = {
        "cues": sorted({*value["cues"]} ^ {("action", "gaze", "gestural")[number % 3]}),
        "noun": f"thing{number}",
        "boxes": [*value["boxes"][number % 2 :], [number, 5, 50, 50]],
        "note": f"{value['note']} word{number}" if "note" in value else "",
        "end": 2 + number / 1000,
    }
    return checked(kind, value | {action: fields[action]})


class Lab:
    """Ada and Bob have each labelled one track and one event. They, and Rex, have tabs open on those."""

    def __init__(self, database):
        self.database, self.views, self.pasts = database, {}, {}
        with database.writing() as connection:
            for table in (schema.versions, schema.labels):
                connection.execute(table.delete())
        self.ids = {
            (kind, name): id_of(name, *PLACES[kind]) for kind in PLACES for name in ("ada", "bob", "rex")
        }
        self.settled = dict.fromkeys(PLACES)  # the label that Rex's decisions have left accepted
        for kind, name in self.ids:
            if name != "rex":
                self.save(Person(name), kind, name, None, changed(kind, None, "noun", len(self.views)), False)
                self.views |= {
                    (kind, name, tab): self.stored()[self.ids[kind, name]]["value"] for tab in range(3)
                }

    def stored(self):
        return labels_by_id(self.database, list(self.ids.values()))

    def save(self, person, kind, owner, before, value, reopen):
        (item, agent), label = PLACES[kind], self.ids[kind, owner]
        place = {"label": label, "kind": kind, "item": item, "agent": agent}
        edit = Edit(id=secrets.token_hex(16), base=None, before=before, value=value, reopen=reopen, **place)
        return save_all(self.database, [(person, edit)])[0]

    def act(self, number, kind, owner, tab, action, reopen):
        key, label, earlier = (kind, owner, tab), self.ids[kind, owner], self.stored()
        past = self.pasts.setdefault(key, [])
        if action == "look" or (action == "undo" and not past):
            self.views[key] = earlier[label]["value"]
            return
        before, value = (
            past.pop()
            if action == "undo"
            else (self.views[key], changed(kind, self.views[key], action, number))
        )
        result = self.save(REX if tab == 2 else Person(owner), kind, owner, before, value, reopen)
        if isinstance(result, RefusedError):
            assert self.stored() == earlier
            was_seen = before == earlier[label]["value"]
            assert not was_seen or (earlier[label]["status"] in ("accepted", "agreed") and not reopen)
            return
        assert self.stored() == earlier | {label: result}
        old, new = parts(earlier[label]["value"]), parts(result["value"])
        assert old - new <= parts(before) - parts(value), "lost what its remover had not seen"
        assert parts(value) - parts(before) <= new, "lost the edit itself"
        if label == self.settled[kind] and result["status"] != "accepted":
            assert reopen
            self.settled[kind] = None
        self.views[key] = result["value"]
        if action != "undo":
            past.append((value, before))

    def decide(self, number, kind, owner, action, is_own):
        earlier = self.stored()
        label = earlier[self.ids[kind, owner]]
        seen = {one["id"]: one["version"] for one in item_of(self.database, label)["labels"]}
        own = changed(kind, None, "", number) if is_own and (kind, action) == ("response", "accept") else None
        decision = Decision(action=action, seen=seen, label=label["id"], value=own, comment="Why?")
        (result,) = decide_all(self.database, REX, [decision])
        if isinstance(result, RefusedError):
            assert self.stored() == earlier
            assert action == "undo" or not label["value"] or not label["value"].get("cues", True)
            return
        later = self.stored()
        assert all(
            later[id_]["value"] == one["value"] for id_, one in earlier.items() if one["owner"] != "rex"
        )
        if action == "accept":
            self.settled[kind] = self.ids[kind, "rex"] if own else label["id"]
        elif action == "undo":
            accepted = (
                id_ for id_, one in later.items() if (one["kind"], one["status"]) == (kind, "accepted")
            )
            self.settled[kind] = next(accepted, None)
        elif self.settled[kind] in (seen if action == "reject" else [label["id"]]):
            self.settled[kind] = None


WHERE = st.sampled_from(["response", *["joint-attention"] * 3]), st.sampled_from(["ada", "ada", "bob"])
EDITING = st.tuples(st.just(Lab.act), *WHERE, st.integers(0, 2), st.sampled_from(ACTIONS), st.booleans())
DECIDING = st.tuples(st.just(Lab.decide), *WHERE, st.sampled_from(DECISIONS), st.booleans())


def test_nothing_is_lost_unseen_and_each_settled_item_has_one_answer(folder, database):
    @settings(max_examples=10, suppress_health_check=list(HealthCheck))
    @given(st.lists(st.one_of(EDITING, DECIDING), min_size=40, max_size=40))
    def check(steps):
        lab = Lab(project.database)
        for number, (step, *arguments) in enumerate(steps):
            step(lab, number, *arguments)
            accepted = {id_ for id_, label in lab.stored().items() if label["status"] == "accepted"}
            assert accepted == set(lab.settled.values()) - {None}
        out = export_labels(project, accepted_only=True, force=True).folder
        response, joint = (id_ and lab.stored()[id_]["value"] for id_ in lab.settled.values())
        responses = read_scene(out / "scenes/hall.parquet").agents["response"].drop_nulls()
        assert responses.to_list() == ([response["response"]] if response else [])
        file = out / "annotations" / JOINT_ATTENTION.file_name
        events = json.loads(file.read_text())["data"]["kitchen"].values() if file.exists() else []
        assert [one["object_category_level_1"] for one in events] == ([joint["noun"]] if joint else [])

    with Project(folder, database) as project:
        check()
