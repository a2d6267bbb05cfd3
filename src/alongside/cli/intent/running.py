"""`alongside intent run`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer
from typer import Option

from alongside.cli.controller_options import find_own_modules
from alongside.cli.intent.options import (
    SPLITS,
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
from alongside.errors import AlongsideError

if TYPE_CHECKING:
    from alongside.intent import Card
    from alongside.intent.answer_folder import Tally
    from alongside.intent.running import DryRun

MODELS = (
    "On this machine: random, most-frequent, small, hf:NAME (from Hugging Face, or the folder of a model "
    "or an adapter), local:NAME with --url, or module:Class. "
    "These are sent the frames and speech: openai:NAME, anthropic:NAME, google:NAME, remote:NAME with --url."
)
SHOWN = 5  # kinds of problem


def run(
    data: Data,
    task: TaskName,
    model: Annotated[str, option("NAME", MODELS)],
    out: Annotated[Path | None, option("DIR", "Where to write, or resume.", "answers/TASK-MODEL")] = None,
    split: Annotated[str | None, option("NAME", SPLITS, "test, or all without splits")] = None,
    limit: Annotated[int | None, option("N", "Only the first events.")] = None,
    no_context: NoContext = False,
    speech: SpeechAs = "text",
    official: Official = False,
    no_gaze: Annotated[bool, Option("--no-gaze", help="Keep gaze from a model that takes it.")] = False,
    url: Annotated[str | None, option("ADDRESS", "Of a server, such as http://localhost:8000/v1")] = None,
    key_variable: Annotated[str | None, option("NAME", "The variable with that server's key.")] = None,
    adapter: Annotated[Path | None, option("DIR", "A LoRA adapter for hf:NAME.")] = None,
    detector: Annotated[
        str | None, option("NAME", "For small: OWL-ViT or OWLv2.", "google/owlvit-base-patch32")
    ] = None,
    boxes: Boxes = None,
    max_pixels: Annotated[int | None, option("N", "Of each picture.", "401408 for hf:, else all")] = None,
    max_tokens: Annotated[
        int | None, option("N", "Of a reply.", "512 for hf:, 1024 with --url, else 8192")
    ] = None,
    timeout: Annotated[float | None, option("SECONDS", "For a request.", "300")] = None,
    concurrency: Annotated[int | None, option("N", "Requests at once.", "4 for a server")] = None,
    retries: Annotated[int, option("N", "Of a request that a server could not take.")] = 5,
    seed: Annotated[int | None, option("N", "For models that take one.", "0")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show what would be sent, and send nothing.")] = False,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Ask a model about each event, and keep its replies. The same command resumes."""
    from alongside import intent
    from alongside.intent.models import options_of
    from alongside.intent.running import training_warnings
    from alongside.intent.splits import training_split

    inputs = intent.Inputs(not no_context, cast(Any, speech), official, gaze=not no_gaze)
    samples, training = intent.Samples(data, task, split, inputs), None
    samples = samples if limit is None else samples.first(limit)
    if "training" in options_of(model):
        training = intent.Samples(data, task, training_split(samples.split), inputs)
    served = {"url": url, "key_variable": key_variable, "timeout": timeout}
    shown = {"boxes": boxes, "max_pixels": max_pixels, "max_tokens": max_tokens, "seed": seed}
    find_own_modules([model])
    loaded = intent.load_model(
        model, training=training, adapter=adapter, detector=detector, **served, **shown
    )
    if not loaded.card.gazes:
        if no_gaze:
            raise AlongsideError(f"{model} takes no gaze. Leave out --no-gaze.")
        samples.inputs = replace(inputs, gaze=False)
    for warning in training_warnings(loaded.card, samples):
        print(warning, file=sys.stderr)
    out = out or Path("answers", folder_name(f"{task}-{model}" + (f"-{adapter.name}" if adapter else "")))
    about = {"task": task, "model": model, "sends_to": loaded.card.sends_to, "boxes": loaded.card.boxes}
    if dry_run:
        _show_plan(intent.dry_run(loaded, samples, out, force=force), loaded.card, about, as_json)
        return
    with progress(f"Asking {loaded.card.sends_to or model}", len(samples)) as advance:
        tally = intent.run(
            loaded, samples, out, concurrency=concurrency, retries=retries, force=force, progress=advance
        ).tally()
    if as_json:
        print_json({"answers": out, **about, **tally._asdict(), "skipped": samples.skipped})
    else:
        _show_tally(tally, samples.skipped, out)
    if "failed" in tally.outcomes:
        raise typer.Exit(1)


def _show_plan(plan: "DryRun", card: "Card", about: dict[str, Any], as_json: bool) -> None:
    outline, schema = (plan.first.outline(), plan.first.schema) if plan.first else (None, None)
    if as_json:
        print_json(about | plan._asdict() | {"first": outline, "schema": schema})
        return
    if outline:
        print(f"The first request:\n\n{outline}\n")
    where = f"be sent to {card.sends_to}" if card.sends_to else "stay on this machine"
    print(f"{plan.requests:,} requests would {where}.", end=" ")
    print(f"{plan.answered:,} events have replies already, and {plan.without_video:,} have no video.")


def _show_tally(tally: "Tally", skipped: int, out: Path) -> None:
    print(
        f"{tally.events:,} events: " + ", ".join(f"{n:,} {what}" for what, n in tally.outcomes.items()) + "."
    )
    for what, count in (tally.notes | {"more marked skip, and left out": skipped}).items():
        if count:
            print(f"  {count:,} {what}")
    for problem, count in list(tally.problems.items())[:SHOWN]:
        print(f"  {count:,} without a reply: {problem}")
    if tally.problems:
        print("The same command tries those again.")
    if tally.used_gaze:
        print("The model used gaze, which the paper's did not have. --no-gaze leaves it out.")
    if tally.input_tokens or tally.output_tokens:
        print(f"Tokens: {tally.input_tokens:,} in, {tally.output_tokens:,} out.")
    print(f"Next: alongside intent score --answers {out}")
