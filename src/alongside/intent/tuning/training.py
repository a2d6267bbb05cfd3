"""The training loop, in one process or in several.

Samples go through the network one at a time, each with dropout seeded by its own name and step. So nothing is
padded, and neither an interruption nor the number of processes changes the result.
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
from alongside.intent.asking import check_takes_audio
from alongside.intent.events import Event
from alongside.intent.huggingface.chat import ChatEncoder, Tensors
from alongside.intent.interface import Card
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
from alongside.intent.tuning.lora import LoraTrainer
from alongside.intent.tuning.schedule import Schedule

with needing("finetune", "Fine-tuning"):
    import torch
    from accelerate import Accelerator

CHECKPOINT_TIME = 0.01  # fraction of the time that is spent on checkpoints
Example = tuple[Event, Tensors, Any]  # the event, the network's inputs and the answer's tokens


class _Progress(BaseModel):
    """The training so far, as stored with a checkpoint."""

    steps: list[tuple[float, float]] = []  # the loss and the tokens of each so far
    unreadable: list[str] = []


def train(
    chat: ChatEncoder, schedule: Schedule, out: Path, force: bool, progress: Callable[[int], object]
) -> Tuning:
    accelerator, tuning = _accelerator(schedule), _described(chat, schedule)
    with (
        exclusive_access(out) if accelerator.is_main_process else nullcontext(),
        torch.random.fork_rng(devices=[]),
    ):
        work = _working_folder(out, force)
        if earlier := None if force else read_tuning(work):
            check_same(out, "a fine-tuning", earlier.settings(), tuning.settings())
            if earlier.losses:
                return earlier
        trainer = LoraTrainer(
            chat.network(accelerator.device if accelerator.num_processes > 1 else None), schedule.recipe
        )
        so_far = _Progress()
        if earlier and (work / CHECKPOINT).is_file():
            so_far = _Progress.model_validate_json(trainer.load_state(work / CHECKPOINT))
        accelerator.wait_for_everyone()  # all have read the folder, before it changes
        if accelerator.is_main_process and not earlier:
            _start_folder(work, tuning)
        due = 0.0
        for examples in _prepared(chat, schedule, accelerator, len(so_far.steps)):
            _step(trainer, schedule, accelerator, examples, so_far)
            if accelerator.is_main_process and so_far.steps[-1][1] and (start := time.monotonic()) >= due:
                trainer.save_state(work / CHECKPOINT, so_far.model_dump_json())
                due = start + (time.monotonic() - start) / CHECKPOINT_TIME
            progress(len(so_far.steps))
        losses, tokens = np.reshape(so_far.steps, (-1, schedule.steps_per_epoch, 2)).sum(axis=1).T
        if not tokens.all():
            raise AlongsideError(f"No event could be read. {_first_problem(schedule)}")
        tuning.losses, tuning.unreadable = (
            tuple((losses / tokens).tolist()),
            tuple(sorted({*so_far.unreadable})),
        )
        if accelerator.is_main_process:
            trainer.save_adapter(out, tuning)
            (work / CHECKPOINT).unlink(missing_ok=True)
            if work != out:
                (work / TUNING).unlink()
                with suppress(OSError):  # the user has put files there
                    work.rmdir()
        accelerator.wait_for_everyone()
    return tuning


def _accelerator(schedule: Schedule) -> Any:
    accelerator = Accelerator(cpu=not torch.accelerator.is_available())
    if not (kind := accelerator.distributed_type.name).startswith(("NO", "MULTI_")):
        raise AlongsideError(f"accelerate is set up for {kind}. Launch it with --multi_gpu instead.")
    if accelerator.num_processes > schedule.recipe.batch_size:
        raise AlongsideError(
            f"{accelerator.num_processes} processes share each batch. Give --batch-size that many."
        )
    return accelerator


def _described(chat: ChatEncoder, schedule: Schedule) -> Tuning:
    if schedule.samples.inputs.speech == "audio":
        check_takes_audio(Card(name=chat.name, hears=chat.hears))
    return Tuning(
        version=VERSION,
        model=chat.name,
        revision=chat.revision,
        prompts=prompts.VERSION,
        boxes=chat.convention.name,
        max_pixels=chat.max_pixels,
        recipe=schedule.recipe,
        schooling=schedule.samples.schooling(),
        events=len(schedule.samples),
        labels=digest(event.key + _answer(chat, schedule, event) for event in schedule.samples.events),
        left_out=schedule.left_out,
    )


def _working_folder(out: Path, force: bool) -> Path:
    """Where the checkpoints go. A finished adapter stays usable until the one that replaces it is whole."""
    is_finished = (out / TUNING).is_file() and (out / WEIGHTS).is_file()
    return out / REPLACEMENT if is_finished and (force or (out / REPLACEMENT / TUNING).is_file()) else out


def _start_folder(out: Path, tuning: Tuning) -> None:
    if (out / TUNING).is_file():
        (out / CHECKPOINT).unlink(missing_ok=True)
    with new_folder(out, marker=TUNING, force=True) as scratch:
        (scratch / TUNING).write_text(tuning.model_dump_json(indent=1), "utf-8")


def _answer(chat: ChatEncoder, schedule: Schedule, event: Event) -> str:
    assert event.label is not None
    return say(true_answer(event.label, schedule.samples.task), schedule.samples.task, chat.convention)


def _prepared(chat: ChatEncoder, schedule: Schedule, accelerator: Any, first: int) -> Iterator[list[Example]]:
    """Yield this process's part of each batch. The next batch is decoded during the current step."""

    def examples(step: int) -> list[Example]:
        part = schedule.samples.only(
            schedule.batch(step)[accelerator.process_index :: accelerator.num_processes]
        )
        readable = (one for one in part.read_each() if not isinstance(one, Unreadable))
        return [
            (event, *chat.encode_example(moment, _answer(chat, schedule, event)))
            for event, moment, _ in readable
        ]

    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(examples, first)
        for step in range(first, schedule.steps):
            ready, coming = coming, thread.submit(examples, step + 1)
            yield ready.result()


def _step(
    trainer: LoraTrainer, schedule: Schedule, accelerator: Any, examples: list[Example], so_far: _Progress
) -> None:
    step = len(so_far.steps)
    batch = [event.key for event in schedule.batch(step)]
    totals = torch.zeros(len(batch), 2)
    for event, inputs, answer in examples:
        torch.manual_seed(random.Random(f"{schedule.recipe.seed} {step} {event.key}").getrandbits(63))
        loss: Any = trainer.loss(inputs, answer)
        loss.backward()
        totals[batch.index(event.key)] = torch.tensor([loss.item(), len(answer)])
    totals = accelerator.reduce(totals.to(accelerator.device), "sum")
    loss, tokens = totals.sum(0).tolist()
    if tokens:
        trainer.update(schedule.rate(step), tokens, lambda tensor: accelerator.reduce(tensor, "sum"))
    so_far.steps.append((loss, tokens))
    so_far.unreadable += [key for key, count in zip(batch, totals[:, 1], strict=True) if not count]


def _first_problem(schedule: Schedule) -> str:
    return next((one.reason for one in schedule.samples.read_each() if isinstance(one, Unreadable)), "")
