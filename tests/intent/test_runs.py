import json
from pathlib import Path

import numpy as np
import pytest

from alongside import AlongsideError
from alongside.capture.audio import read_sound
from alongside.capture.transcript import Transcript
from alongside.capture.video import read_frames
from alongside.intent import (
    CONVENTIONS,
    Card,
    Inputs,
    Moment,
    Reply,
    Samples,
    disjoint_splits,
    export_answers,
    load_model,
    read_participants,
    run,
    say,
    score,
    true_answer,
)
from alongside.intent.answer_folder import AnswerFolder
from alongside.intent.events import Event, write_events
from alongside.intent.recordings import recordings_in
from alongside.intent.speech import phrases_in
from alongside.intent.tasks import ANTICIPATION, TASKS


class Knowing:
    def __init__(self, samples, boxes):
        self.card, self.labels = Card(name="<b>", boxes=boxes), {one.key: one.label for one in samples.events}

    def reply(self, moment):
        answer = true_answer(self.labels[moment.key], moment.task)
        return Reply(say(answer, moment.task, CONVENTIONS[self.card.boxes]))


@pytest.mark.parametrize(
    ("task", "boxes"), list(zip(TASKS, ["yxyx_1000", "claude", "xyxy_999"], strict=True))
)
def test_true_answers_score_one_here_and_exported(task, boxes, example, tmp_path):
    samples = Samples(example, task, "all", Inputs(gaze=True))[:3]
    run(Knowing(samples, boxes), samples, tmp_path / "run")
    export_answers(tmp_path / "run", tmp_path / "out")
    for scores in (score(tmp_path / "run"), score(tmp_path / "out", task, samples.annotations)):
        found = scores.as_json()
        assert ({*found["strict"].values(), *found["official"].values()}, found["used_gaze"]) == ({1}, True)


def test_nothing_after_the_prediction_frame_is_given(copy):
    name, recording = next(iter(recordings_in(copy).items()))
    events = [Event(name, frame, None) for frame in (0, 385, 490, 600)] + [Event("absent", 9, None)]
    write_events(events, copy / "annotations" / ANTICIPATION.file_name, version="1", force=True)
    words = [
        {"word": "past", "start": 12, "end": 12.5},
        {"word": "7"},
        {"word": "late", "start": 12.9, "end": 13},
    ]
    segment = {"start": 12, "end": 13, "text": "past 7 late", "words": words}
    recording.transcript_path("helper").write_text(json.dumps({"segments": [segment]}))
    recording.transcript_path("leader").unlink()
    found = {
        one.event.frame: one for one in Samples(copy, "anticipation", "all", Inputs(gaze=True)).read_each()
    }
    moment, frames = found[385].moment, list(read_frames(recording.video("helper")))
    for still, number in zip(moment.stills, (85, 159, 234, 309, 384, 385), strict=True):
        assert np.array_equal(still.pixels, frames[number].pixels((1408, 1408)))
    assert [one.text for one in moment.speech] == ["past"]
    assert -0.1 < moment.gaze["helper"][:, 0].max() <= 0
    assert found[385].notes == ("near words without times", "without the leader's transcript")
    assert (len(found[0].moment.stills), found[0].notes[0]) == (1, "in the first 10 s")
    assert "just past the video's end" in found[490].notes
    assert ("ends over a second" in found[600].reason, "is no file" in found[9].reason) == (True, True)
    heard = Samples(copy, "anticipation", "all", Inputs(False, "audio")).only(events[1:2])[0].moment
    assert (len(heard.stills), heard.speech) == (1, None)
    assert np.array_equal(heard.sound, read_sound(recording.video("helper"), 16000, 385 / 30 - 10, 385 / 30))
    transcript = Transcript.model_validate({"segments": [segment]})
    assert [phrases_in(transcript, 3, 12.9, untimed=one)[0].text for one in (True, False)] == [
        "past 7",
        "past",
    ]


def test_the_baselines_follow_the_training_labels(tmp_path):
    labels = [
        ANTICIPATION.label(verbs=[verb], bbox=[0, 0, side, 20]) for verb, side in [("cut", 10), ("mix", 40)]
    ]
    events = [Event("r", frame, labels[frame % 3 == 0]) for frame in range(3)]
    write_events(events, tmp_path / "annotations" / ANTICIPATION.file_name, version="1")
    models = [
        load_model(name, training=Samples(tmp_path, "anticipation")) for name in ("most-frequent", "random")
    ]
    usual, drawn = (
        [json.loads(one.reply(Moment(ANTICIPATION, (), key=str(n))).text) for n in range(300)]
        for one in models
    )
    assert (usual[0]["verb"], usual[0]["box"], drawn[0]["box"]) == (
        "cut",
        [694, 694, 714, 714],
        [0, 0, 20, 20],
    )
    assert sum(one["verb"] == "mix" for one in drawn) == pytest.approx(100, abs=25)


def test_people_stay_on_one_side(tmp_path):
    (tmp_path / "p.csv").write_text(
        "\ufeffPairs\r\nRecording;Leader;Helper\r\na;01;x\r\n;;\r\nb;1;y\r\nc;Y;z\r\nd;v;w\r\n", "utf-8"
    )
    assert disjoint_splits(read_participants(tmp_path / "p.csv")) == {"train": ["a", "b", "c"], "test": ["d"]}


def test_the_commands(alongside, example):
    assert alongside(f"intent split {example}/participants.csv --out own")[0] == 0
    assert (
        alongside(f"intent run {example} --task joint-attention --model random --split own/test.txt --out a")[
            0
        ]
        == 0
    )
    assert "Category, level 3" in alongside("intent score --answers a --report a.html")[1]
    assert Path("a.html").read_text().count("data:image/jpeg") == 4
    assert "4 answered" in alongside("intent export --answers a")[1]
    status, _, message = alongside(f"intent run {example} --task handover --model random --official")
    assert (status, "looks at no input" in message) == (2, True)


def test_version_1_opens():
    folder = AnswerFolder(Path(__file__).with_name("version1"))
    assert (folder.manifest.model.name, folder.tally().outcomes) == ("random", {"answered": 1})


def test_a_second_run_in_the_folder_is_refused(example, tmp_path):
    def again(done):
        with pytest.raises(AlongsideError, match="Another command is writing"):
            run(model, samples, tmp_path, force=True)

    samples = Samples(example, "joint-attention")[:2]
    model = load_model("random", training=samples)
    assert run(model, samples, tmp_path, progress=again).tally().outcomes == {"answered": 2}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["answers.json", "replies"]


def test_force_deletes_the_old_replies_and_nothing_else(example, tmp_path):
    samples = Samples(example, "joint-attention")
    model = load_model("random", training=samples)
    run(model, samples[:3], tmp_path)
    (tmp_path / "replies/notes.txt").write_text("mine")
    assert list(run(model, samples[:1], tmp_path, force=True).records) == [samples.events[0].key]
    left = {path.name for path in tmp_path.rglob("*")}
    assert left == {"answers.json", "replies", "notes.txt", f"{samples.events[0].key}.json"}
