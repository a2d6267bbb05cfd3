"""Reading and writing answers in CoMind's official layout: one `<recording>_<frame>.txt` per event."""

import json
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike, new_folder
from alongside.files.json_file import read_json
from alongside.intent.answer_folder import MANIFEST, AnswerFolder, files_in
from alongside.intent.answers import FIELDS, FLOWS, Answer, parse
from alongside.intent.asking import answer_in
from alongside.intent.box_conventions import Convention, convention_named, released_convention
from alongside.intent.json_extraction import JsonObject, official_object
from alongside.intent.tasks import ANTICIPATION, HANDOVER, Task, task_named

CONFIG, EXPORTED = "run_config.json", "exported.json"


class ParsedReply(NamedTuple):
    """One reply, as we parse it (`answer`) and as CoMind's scorer does (`said`)."""

    answer: Answer | None
    said: JsonObject | None
    outcome: str  # "answered" if we could read it


class Submission(NamedTuple):
    given: dict[str, ParsedReply]  # by the file's name
    convention: Convention  # of what is `said`
    name: str
    used_gaze: bool
    events: set[str] | None  # those that were to be answered, where known


class _Config(BaseModel):
    bbox_format: str | None = None


class _Exported(BaseModel):
    """The run's details for which the official layout has no place."""

    version: int = 1
    model: str
    used_gaze: bool = False
    events: list[str] | None = None


def from_run(folder: AnswerFolder) -> Submission:
    """A run's replies. Official scores are computed from what `export_answers` would write."""
    task, card, given = task_named(folder.manifest.task), folder.manifest.model, {}
    for key, record in folder.records.items():
        if reply := record.reply:
            answer = answer_in(reply, task, card)
            outcome = "answered" if answer else "unparsable" if reply.outcome == "answered" else reply.outcome
            given[key] = ParsedReply(answer, None if answer is None else _released(answer, task), outcome)
    used_gaze = any(record.used_gaze for record in folder.records.values())
    return Submission(given, released_convention(task), card.name, used_gaze, set(folder.manifest.events))


def from_files(path: Path, task: Task, boxes: str | None = None) -> Submission:
    config = read_json(path / CONFIG, _Config) if (path / CONFIG).is_file() else _Config()
    ours = (
        read_json(path / EXPORTED, _Exported) if (path / EXPORTED).is_file() else _Exported(model=path.name)
    )
    convention, given = convention_named(boxes or config.bbox_format or released_convention(task).name), {}
    for key, content in files_in(path, ".txt"):
        if "_" in key:
            said = official_object(text := content.decode(errors="replace"))
            answer = parse(text, task, convention, said)
            given[key] = ParsedReply(answer, said, "answered" if answer else "unparsable")
    keys = Counter(key for one in given.values() for key in one.said or ())
    found = {other: sum(keys[key] for key in fields.values()) for other, fields in FIELDS.items()}
    if found[likeliest := max(found, key=found.__getitem__)] > found[task]:
        raise AlongsideError(f"{path} holds answers to {likeliest.name}, not {task.name}. Check --task.")
    return Submission(given, convention, ours.model, ours.used_gaze, set(ours.events or ()) or None)


def export_answers(answers: PathLike, out: PathLike, *, force: bool = False) -> dict[str, int]:
    """Write a run's answers in the official layout, and count the events by outcome.

    A reply without a usable answer gets an empty file. An event without a reply gets no file.
    """
    if not (Path(answers) / MANIFEST).is_file():
        raise AlongsideError(f"{answers} has no {MANIFEST}. Give the folder that `intent run` wrote.")
    given, convention, name, used_gaze, events = from_run(folder := AnswerFolder(Path(answers)))
    stale = {path.stem for path in Path(out).glob("*_[0-9]*.txt")} - {*given}
    if stale and force:  # they would be scored as this run's
        raise AlongsideError(f"{out} has answers to other events, such as {min(stale)}. Choose a new folder.")
    with new_folder(out, marker=EXPORTED, force=force) as scratch:
        for key, one in given.items():
            (scratch / f"{key}.txt").write_text("" if one.said is None else json.dumps([one.said]) + "\n")
        (scratch / CONFIG).write_text(_Config(bbox_format=convention.name).model_dump_json())
        about = _Exported(model=name, used_gaze=used_gaze, events=folder.manifest.events)
        (scratch / EXPORTED).write_text(about.model_dump_json(), "utf-8")
    return dict(Counter(given[key].outcome if key in given else "missing" for key in sorted(events or ())))


def _released(answer: Answer, task: Task) -> JsonObject:
    listed = sorted(answer.cues, reverse=True)
    cues: str | list[str] = listed
    if task == ANTICIPATION:
        cues = " and ".join(listed).replace("implicit", "other")
    elif task == HANDOVER and (len(listed) == 1 or listed == ["verbal", "gestural"]):
        cues = " and ".join(listed)  # other mixes survive only as lists
    values = answer._asdict() | {"cues": cues, "flow": answer.flow and FLOWS[answer.flow]}
    values |= {name: released_convention(task).write(box, task) for name, box in answer.boxes.items()}
    return {released: values[name] for name, released in FIELDS[task].items()}
