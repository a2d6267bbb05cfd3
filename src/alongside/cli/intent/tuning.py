"""`alongside intent finetune`."""

import os
import shlex
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from alongside.cli.intent.options import (
    Boxes,
    Data,
    NoContext,
    Official,
    SpeechAs,
    TaskName,
    folder_name,
    option,
)
from alongside.cli.output import AsJson, Force, print_json, progress

if TYPE_CHECKING:
    from alongside.intent.tuning import Tuning


def finetune(
    data: Data,
    task: TaskName,
    model: Annotated[
        str, option("NAME", "On Hugging Face, or a folder. The paper's: Qwen/Qwen3-VL-8B-Instruct")
    ],
    out: Annotated[Path | None, option("DIR", "Where to write, or resume.", "adapters/TASK-MODEL")] = None,
    split: Annotated[str, option("NAME", "train, or a .txt list of recordings.")] = "train",
    limit: Annotated[int | None, option("N", "Only the first events.")] = None,
    no_context: NoContext = False,
    speech: SpeechAs = "text",
    official: Official = False,
    boxes: Boxes = None,
    max_pixels: Annotated[int | None, option("N", "Of each picture.", "401408")] = None,
    rank: Annotated[int, option("N", "Of LoRA.")] = 64,
    alpha: Annotated[int, option("N", "Of LoRA.")] = 128,
    learning_rate: Annotated[float, option("RATE", "At its peak.")] = 2e-4,
    batch_size: Annotated[int, option("N", "Samples in a step, over all processes.")] = 4,
    epochs: Annotated[
        int | None, option("N", "Passes over the split.", "5, or 3 for joint-attention")
    ] = None,
    seed: Annotated[int, option("N", "For the first weights, the order and dropout.")] = 0,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Train a LoRA adapter on a task's answers. The same command resumes.

    For several GPUs: accelerate launch --multi_gpu -m alongside intent finetune ...
    """
    from alongside import intent
    from alongside.intent.splits import is_list
    from alongside.intent.tuning.schedule import make_schedule

    samples = intent.Samples(data, task, split, intent.Inputs(not no_context, cast(Any, speech), official))
    samples = samples if limit is None else samples.first(limit)
    recipe = intent.Recipe(rank, alpha, learning_rate, batch_size, epochs, seed)
    out = out or Path("adapters", folder_name(f"{task}-{Path(model.removeprefix('hf:')).name}"))
    steps, speaks = make_schedule(samples, recipe).steps, os.environ.get("RANK", "0") == "0"
    with progress("Steps", steps) if speaks else nullcontext(lambda done: None) as shown:
        tuning = intent.finetune(
            model, samples, out, recipe, boxes=boxes, max_pixels=max_pixels, force=force, progress=shown
        )
    if speaks and as_json:
        print_json({"adapter": out, "task": task, "steps": steps, **tuning.model_dump(exclude={"version"})})
    elif speaks:
        _show(tuning, steps)
        flags = {"--no-context": no_context, "--official": official, f"--speech={speech}": speech != "text"}
        line = [str(data), "--task", task, "--model", f"hf:{out}", *filter(flags.get, flags)]
        line += ["--split", str(Path(split).with_name("test.txt"))] if is_list(split) else []
        print(f"Next: alongside intent run {shlex.join(line)}")


def _show(tuning: "Tuning", steps: int) -> None:
    print(f"{tuning.events:,} events in {steps:,} steps.")
    for why, count in tuning.left_out.items():
        print(f"  {count:,} more were left out, {why}")
    if tuning.unreadable:
        print(
            f"  {len(tuning.unreadable):,} had a damaged video or transcript, such as {tuning.unreadable[0]}"
        )
    print("Loss in each epoch: " + ", ".join(f"{loss:.3f}" for loss in tuning.losses))
