"""The columns of CoMind's Tables 2 to 4, from a run's folder or from official answer files."""

from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from alongside.checks import check_count
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.intent.answer_folder import MANIFEST, AnswerFolder
from alongside.intent.answers import Answer
from alongside.intent.events import Entry, Event, read_entries
from alongside.intent.official_files import ParsedReply, Submission, from_files, from_run
from alongside.intent.scoring.intervals import ByRecording, Score
from alongside.intent.scoring.official import BOXES, average_precision, official_marks
from alongside.intent.scoring.strict import CATEGORIES, Marks, StrictMarker
from alongside.intent.splits import ALL, read_split
from alongside.intent.tasks import ANTICIPATION, HANDOVER, JOINT_ATTENTION, Task, task_named
from alongside.intent.taxonomy import Synonyms

METRICS = {
    JOINT_ATTENTION: ("iou50_left", "iou50_right", "cue", "category"),
    ANTICIPATION: ("iou50", "cue", "verb", "category"),
    HANDOVER: ("iou50", "flow", "initiator", "cue", "category", "tth"),
}
_MISSING = ParsedReply(None, None, "missing")


class ScoredEvent(NamedTuple):
    event: Event
    answer: Answer | None
    outcome: str
    marks: Marks  # the strict ones


class Scores(NamedTuple):
    task: Task
    model: str
    annotations: Path
    strict: dict[str, Score]  # METRICS, then category_2 and category_3
    official: dict[str, Score]
    judged: list[ScoredEvent]
    left_out: dict[str, int]
    used_gaze: bool

    @property
    def outcomes(self) -> dict[str, int]:
        return dict(Counter(one.outcome for one in self.judged).most_common())

    def as_json(self) -> dict[str, Any]:
        modes, headline = {"strict": self.strict, "official": self.official}, METRICS[self.task]

        def by_mode(part: str) -> dict[str, dict[str, Any]]:
            return {
                mode: {name: getattr(one, part) for name, one in of.items()} for mode, of in modes.items()
            }

        values = by_mode("value")
        return {
            "task": self.task.name,
            "model": self.model,
            **{
                mode: {name: of[name] for name in headline if of[name] is not None}
                for mode, of in values.items()
            },
            "levels": {
                mode: {level: of[name] for level, name in CATEGORIES.items()} for mode, of in values.items()
            },
            "intervals": by_mode("interval"),
            "denominators": by_mode("events"),
            "events": len(self.judged),
            "outcomes": self.outcomes,
            "unanswered": {one.event.key: one.outcome for one in self.judged if one.answer is None},
            "left_out": self.left_out,
            "used_gaze": self.used_gaze,
        }


def score(
    answers: PathLike,
    task: str | Task | None = None,
    annotations: PathLike | None = None,
    *,
    split: str | None = None,
    boxes: str | None = None,
    synonyms: PathLike | None = None,
    seed: int = 0,
) -> Scores:
    """Score a run's folder, or official answer files, which also need `task` and `annotations`."""
    check_count("seed", seed, 0, 2**63)
    task, annotations, submission = _open(Path(answers), task, annotations, boxes)
    entries = read_entries(annotations, task)
    chosen, left_out = _chosen(
        entries, submission, read_split(annotations.resolve().parent.parent, split or ALL)
    )
    # A file's frame number may lack leading zeros. Only the official score then counts it as missing.
    given = {_padded(key): one for key, one in submission.given.items()} | submission.given
    if not any(event.key in given for event, *_ in entries):
        raise AlongsideError(
            f"{answers} has no <recording>_<frame>.txt or reply for any event of {annotations}."
        )
    if not chosen:
        raise AlongsideError(
            f"{annotations} has no labels for these events, as in CoMind's test split. Run on --split train, "
            "or send the files of `intent export` to the leaderboard."
        )
    if unknown := len({*map(_padded, submission.given)} - {event.key for event, *_ in entries}):
        left_out["answers to no event"] = unknown
    labels = (event.label for event, *_ in entries if event.label)
    marker = StrictMarker(task, labels, Synonyms(Path(synonyms) if synonyms else None))
    judged, released = list[ScoredEvent](), list[Marks]()
    for event, original_key, fields in chosen:
        assert event.label is not None
        answer, said, outcome = given.get(event.key, _MISSING)
        if submission.events is None:
            said = submission.given.get(original_key, _MISSING).said
        judged.append(ScoredEvent(event, answer, outcome, marker.marks(event.label, answer)))
        released.append(
            {} if said is None else official_marks(task, event.label, fields, said, submission.convention)
        )
    by_recording = ByRecording([event.recording for event, *_ in chosen], seed)
    strict, official = {}, {}
    for name in dict.fromkeys([*METRICS[task], *CATEGORIES.values()]):
        strict[name] = by_recording.score([one.marks[name] for one in judged])
        statistic = average_precision if name in BOXES.values() else None
        official[name] = by_recording.score([marks.get(name) for marks in released], statistic)
    return Scores(
        task, submission.name, annotations, strict, official, judged, left_out, submission.used_gaze
    )


def _open(
    answers: Path, task: str | Task | None, annotations: PathLike | None, boxes: str | None
) -> tuple[Task, Path, Submission]:
    if not answers.exists():
        raise AlongsideError(f"{answers} does not exist. Check the path.")
    if not (answers / MANIFEST).is_file():
        if task is None or annotations is None:
            raise AlongsideError(f"{answers} is no folder of `intent run`, so give --task and --annotations.")
        return task_named(task), Path(annotations), from_files(answers, task_named(task), boxes)
    folder = AnswerFolder(answers)
    asked = task_named(folder.manifest.task)
    if task_named(task or asked) != asked:
        raise AlongsideError(f"{answers} holds answers to {asked.name}. Leave out --task.")
    if boxes is not None:
        raise AlongsideError(f"{answers} was asked for boxes as {folder.manifest.model.boxes}. Drop --boxes.")
    return (
        asked,
        Path(annotations or Path(folder.manifest.data, "annotations", asked.file_name)),
        from_run(folder),
    )


def _chosen(
    entries: list[Entry], submission: Submission, recordings: set[str] | None
) -> tuple[list[Entry], dict[str, int]]:
    def reason(event: Event) -> str | None:
        if recordings is not None and event.recording not in recordings:
            return "events of other splits"
        if event.is_skipped:
            return "events marked skip"
        if submission.events is not None and event.key not in submission.events:
            return "events outside the run"
        return "events without labels" if event.label is None else None

    reasons = [reason(entry.event) for entry in entries]
    chosen = [entry for entry, why in zip(entries, reasons, strict=True) if why is None]
    return chosen, dict(Counter(filter(None, reasons)))


def _padded(key: str) -> str:
    recording, _, frame = key.rpartition("_")
    return f"{recording}_{frame.lstrip('0').zfill(6)}"
