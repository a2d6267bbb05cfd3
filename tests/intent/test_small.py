"""With a detector that is told what is on the counter. tests/intent/test_pretrained.py has a real one."""

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import expit

from alongside import AlongsideError
from alongside.intent import Inputs, Samples, ask, load_model
from alongside.intent.events import Event, write_events
from alongside.intent.models.small.regression import Regression
from alongside.intent.recordings import Recording
from alongside.intent.tasks import ANTICIPATION, HANDOVER

FRAME = np.zeros((100, 100, 3), np.uint8)
PLACES = {"knife": 0.2, "olive_oil": 0.5, "pan": 0.8}  # across the view


def sees_all(pixels, nouns):
    boxes = np.array([(PLACES[noun], 0.5, 0.2, 0.2) for noun in nouns])
    return boxes, np.log(0.001 + 0.3 * np.eye(len(nouns)))


def trained(folder, task, labels, sentences):
    """On a recording with a transcript and no video."""
    path = Recording(folder / "recordings" / "r").transcript_path("leader")
    path.parent.mkdir(parents=True)
    spoken = (
        f'{{"start": {20 * n + 19}, "end": {20 * n + 19.5}, "text": "{one}"}}'
        for n, one in enumerate(sentences)
    )
    path.write_text(f'{{"segments": [{", ".join(spoken)}]}}')
    events = [Event("r", 600 * n, task.label(**label)) for n, label in enumerate(labels, 1)]
    write_events(events, folder / "annotations" / task.file_name, version="1")
    return load_model("small", training=Samples(folder, task, "all", Inputs(gaze=True)), detector=sees_all)


def test_speech_priors_and_gaze_each_have_their_say(tmp_path):
    done = [("pass", "knife", "A"), ("add", "olive_oil", "A"), ("grab", "pan", "G"), ("grab", "pan", "G")] * 4
    labels = [{"verbs": [verb], "nouns": [noun], "annot_type": cue} for verb, noun, cue in done]
    sentences = [f"{verb} the {noun.replace('_', ' ')}" * (cue == "A") for verb, noun, cue in done]
    model = trained(tmp_path, ANTICIPATION, labels, sentences)
    silent, spoken, looked = (
        ask(model, ANTICIPATION, FRAME, **given).answer
        for given in ({}, {"speech": {"leader": "Pass the knives."}}, {"gaze": {"helper": (0.5, 0.5)}})
    )
    assert (silent.category, silent.verb, silent.cues) == ("pan", "grab", {"gestural"})
    assert (spoken.category, spoken.verb, spoken.cues) == ("knife", "pass", {"verbal"})
    assert (looked.category, looked.box) == ("olive oil", pytest.approx((40, 40, 20, 20), abs=0.1))
    with pytest.raises(AlongsideError, match="from 0 to 1"):
        ask(model, ANTICIPATION, FRAME, gaze={"helper": (640, 480)})


@pytest.mark.parametrize(("flow", "x"), [("ltr", 35), ("rtl", 85)])
def test_a_handovers_box_is_in_the_givers_view(flow, x, tmp_path):
    label = {"object_category_level_1": "pan", "delivering_flow": flow, "start_time": 1, "end_time": 2.4}
    answer = ask(trained(tmp_path, HANDOVER, [label], []), HANDOVER, FRAME).answer
    assert (answer.flow, answer.seconds, answer.box.x) == (flow, 1.5, pytest.approx(x, abs=0.1))


def test_the_regression_finds_the_most_probable_weights():
    """By symmetry each weight is ±w, and at the optimum w is the three residuals' sum."""
    regression = Regression([({"a": 1.0}, "x"), ({"b": 1.0}, "y")] * 3)
    weight = brentq(lambda w: 3 * (1 - expit(2 * w)) - w, 0, 3)
    assert regression.probabilities({"a": 1.0, "new": 1.0})["x"] == pytest.approx(expit(2 * weight), abs=1e-4)
