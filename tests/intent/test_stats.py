import json
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alongside import AlongsideError
from alongside.intent import describe
from alongside.intent.events import Event, write_events
from alongside.intent.participants import read_demographics
from alongside.intent.recordings import recordings_in
from alongside.intent.tasks import HANDOVER

PAIRS = "recording,leader,helper,leader age,helper age,Leader_gender\na,01,2,31,,Female\nb,3,1,24.0,32,male\n"


def test_the_tables_and_the_page(alongside, copy):
    name, recording = next(iter(recordings_in(copy).items()))
    recording.transcript_path("leader").write_text(
        '{"segments": [{"start": 3, "end": 4, "text": "Olive oil!"}]}'
    )
    recording.transcript_path("helper").unlink()
    levels = {f"object_category_level_{n}": one for n, one in enumerate(("olive_oil", "oil", "<i>food"), 1)}
    oil = HANDOVER.label(**levels, start_time=1, end_time=3, delivering_flow="ltr")
    labels = {150: oil, 60: oil, 61: oil.model_copy(update={"transcript_10s": "Some oil."}), 62: None}
    events = [Event(name, *one) for one in (labels | {63: HANDOVER.label(skip=True)}).items()]
    write_events(
        [*events, Event("absent", 1, oil)], copy / "annotations" / HANDOVER.file_name, version="1", force=True
    )
    Path("people.csv").write_text("Participant;Sex;Ethnicity\r\n1;F;\r\n2;f;x\r\n02;f;x\r\n3;M;N/A\r\n")
    found = json.loads(alongside(f"intent stats {copy} --participants people.csv --report s.html --json")[1])
    assert (found["recordings"], found["hours"], [*found["without_video"]]) == (
        4,
        pytest.approx(48 / 3600),
        ["absent"],
    )
    assert found["demographics"] == {"gender": {"f": 2, "m": 1}, "ethnicity": {"not given": 2, "x": 1}}
    assert found["tasks"]["joint-attention"]["events_per_hour"] == pytest.approx(900)  # one in 4 s
    handovers = found["tasks"]["handover"]
    assert [handovers[key] for key in ("events", "unlabelled", "skipped", "transcribed")] == [6, 1, 1, 3]
    assert handovers["events_per_hour"] == pytest.approx(5 * 75)
    assert handovers["mentions"] == {"level_1": 1 / 3, "level_2": 2 / 3, "level_3": 0, "any": 2 / 3}
    assert (handovers["times_to_handover"], handovers["counts"]["flows"]) == ([2] * 4, {"left to right": 4})
    figures = re.findall(r'application/json">(.*?)</script>', Path("s.html").read_text())
    rings = json.loads(figures[-1])["data"][0]
    assert (rings["labels"], rings["parents"]) == (["&lt;i&gt;food", "oil", "olive oil"], ["", "0", "1"])
    assert "Table S7" in alongside(f"intent stats {copy} --split test")[1]
    with pytest.raises(AlongsideError, match="has no demographics"):
        describe(copy, participants=copy / "participants.csv")


def test_demographics_by_role(tmp_path):
    (path := tmp_path / "p.csv").write_text(PAIRS)
    first = {"1": {"age": "31", "gender": "female"}, "2": {}}
    assert read_demographics(path, {"a"}) == first
    assert read_demographics(path) == first | {"3": {"age": "24", "gender": "male"}}


@given(st.integers(0, len(PAIRS)), st.text(max_size=4))
def test_damaged_demographics_are_read_or_refused(tmp_path_factory, at, junk):
    (path := tmp_path_factory.getbasetemp() / "people").write_text(
        PAIRS[:at] + junk + PAIRS[at + 1 :], "utf-8"
    )
    with suppress(AlongsideError):
        assert all(person for person in read_demographics(path))
