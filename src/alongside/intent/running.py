"""Running a model on samples, and storing each reply as it arrives."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple

from alongside.checks import check_count
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.files.resuming import exclusive_access
from alongside.intent.answer_folder import VERSION, AnswerFolder, Manifest, Record
from alongside.intent.asking import Retrier, check_takes_audio
from alongside.intent.box_conventions import convention_named
from alongside.intent.events import Event
from alongside.intent.interface import Card, Model, NoReplyError
from alongside.intent.moment import Inputs, Moment, Sample
from alongside.intent.prompts import Prompt, prompt_for
from alongside.intent.samples import Samples, Unreadable

CONCURRENCY, RETRIES = 4, 5
MAX_FAILURES = 5  # failures in a row, after which the rest would fail too


class DryRun(NamedTuple):
    requests: int
    answered: int  # events that have a reply already
    without_video: int
    first: Prompt | None


def run(
    model: Model,
    samples: Samples,
    out: PathLike,
    *,
    concurrency: int | None = None,
    retries: int = RETRIES,
    force: bool = False,
    progress: Callable[[int], object] = lambda done: None,
) -> AnswerFolder:
    """Run the model on each sample that has no reply in `out` yet, and store the replies there."""
    manifest, retrier = _manifest(model.card, samples), Retrier(model, retries)
    threads = _threads(model.card, concurrency)
    with exclusive_access(Path(out)):  # or two runs would each pay for every event
        folder = AnswerFolder.start(Path(out), manifest, force=force)
        _request_missing(folder, retrier, threads, samples, progress)
    return folder


def _request_missing(
    folder: AnswerFolder, retrier: Retrier, threads: int, samples: Samples, progress: Callable[[int], object]
) -> None:
    left = [event for event in samples.events if not folder.has_reply(event.key)]
    done, failures = len(samples) - len(left), 0

    def answer(sample: Sample | Unreadable) -> Record:
        record = _record(retrier, sample)
        folder.add(sample.event.key, record)  # in this thread, so that another's error cannot lose it
        return record

    def collect(jobs: set[Future[Record]], leaving: int) -> None:
        nonlocal done, failures
        while len(jobs) > leaving:
            for job in wait(jobs, return_when=FIRST_COMPLETED).done:
                jobs.remove(job)
                record = job.result()
                failures = 0 if record.reply else failures + (record.outcome == "failed")
                if failures == MAX_FAILURES:
                    raise AlongsideError(
                        f"{MAX_FAILURES} requests in a row failed. {record.text} Run again to resume."
                    )
                progress(done := done + 1)

    with ThreadPoolExecutor(threads) as pool:
        try:
            jobs = set[Future[Record]]()
            # Events that failed before go last, so that they cannot end the run before the others are tried.
            turns = [[event for event in left if (event.key in folder.records) == again] for again in (0, 1)]
            for sample in (
                one for events in turns for one in _samples_for(folder.manifest.model, samples, events)
            ):
                collect(jobs, threads - 1)
                jobs.add(pool.submit(answer, sample))
            collect(jobs, 0)
        finally:
            retrier.stopped.set()
    if left and not any(folder.has_reply(event.key) for event in samples.events):
        raise AlongsideError(f"No event was answered. {folder.records[left[0].key].text}")


def dry_run(model: Model, samples: Samples, out: PathLike, *, force: bool = False) -> DryRun:
    """What `run` would send. It sends and writes nothing, and needs no key."""
    card, manifest = model.card, _manifest(model.card, samples)
    folder = None if force else AnswerFolder.resumable(Path(out), manifest)
    left = [event for event in samples.events if not (folder and folder.has_reply(event.key))]
    ready = [event for event in left if card.blind or not samples.missing_video(event)]
    readable = (one for one in samples.only(ready).read_each() if isinstance(one, Sample))
    first = None if card.blind else next(readable, None)
    prompt = prompt_for(first.moment, card.convention) if first else None
    return DryRun(len(ready), len(samples) - len(left), len(left) - len(ready), prompt)


def training_warnings(card: Card, samples: Samples) -> list[str]:
    """Warn if the model was trained on these recordings, or for another task or other inputs."""
    if (learnt := card.schooling) is None:
        return []
    known, asked = {*learnt.recordings}, samples.schooling().settings
    seen = sum(event.recording in known for event in samples.events)
    return [f"{card.name} was trained on the recordings of {seen:,} of these events."] * bool(seen) + [
        f"{card.name} was trained with {name} {value}, and is run with {asked[name]}."
        for name, value in learnt.settings.items()
        if value != asked[name] and not card.blind
    ]


def _manifest(card: Card, samples: Samples) -> Manifest:
    convention_named(card.boxes)
    if card.blind and samples.inputs != Inputs():
        raise AlongsideError(f"{card.name} looks at no input. Leave out the options that choose it.")
    if samples.inputs.speech == "audio":
        check_takes_audio(card)
    return Manifest(
        version=VERSION,
        task=samples.task.name,
        model=card,
        inputs=samples.inputs,
        split=samples.split,
        data=str(samples.data.resolve()),
        events=[event.key for event in samples.events],
    )


def _threads(card: Card, concurrency: int | None) -> int:
    if concurrency is None:
        return CONCURRENCY if card.concurrent else 1
    check_count("concurrency", concurrency, 1, 256)
    if concurrency > 1 and not card.concurrent:
        raise AlongsideError(f"{card.name} answers one sample at a time. Leave out --concurrency.")
    return concurrency


def _samples_for(card: Card, samples: Samples, events: list[Event]) -> Iterator[Sample | Unreadable]:
    if card.blind:
        return (Sample(event, Moment(samples.task, (), key=event.key)) for event in events)
    return samples.only(events).read_each()


def _record(retrier: Retrier, sample: Sample | Unreadable) -> Record:
    if isinstance(sample, Unreadable):
        return Record(outcome="unreadable", text=sample.reason)
    try:
        reply = retrier.reply(sample.moment)
    except NoReplyError as error:
        return Record(outcome="failed", text=str(error))
    text = reply.text.encode(errors="replace").decode()  # a cut-off reply may end in half a character
    return Record(
        **reply._replace(text=text)._asdict(), notes=sample.notes, used_gaze=bool(sample.moment.gaze)
    )
