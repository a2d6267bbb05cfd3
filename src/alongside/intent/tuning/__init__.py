"""Fine-tuning a Hugging Face model with LoRA (CoMind, S3)."""

from collections.abc import Callable
from pathlib import Path

from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.intent.samples import Samples
from alongside.intent.tuning.adapters import Tuning, is_adapter
from alongside.intent.tuning.schedule import Recipe, make_schedule

__all__ = ["Recipe", "Tuning", "finetune"]


def finetune(
    model: PathLike,
    samples: Samples,
    out: PathLike,
    recipe: Recipe | None = None,
    *,
    boxes: str | None = None,
    max_pixels: int | None = None,
    force: bool = False,
    progress: Callable[[int], object] = lambda steps: None,
) -> Tuning:
    """Train a LoRA adapter into `out`, or resume the one there. `model` is a hub name or a folder."""
    schedule = make_schedule(samples, recipe or Recipe())
    from alongside.intent.huggingface.chat import ChatEncoder  # seconds to import, so after the checks
    from alongside.intent.tuning.training import train

    name = str(model).removeprefix("hf:")
    if is_adapter(Path(name)):
        raise AlongsideError(f"{name} is an adapter. Give its base model as --model.")
    chat = ChatEncoder(str(Path(name).resolve()) if Path(name).is_dir() else name, boxes, max_pixels)
    return train(chat, schedule, Path(out), force, progress)
