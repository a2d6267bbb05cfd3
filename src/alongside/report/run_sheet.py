"""A study's schedule as a folder: a sheet to print for each session, and the same as CSV."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from alongside.analysis.significance import ALPHA
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike, new_folder
from alongside.report.rendering import render
from alongside.report.tables import Table
from alongside.study import Schedule
from alongside.study.statistics.power import MOST_SESSIONS, STUDIES, SampleSize
from alongside.study.writing import write_csv

SCHEDULE, GOALS, SHEET = "schedule.csv", "goals.csv", "run-sheet.html"


def write_run_sheet(schedule: Schedule, folder: PathLike, *, force: bool = False) -> Path:
    """Returns the sheet's path."""
    if not schedule.file.is_planned:
        raise AlongsideError(
            f"{schedule.path} states no number of sessions. Add one, as in sites.lab.sessions = 12, or "
            "estimate it with --effect."
        )
    sessions = [(session, schedule.trials(session)) for session in schedule.attended()]
    slots = [
        (session.site, session.name, code, trial.number, trial.condition, trial.mirrored)
        for session, trials in sessions
        for code in session.participants
        for trial in trials
    ]
    goals = [
        (session.site, session.name, trial.number, trial.condition, leg, name, *point)
        for session, trials in sessions
        for trial in trials
        for leg, (name, point) in enumerate(zip(trial.goal_names, trial.goals, strict=True), 1)
    ]
    tables: dict[str, tuple[Sequence[object], list[str]]] = {
        SCHEDULE: (slots, ["site", "session", "participant", "trial", "condition", "mirrored"]),
        GOALS: (goals, ["site", "session", "trial", "condition", "leg", "goal", "x", "y"]),
    }
    with new_folder(folder, marker=SCHEDULE, force=force) as scratch:
        for name, (rows, header) in tables.items():
            write_csv(
                pl.DataFrame(rows, header, orient="row"), scratch / name, synthetic=schedule.file.synthetic
            )
        page = render(
            "run_sheet.html", file=schedule.file, overview=schedule_table(schedule), sessions=sessions
        )
        (scratch / SHEET).write_text(page, encoding="utf-8")
    return Path(folder, SHEET)


def schedule_table(schedule: Schedule) -> Table:
    file = schedule.file
    rows = [[one.name, ", ".join(one.participants), *one.order] for one in schedule.attended()]
    header = ["Session", "Participants", *(f"Trial {n}" for n in range(1, schedule.design.trials + 1))]
    groups = len(schedule.design.groups)
    notes = [f"Sessions go to {groups} groups at random, in blocks of {groups}."] * (groups > 1)
    notes += [f"A balanced Latin square of {len(schedule.orders) // groups} orders."] * (
        schedule.design.trials > 1
    )
    notes += schedule.notes()
    notes += ["Each session begins with a practice trial."] * file.practice
    return Table(file.title + " (synthetic)" * file.synthetic, header, rows, " ".join(notes))


def sample_size_table(schedule: Schedule, sizes: list[SampleSize], assumed: Mapping[str, float]) -> Table:
    rows, block = [], len(schedule.orders)
    for term, tests, sessions, participants, power in sizes:
        counts = (
            [participants, sessions, sessions + -sessions % block]
            if sessions
            else ["–", f">{MOST_SESSIONS}", "–"]
        )
        rows.append([term, "One" if tests == 1 else f"Any of {tests}", *map(str, counts), f"{power:.0%}"])
    header = ["Effect of", "Measure", "Participants", "Sessions", "Balanced at", "Power"]
    stated = ", ".join(f"{name.replace('_', ' ')} {value:g}" for name, value in assumed.items())
    note = (
        f"From {STUDIES:,} simulated studies of each size, for the mixed model's F test at p < {ALPHA:g}, "
        f"with {stated}. One measure is chosen beforehand; any of several is tested with Holm's correction. "
        "Allow more for dropouts, and for rank tests."
    )
    return Table("Participants needed", header, rows, note)
