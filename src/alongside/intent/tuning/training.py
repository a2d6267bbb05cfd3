"""The training loop, in one process or in several.

Samples go through the network one at a time, each with dropout seeded by its own name and step. So nothing is
padded, and neither an interruption nor the number of processes changes what is learnt.
"""

import random
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from alongside.errors import AlongsideError
from alongside.extras import needing
from alongside.files.atomic import new_folder
from alongside.files.resuming import check_same, digest, exclusive_access
from alongside.intent import prompts
from alongside.intent.answers import say, true_answer
from alongside.intent.asking import check_hearing
from alongside.intent.events import Event
from alongside.intent.hub.chat import Chat, Tensors
from alongside.intent.models.base import Card
from alongside.intent.samples import Unreadable
from alongside.intent.tuning.adapters import (
    CHECKPOINT,
    REPLACEMENT,
    TUNING,
    VERSION,
    WEIGHTS,
    Tuning,
    read_tuning,
)
from alongside.intent.tuning.learner import Learner
from alongside.intent.tuning.plan import Plan

with needing("finetune", "Fine-tuning"):
    import torch
    from accelerate import Accelerator

SAVING = 0.01  # share of the time that goes to checkpoints
Lesson = tuple[Event, Tensors, Any]  # with the answer's tokens


class _Course(BaseModel):
    """A checkpoint's note."""

    steps: list[tuple[float, float]] = []  # the loss and the tokens of each so far
    unreadable: list[str] = []


def train(chat: Chat, plan: Plan, out: Path, force: bool, progress: Callable[[int], object]) -> Tuning:
    team, tuning = _team(plan), _described(chat, plan)
    with exclusive_access(out) if team.is_main_process else nullcontext(), torch.random.fork_rng(devices=[]):
        work = _working_folder(out, force)
        if earlier := None if force else read_tuning(work):
            check_same(out, "a fine-tuning", earlier.settings(), tuning.settings())
            if earlier.losses:
                return earlier
        learner = Learner(chat.network(team.device if team.num_processes > 1 else None), plan.recipe)
        course = _Course()
        if earlier and (work / CHECKPOINT).is_file():
            course = _Course.model_validate_json(learner.load_state(work / CHECKPOINT))
        team.wait_for_everyone()  # all have read the folder, before it changes
        if team.is_main_process and not earlier:
            _begin(work, tuning)
        due = 0.0
        for lessons in _prepared(chat, plan, team, len(course.steps)):
            _step(learner, plan, team, lessons, course)
            if team.is_main_process and course.steps[-1][1] and (start := time.monotonic()) >= due:
                learner.save_state(work / CHECKPOINT, course.model_dump_json())
                due = start + (time.monotonic() - start) / SAVING
            progress(len(course.steps))
        losses, tokens = np.reshape(course.steps, (-1, plan.steps_per_epoch, 2)).sum(axis=1).T
        if not tokens.all():
            raise AlongsideError(f"No event could be read. {_first_problem(plan)}")
        tuning.losses, tuning.unreadable = (
            tuple((losses / tokens).tolist()),
            tuple(sorted({*course.unreadable})),
        )
        if team.is_main_process:
            learner.save_adapter(out, tuning)
            (work / CHECKPOINT).unlink(missing_ok=True)
            if work != out:
                (work / TUNING).unlink()
                with suppress(OSError):  # the user has put files there
                    work.rmdir()
        team.wait_for_everyone()
    return tuning


def _team(plan: Plan) -> Any:
    team = Accelerator(cpu=not torch.accelerator.is_available())
    if not (kind := team.distributed_type.name).startswith(("NO", "MULTI_")):
        raise AlongsideError(f"accelerate is set up for {kind}. Launch it with --multi_gpu instead.")
    if team.num_processes > plan.recipe.batch_size:
        raise AlongsideError(f"{team.num_processes} processes share each batch. Give --batch-size that many.")
    return team


def _described(chat: Chat, plan: Plan) -> Tuning:
    if plan.samples.inputs.speech == "audio":
        check_hearing(Card(name=chat.name, hears=chat.hears))
    return Tuning(
        version=VERSION,
        model=chat.name,
        revision=chat.revision,
        prompts=prompts.VERSION,
        boxes=chat.convention.name,
        max_pixels=chat.max_pixels,
        recipe=plan.recipe,
        schooling=plan.samples.schooling(),
        events=len(plan.samples),
        labels=digest(event.key + _answer(chat, plan, event) for event in plan.samples.events),
        left_out=plan.left_out,
    )


def _working_folder(out: Path, force: bool) -> Path:
    """Where the checkpoints go. A finished adapter stays usable until the one that replaces it is whole."""
    is_finished = (out / TUNING).is_file() and (out / WEIGHTS).is_file()
    return out / REPLACEMENT if is_finished and (force or (out / REPLACEMENT / TUNING).is_file()) else out


def _begin(out: Path, tuning: Tuning) -> None:
    if (out / TUNING).is_file():
        (out / CHECKPOINT).unlink(missing_ok=True)
    with new_folder(out, marker=TUNING, force=True) as scratch:
        (scratch / TUNING).write_text(tuning.model_dump_json(indent=1), "utf-8")


def _answer(chat: Chat, plan: Plan, event: Event) -> str:
    assert event.label is not None
    return say(true_answer(event.label, plan.samples.task), plan.samples.task, chat.convention)


def _prepared(chat: Chat, plan: Plan, team: Any, first: int) -> Iterator[list[Lesson]]:
    """This process's readable share of each batch. The next is decoded while one is learnt."""

    def lessons(step: int) -> list[Lesson]:
        share = plan.samples.only(plan.batch(step)[team.process_index :: team.num_processes])
        readable = (one for one in share.attempts() if not isinstance(one, Unreadable))
        return [(event, *chat.lesson(moment, _answer(chat, plan, event))) for event, moment, _ in readable]

    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(lessons, first)
        for step in range(first, plan.steps):
            ready, coming = coming, thread.submit(lessons, step + 1)
            yield ready.result()


def _step(learner: Learner, plan: Plan, team: Any, lessons: list[Lesson], course: _Course) -> None:
    step = len(course.steps)
    batch = [event.key for event in plan.batch(step)]
    totals = torch.zeros(len(batch), 2)
    for event, inputs, answer in lessons:
        torch.manual_seed(random.Random(f"{plan.recipe.seed} {step} {event.key}").getrandbits(63))
        loss: Any = learner.loss(inputs, answer)
        loss.backward()
        totals[batch.index(event.key)] = torch.tensor([loss.item(), len(answer)])
    totals = team.reduce(totals.to(team.device), "sum")
    loss, tokens = totals.sum(0).tolist()
    if tokens:
        learner.update(plan.rate(step), tokens, lambda tensor: team.reduce(tensor, "sum"))
    course.steps.append((loss, tokens))
    course.unreadable += [key for key, count in zip(batch, totals[:, 1], strict=True) if not count]


def _first_problem(plan: Plan) -> str:
    return next((one.reason for one in plan.samples.attempts() if isinstance(one, Unreadable)), "")
