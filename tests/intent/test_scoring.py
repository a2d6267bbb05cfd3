"""Expected values are worked out from the paper's text and the released scorer's rules."""

import json
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alongside import AlongsideError
from alongside.intent import CONVENTIONS, parse, read_participants, score
from alongside.intent.json_extraction import official_object
from alongside.intent.tasks import HANDOVER
from alongside.intent.taxonomy import Synonyms


def scored(folder, task, pairs, **options):
    (folder / "said").mkdir(exist_ok=True)
    for at, (_, said) in enumerate(pairs):
        if said is not None:
            (folder / f"said/r_{at:06d}.txt").write_text(
                said if isinstance(said, str) else json.dumps([said])
            )
    (folder / "a.json").write_text(
        json.dumps({"data": {"r": {f"{at:06d}": p[0] for at, p in enumerate(pairs)}}})
    )
    return score(folder / "said", task, folder / "a.json", **options).as_json()


def test_handover(tmp_path):
    true = {
        "bbox": [0, 0, 100, 100],
        "delivering_flow": "LTR",
        "initiator": "left",
        "initiation_type": ["Verbal"],
    }
    true |= {"object_category_level_1": "olive_oil", "start_time": 10.0, "end_time": 11.0, "skip": None}
    right = {
        "object bounding box": [0, 0, 100, 100],
        "delivering flow": "<left to right>",
        "initiator": "<left>",
    }
    right |= {"initiation type": "<verbal>", "object category": "Olive Oil", "handover happen offset": 1.25}
    half = right | {
        "object bounding box": [0, 0, 100, 50],
        "object category": "",
        "initiation type": ["<verbal>"],
    }
    off = right | {"object bounding box": None, "object category": "oil", "handover happen offset": "soon"}
    pairs = [
        (true, off),
        (true, f"[1] So: ```json\n{json.dumps(right)}```"),
        (true, half),
        (true, "No."),
        (true, None),
    ]
    found = scored(
        tmp_path, "handover", [*pairs, (true | {"skip": True, "initiator": "?"}, right), (None, right)]
    )
    assert found["strict"] == {
        "iou50": 0.2,
        "flow": 0.6,
        "initiator": 0.6,
        "cue": 0.6,
        "category": 0.2,
        "tth": 0.4,
    }
    # Miss, hit, hit: precision 2/3 at the seven recalls from 0 to 0.6.
    assert found["official"] == pytest.approx(
        {"iou50": 14 / 33, "flow": 1, "initiator": 1, "cue": 2 / 3, "category": 1, "tth": 1}
    )
    assert found["outcomes"] == {"answered": 3, "unparsable": 1, "missing": 1}
    assert found["left_out"] == {"events marked skip": 1, "events without labels": 1}
    with pytest.raises(AlongsideError, match="answers to handover"):
        score(tmp_path / "said", "anticipation", tmp_path / "a.json")
    with pytest.raises(AlongsideError, match="events of handover"):
        scored(tmp_path, "anticipation", [(true, {"action verb": "cut"})] * 7)


def test_anticipation(tmp_path):
    true = {
        "bbox": [281.6, 140.8, 140.8, 140.8],
        "annot_type": "O",
        "verbs": ["cut", "grab"],
        "nouns": ["leek"],
    }
    true |= {"nouns_level2": ["vegetable"], "nouns_level3": ["vegetable_or_fruit"]}
    said = {"object bounding box": [100, 200, 200, 300], "cue type": "<other>", "action verb": "take"}
    other = true | {"bbox": [], "annot_type": None, "nouns": ["onion"], "verbs": None}
    pairs = [
        (true, said | {"action noun": "poireau"}),
        (true | {"annot_type": "o"}, said | {"action noun": "onions"}),
    ]
    (tmp_path / "more.toml").write_text('[nouns]\nleek = ["poireau"]')
    found = scored(
        tmp_path, "anticipation", [*pairs, (other, {"action noun": "fruit"})], synonyms=tmp_path / "more.toml"
    )
    assert found["strict"] == {"iou50": 1, "cue": 1, "verb": 1, "category": 1 / 3}
    assert found["official"] == {"iou50": 1, "cue": 0.5, "verb": 0, "category": 0}
    assert found["levels"] == {"strict": {1: 1 / 3, 2: 2 / 3, 3: 2 / 3}, "official": {1: 0, 2: 0, 3: 1 / 3}}


def test_an_empty_true_noun_matches_anything_only_officially(tmp_path):
    found = scored(tmp_path, "anticipation", [({"nouns": ["", "pan"]}, {"action noun": "leek"})])
    assert (found["strict"]["category"], found["official"]["category"]) == (0, 1)


def test_boxes_in_pixels_follow_a_smaller_picture():
    convention = CONVENTIONS["qwen2.5"].within(401_408)
    assert convention.image_size(HANDOVER) == (896, 448)
    assert parse('{"box": [448, 0, 896, 224]}', HANDOVER, convention).box == (704, 0, 704, 352)


def test_joint_attention(tmp_path):
    true = {
        "bounding_boxes": [[0, 0, 9, 9], None, []],
        "cue_types": ["communication"],
        "object_category_level_1": "knife",
    }
    said = {"left object bounding box": [0, 0, 9, 9], "right object bounding box": [0, 0, 9, 9]}
    both = true | {"bounding_boxes": [[800, 0, 9, 9], [0, 0, 9, 9]], "cue_types": None}
    pairs = [(true, said | {"cue type": ["<verbal>"], "object category": "knives"}), (both, said)]
    found = scored(tmp_path, "joint-attention", pairs)
    assert found["strict"] == {"iou50_left": 1, "iou50_right": 0, "cue": 1, "category": 0.5}
    assert found["official"] == {"iou50_left": 1, "iou50_right": 1, "cue": 1, "category": 0.5}
    bare = "import sys; sys.modules.update(av=None, pydantic_ai=None); from alongside.cli import main; main()"
    line = [
        "intent",
        "score",
        "--task",
        "joint-attention",
        "--annotations",
        "a.json",
        "--answers",
        "said",
        "--json",
    ]
    printed = subprocess.check_output([sys.executable, "-c", bare, *line], cwd=tmp_path)
    assert json.loads(printed)["strict"] == found["strict"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ('[{"a": 1}, {"a": 2}]', {"a": 1}),
        ('{"a": 1} or {"a": 2}', {"a": 2}),
        ('[1, {"a": 1}]', None),
        ("{}", {}),
    ],
)
def test_the_released_scorers_choice_of_object(text, found):
    assert official_object(text) == found


@given(st.integers(0, 60), st.text(max_size=4))
def test_damaged_files_are_read_or_refused(tmp_path_factory, at, junk):
    path = tmp_path_factory.getbasetemp() / "damaged"
    for text, read in (
        ("recording,leader,helper\na,1,2\n", read_participants),
        ('[nouns]\na = ["b"]', Synonyms),
    ):
        path.write_text(text[:at] + junk + text[at + 1 :], "utf-8")
        with suppress(AlongsideError):
            assert read(path)
    text = '[{"box": [1, 2, 3, 4], "seconds": 1.5, "cues": ["verbal"]}]'
    answer = parse(text[:at] + junk + text[at + 1 :], HANDOVER, CONVENTIONS["claude"])
    assert answer is None or all(box.width > 0 for box in answer.boxes.values())


def by_recording(folder, *recordings):
    """Each recording is a list of whether its events were answered right. No label has levels 2 and 3."""
    labels = {}
    for name, marks in enumerate(recordings):
        for at, is_right in enumerate(marks):
            labels.setdefault(f"r{name}", {})[f"{at:06d}"] = {"bbox": [0, 0, 704, 704], "nouns": ["leek"]}
            said = {"action noun": "leek" if is_right else "pan"}
            said["object bounding box"] = [0, 0, 500, 500 if is_right else 9]
            (folder / f"r{name}_{at:06d}.txt").write_text(json.dumps([said]))
    (folder / "a.json").write_text(json.dumps({"data": labels}))
    return score(folder, "anticipation", folder / "a.json")


def test_two_recordings_give_a_wide_interval_and_no_events_no_score(tmp_path, monkeypatch):
    monkeypatch.setattr("gc.disable", lambda: pytest.fail("The collector is the host's"))
    scores = by_recording(tmp_path, [1, 0] * 4, [1, 1, 1, 0, 0])
    value, (low, high), events = scores.strict["category"]
    assert (value, events) == (7 / 13, 13)
    assert 0 <= low < 0.29  # which is where Wilson's interval of 13 independent events ends
    assert 0.77 < high <= 1
    assert scores.official["iou50"].interval is None
    assert scores.official["category_2"] == scores.strict["category_2"] == (None, None, 0)
    assert scores.as_json()["levels"]["official"][2] is None


@pytest.mark.parametrize("marks", [[1, 1], [1, 0]])
def test_no_interval_is_without_width(tmp_path, marks):
    scores = by_recording(tmp_path, *[[1, 1]] * 5, *[marks] * 5)
    assert scores.strict["category"].interval[0] < 0.85
    value, interval, _ = scores.official["iou50"]
    assert interval is None if all(marks) else interval[0] < value < interval[1]
