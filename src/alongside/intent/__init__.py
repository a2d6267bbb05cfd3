"""CoMind's three tasks: samples, models, answers and scores."""

from typing import TYPE_CHECKING

from alongside.lazy import exports

if TYPE_CHECKING:
    from alongside.intent.answers import Answer as Answer
    from alongside.intent.answers import parse as parse
    from alongside.intent.answers import say as say
    from alongside.intent.answers import true_answer as true_answer
    from alongside.intent.asking import ask as ask
    from alongside.intent.box_conventions import CONVENTIONS as CONVENTIONS
    from alongside.intent.example import write_example as write_example
    from alongside.intent.interface import Card as Card
    from alongside.intent.interface import Model as Model
    from alongside.intent.interface import NoReplyError as NoReplyError
    from alongside.intent.interface import Reply as Reply
    from alongside.intent.models import load_model as load_model
    from alongside.intent.moment import Inputs as Inputs
    from alongside.intent.moment import Moment as Moment
    from alongside.intent.moment import Sample as Sample
    from alongside.intent.official_files import export_answers as export_answers
    from alongside.intent.participants import read_participants as read_participants
    from alongside.intent.prompts import prompt_for as prompt_for
    from alongside.intent.running import dry_run as dry_run
    from alongside.intent.running import run as run
    from alongside.intent.samples import Samples as Samples
    from alongside.intent.scoring import score as score
    from alongside.intent.splits import disjoint_splits as disjoint_splits
    from alongside.intent.splits import write_splits as write_splits
    from alongside.intent.stats import describe as describe
    from alongside.intent.tuning import Recipe as Recipe
    from alongside.intent.tuning import finetune as finetune

# Imported on first use, so that scoring loads no table library, model or fine-tuning.
_MODULES = {
    "answers": "Answer parse say true_answer",
    "asking": "ask",
    "box_conventions": "CONVENTIONS",
    "example": "write_example",
    "interface": "Card Model NoReplyError Reply",
    "models": "load_model",
    "moment": "Inputs Moment Sample",
    "participants": "read_participants",
    "prompts": "prompt_for",
    "official_files": "export_answers",
    "running": "dry_run run",
    "samples": "Samples",
    "scoring": "score",
    "splits": "disjoint_splits write_splits",
    "stats": "describe",
    "tuning": "Recipe finetune",
}
__all__, __getattr__, __dir__ = exports(__name__, _MODULES)
