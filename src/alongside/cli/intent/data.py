"""`alongside intent example`, `split` and `stats`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from alongside.cli.intent.options import SPLITS, Data, option
from alongside.cli.output import AsJson, Force, print_json, print_tables, progress


def example(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to write.")],
    recordings: Annotated[int, Option(metavar="N", help="Each has two people's videos.")] = 6,
    episodes: Annotated[int, Option(metavar="N", help="In each recording, of 4 s each.")] = 12,
    seed: Annotated[int, Option(metavar="N", help="For what happens.")] = 0,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Draw small recordings in CoMind's layout, with the labels of all three tasks."""
    from alongside.intent import write_example

    with progress("Drawing", recordings) as advance:
        events = write_example(
            folder, recordings=recordings, episodes=episodes, seed=seed, force=force, progress=advance
        )
    if as_json:
        print_json({"folder": folder, "synthetic": True, "recordings": recordings, "events": events})
        return
    counts = ", ".join(f"{count:,} of {task}" for task, count in events.items())
    print(f"{recordings} synthetic recordings. Events: {counts}.")
    print(f"Next: alongside intent run {folder} --task handover --model random")


def split(
    table: Annotated[Path, Argument(metavar="TABLE", help="A CSV table of who is in each recording.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where to write.  [default: split, beside TABLE]")
    ] = None,
    test_share: Annotated[float, Option(metavar="SHARE", help="Of the recordings.")] = 25 / 80,
    seed: Annotated[int, Option(metavar="N", help="For the draw.")] = 0,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Split recordings into train.txt and test.txt, so that no person is in both."""
    from alongside.intent import disjoint_splits, read_participants, write_splits

    splits, out = disjoint_splits(read_participants(table), test_share, seed), out or table.parent / "split"
    write_splits(splits, out, force=force)
    if as_json:
        print_json({"folder": out, **splits})
        return
    print(f"{len(splits['train']):,} recordings to train on, and {len(splits['test']):,} to test on.")
    print(f"Use them with --split {out / 'test.txt'}")


def stats(
    data: Data,
    split: Annotated[str, option("NAME", SPLITS)] = "all",
    participants: Annotated[
        Path | None, option("TABLE", "With gender, ethnicity or age.", "participants.csv in DATA")
    ] = None,
    report: Annotated[Path | None, option("FILE", "Write an HTML page with the figures.")] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Describe recordings, people and labels, as in the paper's Figs. 11 to 15 and Tables S5 and S7."""
    from alongside.intent import describe
    from alongside.report.intent_stats import stats_tables, write_stats_report

    found = describe(data, split, participants)
    if report:
        write_stats_report(found, report, force=force)
    if as_json:
        print_json(found.as_json() | ({"report": report} if report else {}))
        return
    print_tables(stats_tables(found), report=report)
    if not report:
        print("For the figures, add --report stats.html")
