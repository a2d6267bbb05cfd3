"""Putting samples to a model, and keeping each reply as it comes."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple

from alongside.checks import check_count
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.files.resuming import exclusive_access
from alongside.intent.asking import Asker, check_hearing
from alongside.intent.conventions import convention_named
from alongside.intent.events import Event
from alongside.intent.models.base import Card, Model, NoReplyError
from alongside.intent.moment import Inputs, Moment, Sample
from alongside.intent.prompts import Prompt, prompt_for
from alongside.intent.samples import Samples, Unreadable
from alongside.intent.stored import VERSION, AnswerFolder, Manifest, Record

CONCURRENCY, RETRIES = 4, 5
PATIENCE = 5  # failures in a row, after which the rest would fail too


class DryRun(NamedTuple):
    requests: int
    answered: int  # already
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
    """Asks for each sample that has no reply in `out` yet."""
    manifest, asker = _manifest(model.card, samples), Asker(model, retries)
    threads = _threads(model.card, concurrency)
    with exclusive_access(Path(out)):  # or two runs would each pay for every event
        folder = AnswerFolder.start(Path(out), manifest, force=force)
        _fill(folder, asker, threads, samples, progress)
    return folder


def _fill(
    folder: AnswerFolder, asker: Asker, threads: int, samples: Samples, progress: Callable[[int], object]
) -> None:
    left = [event for event in samples.events if not folder.has_reply(event.key)]
    done, failures = len(samples) - len(left), 0

    def answer(sample: Sample | Unreadable) -> Record:
        record = _record(asker, sample)
        folder.add(sample.event.key, record)  # by the thread that got it, whatever befalls the others
        return record

    def collect(jobs: set[Future[Record]], leaving: int) -> None:
        nonlocal done, failures
        while len(jobs) > leaving:
            for job in wait(jobs, return_when=FIRST_COMPLETED).done:
                jobs.remove(job)
                record = job.result()
                failures = 0 if record.reply else failures + (record.outcome == "failed")
                if failures == PATIENCE:
                    raise AlongsideError(
                        f"{PATIENCE} requests in a row failed. {record.text} Run again to resume."
                    )
                progress(done := done + 1)

    with ThreadPoolExecutor(threads) as pool:
        try:
            jobs = set[Future[Record]]()
            # Earlier failures go last, so that they never keep the others from their turn.
            turns = [[event for event in left if (event.key in folder.records) == again] for again in (0, 1)]
            for sample in (
                one for events in turns for one in _attempts(folder.manifest.model, samples, events)
            ):
                collect(jobs, threads - 1)
                jobs.add(pool.submit(answer, sample))
            collect(jobs, 0)
        finally:
            asker.stopped.set()
    if left and not any(folder.has_reply(event.key) for event in samples.events):
        raise AlongsideError(f"No event was answered. {folder.records[left[0].key].text}")


def dry_run(model: Model, samples: Samples, out: PathLike, *, force: bool = False) -> DryRun:
    """What `run` would send. It sends and writes nothing, and needs no key."""
    card, manifest = model.card, _manifest(model.card, samples)
    folder = None if force else AnswerFolder.resumable(Path(out), manifest)
    left = [event for event in samples.events if not (folder and folder.has_reply(event.key))]
    ready = [event for event in left if card.blind or not samples.missing_video(event)]
    readable = (one for one in samples.only(ready).attempts() if isinstance(one, Sample))
    first = None if card.blind else next(readable, None)
    prompt = prompt_for(first.moment, card.convention) if first else None
    return DryRun(len(ready), len(samples) - len(left), len(left) - len(ready), prompt)


def cautions(card: Card, samples: Samples) -> list[str]:
    """How a model's training bears on its scores for these samples."""
    if (learnt := card.schooling) is None:
        return []
    known, asked = {*learnt.recordings}, samples.schooling().given
    seen = sum(event.recording in known for event in samples.events)
    return [f"{card.name} learnt from the recordings of {seen:,} of these events."] * bool(seen) + [
        f"{card.name} learnt with {name} {value}, and is asked with {asked[name]}."
        for name, value in learnt.given.items()
        if value != asked[name] and not card.blind
    ]


def _manifest(card: Card, samples: Samples) -> Manifest:
    convention_named(card.boxes)
    if card.blind and samples.inputs != Inputs():
        raise AlongsideError(f"{card.name} looks at no input. Leave out the options that choose it.")
    if samples.inputs.speech == "audio":
        check_hearing(card)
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


def _attempts(card: Card, samples: Samples, events: list[Event]) -> Iterator[Sample | Unreadable]:
    if card.blind:
        return (Sample(event, Moment(samples.task, (), key=event.key)) for event in events)
    return samples.only(events).attempts()


def _record(asker: Asker, sample: Sample | Unreadable) -> Record:
    if isinstance(sample, Unreadable):
        return Record(outcome="unreadable", text=sample.reason)
    try:
        reply = asker.reply(sample.moment)
    except NoReplyError as error:
        return Record(outcome="failed", text=str(error))
    text = reply.text.encode(errors="replace").decode()  # a cut may leave half of a character
    return Record(
        **reply._replace(text=text)._asdict(), notes=sample.notes, used_gaze=bool(sample.moment.gaze)
    )
