"""Two changes to one value."""

import pytest
from annotating import event

from alongside.annotate.merging import merge
from alongside.annotate.values import checked

LEFT, RIGHT, MOVED, OTHER = [10, 10, 50, 50], [800, 10, 50, 50], [20, 20, 50, 50], [900, 90, 50, 50]


def merged(before, mine, theirs, kind="joint-attention"):
    values = [checked(kind, event(**before | fields)) for fields in ({}, mine, theirs)]
    value, clashes = merge(kind, *values)
    return clashes or {name: value[name] for name in mine | theirs}


@pytest.mark.parametrize(
    ("before", "mine", "theirs", "wanted"),
    [
        ({}, {"noun": "pan"}, {"end": 2.5}, {"noun": "pan", "end": 2.5}),
        ({}, {"noun": "pan"}, {"noun": "Pan", "end": 2.5}, {"noun": "pan", "end": 2.5}),
        ({}, {"noun": "pan"}, {"noun": "pot"}, ["noun"]),
        ({}, {"cues": ["gaze"]}, {"cues": ["action", "verbal"]}, {"cues": ["action", "gaze"]}),
        (
            {"boxes": [LEFT, RIGHT]},
            {"boxes": [MOVED, RIGHT]},
            {"boxes": [LEFT, OTHER]},
            {"boxes": [MOVED, OTHER]},
        ),
        ({"boxes": [LEFT]}, {"boxes": [MOVED]}, {"boxes": []}, ["boxes"]),
        ({}, {"end": 1.2}, {"frame": 45, "time": 1.5}, ["frame", "time", "start", "end"]),
        ({"note": "Red"}, {"note": "Red one"}, {"note": "Red cup"}, {"note": "Red one cup"}),
        ({"note": ""}, {"note": "Mine"}, {"note": "Theirs"}, {"note": "Mine\nTheirs"}),
        ({"note": "Mi"}, {"note": "Mine"}, {"note": "Mi\nTheirs"}, {"note": "Mine\nTheirs"}),
        ({"note": "a b c"}, {"note": "b c"}, {"note": "a b d"}, {"note": "b d"}),
        ({"note": "a b"}, {"note": "a c"}, {"note": "a d"}, ["note"]),
        ({"note": ""}, {"note": "a" * 15_000}, {"note": "b" * 15_000}, ["note"]),
    ],
)
def test_changes_are_both_kept_or_their_clash_is_named(before, mine, theirs, wanted):
    assert merged(before, mine, theirs) == wanted


def test_a_merge_keeps_to_the_tasks_rules_and_never_deletes_a_change():
    assert merged({"cues": []}, {"cues": ["implicit"]}, {"cues": ["verbal"]}, "anticipation") == ["cues"]
    assert merged({"boxes": []}, {"boxes": [LEFT]}, {"boxes": [RIGHT]}, "handover") == ["boxes"]
    before, changed = (checked("handover", event(noun=noun)) for noun in ("pan", "pot"))
    assert merge("handover", before, None, changed) == (changed, ["label"])
    assert merge("handover", before, changed, None) == (None, ["label"])
