"""What a data set holds: the figures behind CoMind's Figs. 11 to 15 and Tables S5 and S7."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.intent.answers import FLOWS
from alongside.intent.events import Event, read_events
from alongside.intent.labels import LEVELS, Anticipation, Handover, Label, Level
from alongside.intent.participants import TRAITS, read_demographics
from alongside.intent.recordings import Recording, recordings_in
from alongside.intent.samples import Samples
from alongside.intent.splits import ALL, read_split
from alongside.intent.tasks import ROLES, TASKS, Task
from alongside.intent.taxonomy import Synonyms

NOT_GIVEN = "not given"
Counts = dict[str, int]  # the commonest first


class TaskStats(NamedTuple):
    events: int  # including those without a label and those marked skip
    unlabelled: int
    skipped: int
    recordings: int
    events_per_hour: float | None  # in the recordings that have a video
    transcribed: int  # labelled events with a transcript, of which `mentions` are fractions
    mentions: dict[str, float]  # level_1 to level_3, and any
    categories: dict[Level, Counts]
    hierarchy: list[tuple[str, str, str, int]]  # levels 3, 2 and 1, and how often
    counts: dict[str, Counts]  # cues, and as the task has them verbs, flows and initiators
    times_to_handover: list[float]


class Stats(NamedTuple):
    data: str
    split: str
    minutes: dict[str, float]  # of each recording with a video
    without_video: dict[str, str]  # for each such recording, the reason
    participants: int | None
    demographics: dict[str, Counts]
    tasks: dict[str, TaskStats]

    @property
    def hours(self) -> float:
        return sum(self.minutes.values()) / 60

    def as_json(self) -> dict[str, Any]:
        tasks = {name: one._asdict() for name, one in self.tasks.items()}
        recordings = len(self.minutes) + len(self.without_video)
        return self._asdict() | {"recordings": recordings, "hours": self.hours, "tasks": tasks}


def describe(data: PathLike, split: str = ALL, participants: PathLike | None = None) -> Stats:
    """A data set's statistics. Demographics come from `participants`, or else its participants.csv."""
    chosen = read_split(data := Path(data), split)
    files = {task: data / "annotations" / task.file_name for task in TASKS.values()}
    events = {
        task: [one for one in read_events(path, task) if chosen is None or one.recording in chosen]
        for task, path in files.items()
        if path.is_file()
    }
    if not events:
        raise AlongsideError(
            f"{data} has no annotations/dataset_*_consolidated.json. Give the data's folder."
        )
    names = {*recordings_in(data), *(one.recording for listed in events.values() for one in listed)}
    minutes, without_video = dict[str, float](), dict[str, str]()
    for name in sorted(names if chosen is None else chosen):
        try:
            minutes[name] = _seconds(data / "recordings" / name) / 60
        except AlongsideError as error:
            without_video[name] = str(error)
    table = Path(participants or data / "participants.csv")
    people = read_demographics(table, chosen) if participants or table.is_file() else {}
    if participants and not people:
        raise AlongsideError(
            f"{table} has no demographics. Give it participant, and gender, ethnicity or age."
        )
    demographics = {
        trait: _counted(one.get(trait, NOT_GIVEN) for one in people.values())
        for trait in TRAITS
        if any(trait in one for one in people.values())
    }
    tasks = {task.name: _of_task(data, task, listed, minutes) for task, listed in events.items()}
    return Stats(data.resolve().name, split, minutes, without_video, len(people) or None, demographics, tasks)


def _seconds(folder: Path) -> float:
    videos = [Recording(folder).video(*roles) for roles in (ROLES, ROLES[1:], ROLES[:1])]
    if (path := next(filter(Path.is_file, videos), None)) is None:
        raise AlongsideError(f"{videos[1]} is missing.")
    from alongside.capture.media import open_media  # annotations alone need no PyAV
    from alongside.capture.video import video_stream

    with open_media(path) as container:
        stream = video_stream(container, path)  # its sound may run on
        return float((stream.duration or 0) * (stream.time_base or 0)) or (container.duration or 0) / 1e6


def _of_task(data: Path, task: Task, events: list[Event], minutes: dict[str, float]) -> TaskStats:
    usable = [event for event in events if event.label and not event.is_skipped]
    labels = [event.label for event in usable if event.label]
    hours, spoken, verb = sum(minutes.values()) / 60, _spoken(data, task, usable), Synonyms().verb
    said = [[_is_named(label, level, text) for level in LEVELS] for label, text in spoken]
    columns = {f"level_{level}": [row[level - 1] for row in said] for level in LEVELS} | {
        "any": [*map(any, said)]
    }
    handovers = [label for label in labels if isinstance(label, Handover)]
    counts = {
        "cues": _counted(" and ".join(sorted(label.cues)) or NOT_GIVEN for label in labels),
        "verbs": _counted(
            verb(one) for label in labels if isinstance(label, Anticipation) for one in label.verbs
        ),
        "flows": _counted(
            FLOWS[one.delivering_flow] if one.delivering_flow else NOT_GIVEN for one in handovers
        ),
        "initiators": _counted(one.initiator or NOT_GIVEN for one in handovers),
    }
    branches = Counter(path for one in labels for path in zip(*map(one.categories, LEVELS), strict=False))
    return TaskStats(
        events=len(events),
        unlabelled=sum(event.label is None for event in events),
        skipped=sum(event.is_skipped for event in events),
        recordings=len({event.recording for event in events}),
        events_per_hour=sum(event.recording in minutes for event in events) / hours if hours else None,
        transcribed=len(said),
        mentions={name: sum(marks) / len(marks) for name, marks in columns.items() if marks},
        categories={
            level: _counted(name for one in labels for name in one.categories(level)) for level in LEVELS
        },
        hierarchy=[(three, two, one, count) for (one, two, three), count in branches.most_common()],
        counts={name: found for name, found in counts.items() if found},
        times_to_handover=[time for one in handovers if (time := one.time_to_handover) is not None],
    )


def _spoken(data: Path, task: Task, events: list[Event]) -> list[tuple[Label, str]]:
    """The annotation's own 10 s of speech, or else that of the transcripts."""
    texts = {one.key: one.label.transcript_10s for one in events if one.label}
    if lacking := [one for one in events if texts[one.key] is None]:
        for event, moment, _ in Samples(data, task, ALL).only(lacking).without_frames():
            texts[event.key] = None if moment.speech is None else "\n".join(one.text for one in moment.speech)
    return [(one.label, text) for one in events if one.label and (text := texts[one.key]) is not None]


def _is_named(label: Label, level: Level, text: str) -> bool:
    return any(name.replace("_", " ").casefold() in text.casefold() for name in label.categories(level))


def _counted(values: Iterable[str]) -> Counts:
    return dict(Counter(values).most_common())
