"""`alongside intent score` and `export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from typer import Option

from alongside.cli.intent.options import CONVENTIONS, SPLITS, TASKS
from alongside.cli.output import AsJson, Force, print_json, print_tables

if TYPE_CHECKING:
    from alongside.report.tables import Table


def score(
    answers: Annotated[Path, Option(metavar="DIR", help="A run's folder, or official answer files.")],
    task: Annotated[
        str | None, Option("--task", metavar="TASK", help=f"{TASKS}  [default: the run's]")
    ] = None,
    annotations: Annotated[
        Path | None, Option(metavar="FILE", help="The task's consolidated JSON.  [default: the run's]")
    ] = None,
    split: Annotated[str | None, Option(metavar="NAME", help=f"Score only {SPLITS}")] = None,
    boxes: Annotated[
        str | None, Option(metavar="NAME", help=f"Of official files: {CONVENTIONS}  [default: as released]")
    ] = None,
    synonyms: Annotated[Path | None, Option(metavar="FILE", help="More synonyms, in TOML.")] = None,
    report: Annotated[Path | None, Option(metavar="FILE", help="Write an HTML page with frames.")] = None,
    seed: Annotated[int, Option(metavar="N", help="For the intervals.")] = 0,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Score answers by the paper's text (strict), and as the released scorer does (official)."""
    from alongside import intent
    from alongside.intent.scoring.table import score_table

    scores = intent.score(answers, task, annotations, split=split, boxes=boxes, synonyms=synonyms, seed=seed)
    if report:
        from alongside.report.intent_page import write_intent_report

        write_intent_report(scores, report, force=force)
    if as_json:
        print_json(scores.as_json() | ({"report": report} if report else {}))
    else:
        print_tables([cast("Table", score_table(scores))], report=report)


def export(
    answers: Annotated[Path, Option(metavar="DIR", help="A run's folder.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where to write.  [default: official, in it]")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write a run's answers in the official layout, for the released scorer or the leaderboard."""
    from alongside.intent import export_answers

    out = out or answers / "official"
    outcomes = export_answers(answers, out, force=force)
    if as_json:
        print_json({"folder": out, "outcomes": outcomes})
    else:
        print(", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.items()) + f".\nFolder: {out}")
