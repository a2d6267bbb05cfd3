"""CoMind's three tasks: samples, models, answers and scores."""

from alongside.intent.answers import Answer, parse, say, true_answer
from alongside.intent.asking import ask
from alongside.intent.conventions import CONVENTIONS
from alongside.intent.example import write_example
from alongside.intent.models import Card, Model, NoReplyError, Reply, load_model
from alongside.intent.moment import Inputs, Moment, Sample
from alongside.intent.participants import read_participants
from alongside.intent.prompts import prompt_for
from alongside.intent.released import export_answers
from alongside.intent.running import dry_run, run
from alongside.intent.samples import Samples
from alongside.intent.scoring import score
from alongside.intent.splits import disjoint_splits, write_splits
from alongside.intent.stats import describe
from alongside.intent.tuning import Recipe, finetune

__all__ = [
    "CONVENTIONS",
    "Answer",
    "Card",
    "Inputs",
    "Model",
    "Moment",
    "NoReplyError",
    "Recipe",
    "Reply",
    "Sample",
    "Samples",
    "ask",
    "describe",
    "disjoint_splits",
    "dry_run",
    "export_answers",
    "finetune",
    "load_model",
    "parse",
    "prompt_for",
    "read_participants",
    "run",
    "say",
    "score",
    "true_answer",
    "write_example",
    "write_splits",
]
