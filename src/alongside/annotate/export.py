"""Labelled scenes and CoMind's annotation files, with an account of every label."""

import json
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from alongside.annotate.comind import as_comind
from alongside.annotate.consensus import WRITTEN, outcomes
from alongside.annotate.export_recordings import add_recordings
from alongside.annotate.export_scenes import write_scenes
from alongside.annotate.media import unless_damaged
from alongside.annotate.project import Project
from alongside.annotate.store.database import Row
from alongside.annotate.store.listing import all_labels, credits_of
from alongside.annotate.values import RESPONSE, Event, missing
from alongside.capture.transcript import Transcript
from alongside.errors import AlongsideError
from alongside.files.annotation_export import EXPORT_MARKER
from alongside.files.atomic import PathLike, new_folder
from alongside.intent import events
from alongside.intent.speech import phrases_in
from alongside.intent.tasks import CONTEXT, TASKS, Task

VERSION = 1
_PLACE, _MAKING = ("id", "kind", "item", "agent"), ("owner", "source", "author", "origin", "suggestion_shown")
_CREDITS = ("corrected_by", "reviewed_by")
_ACCOUNTED = ("outcome", *_PLACE, *_MAKING, *_CREDITS, "status", "value")


class Export(NamedTuple):
    folder: Path
    files: list[str]
    outcomes: dict[str, dict[str, int]]  # for each kind, how many labels had each of `consensus.OUTCOMES`
    notes: list[str]
    responses: dict[str, int]  # how many tracks have one from a person, a program, the data or the heuristic


def export_labels(
    project: Project, out: PathLike | None = None, *, accepted_only: bool = False, force: bool = False
) -> Export:
    """Write to `out`, or the project's export/. Its export.json says what became of each label."""
    folder = Path(out or project.folder / "export")
    if folder.resolve() == project.folder.resolve():
        raise AlongsideError(
            f"{folder} is the project, whose files are never replaced. Choose another folder."
        )
    with new_folder(folder, marker=EXPORT_MARKER, force=force) as scratch:
        labels, credited = all_labels(project.database), credits_of(project.database)
        fates, written = outcomes(labels, accepted_only=accepted_only), defaultdict(list)
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for label in labels:
            is_lost = (
                label["kind"] == RESPONSE and (label["item"], label["agent"]) not in project.tracks.in_order
            )
            label["outcome"] = "no_track" if is_lost else fates[label["id"]]
            label |= dict.fromkeys(_CREDITS) | credited.get(label["id"], {})
            counts[label["kind"]][label["outcome"]] += 1
            if label["outcome"] in WRITTEN:
                written[label["kind"]].append(label)

        for name in ("scenes", "annotations"):  # both, so that none of an earlier export stays
            (scratch / name).mkdir()
        responses = written.pop(RESPONSE, [])
        origins, notes = write_scenes(project, responses, scratch / "scenes", accepted_only=accepted_only)
        notes += project.problems
        for kind, some in written.items():
            notes += _write_events(project, TASKS[kind], some, scratch / "annotations")
        files = sorted(path.relative_to(scratch).as_posix() for path in scratch.rglob("*") if path.is_file())
        recordings = {label["item"] for some in written.values() for label in some}
        notes += add_recordings(project, recordings, scratch, folder)
        account = [{name: label[name] for name in _ACCOUNTED} for label in labels]
        report = {
            "version": VERSION,
            "outcomes": counts,
            "responses": origins,
            "notes": notes,
            "labels": account,
        }
        (scratch / EXPORT_MARKER).write_text(json.dumps(report), encoding="utf-8")
    return Export(folder, files, {kind: dict(count) for kind, count in counts.items()}, notes, origins)


def _write_events(project: Project, task: Task, labels: list[Row], folder: Path) -> list[str]:
    @cache
    def transcript(name: str) -> Transcript | None:
        recording = project.media.recordings.get(name)
        return unless_damaged(recording.transcript, "helper", problems) if recording else None

    entries, problems = [], list[str]()
    for label in sorted(labels, key=lambda label: (label["item"], label["value"]["frame"])):
        event = Event.model_validate(label["value"])
        made = {"labelled_by": label["maker"], "imported_from": label["source"], "review": label["outcome"]}
        made |= {name: label[name] for name in _CREDITS}
        speech = transcript(label["item"])
        said = speech and " ".join(one.text for one in phrases_in(speech, event.time - CONTEXT, event.time))
        entry = as_comind(
            task,
            event,
            origin=label["origin"],
            transcript_10s=said,
            suggestion_shown=label["suggestion_shown"],
            **made,
        )
        entries.append(events.Event(label["item"], event.frame, entry))
    events.write_events(entries, folder / task.file_name, version=f"alongside-{VERSION}")
    lacking = Counter(name for label in labels for name in missing(task.name, label["value"]))
    return [f"{problem} Events of {task.name} are written without its words." for problem in problems] + [
        f"{count:,} imported events of {task.name} are written without {name}."
        for name, count in lacking.items()
    ]
