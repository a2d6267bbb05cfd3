"""`alongside study`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from alongside.cli.output import AsJson, Force, print_json, print_tables, working
from alongside.cli.settings import parse_changes
from alongside.errors import AlongsideError

if TYPE_CHECKING:
    from alongside.study import Schedule

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Plan, analyse and learn from a user study."
)

StudyFile = Annotated[Path, Argument(metavar="STUDY", help="The study's TOML file.")]


def _out(default: str, metavar: str = "DIR") -> Any:
    return Option(metavar=metavar, help=f"Where to write.  [default: {default}, beside STUDY]")


def _share(meaning: str, default: float) -> Any:
    return Option(metavar="SHARE", help=f"{meaning}.  [default: {default}]")


@app.command()
def plan(
    file: StudyFile,
    out: Annotated[Path | None, _out("plan")] = None,
    effect: Annotated[
        float | None,
        Option(metavar="D", help="Instead, estimate how many participants this Cohen's d needs."),
    ] = None,
    power: Annotated[float | None, _share("The chance of finding that effect", 0.8)] = None,
    correlation: Annotated[float | None, _share("Between a participant's scores in two trials", 0.5)] = None,
    partner_correlation: Annotated[float | None, _share("Between partners' scores", 0.3)] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write a balanced schedule, the robot's goals and a printable run sheet, or estimate a sample size."""
    from alongside.report.run_sheet import GOALS, SCHEDULE, schedule_table, write_run_sheet
    from alongside.study import Schedule

    given = {"power": power, "correlation": correlation, "partner_correlation": partner_correlation}
    assumed = {name: value for name, value in given.items() if value is not None}
    if effect is not None:
        if out is not None:
            raise AlongsideError("--out does not apply with --effect, which writes nothing. Leave it out.")
        _show_sample_sizes(Schedule(file), {"effect": effect} | assumed, as_json)
        return
    for name in assumed:
        raise AlongsideError(f"--{name.replace('_', '-')} needs --effect, such as --effect 0.5.")
    schedule, out = Schedule(file), out or file.parent / "plan"
    files = {
        "sheet": write_run_sheet(schedule, out, force=force),
        "schedule": out / SCHEDULE,
        "goals": out / GOALS,
    }
    if not as_json:
        print_tables([schedule_table(schedule)], **files)
        return
    sessions = [
        one._asdict() | {"trials": [trial._asdict() for trial in schedule.trials(one)]}
        for one in schedule.attended()
    ]
    about = {"synthetic": schedule.file.synthetic, "notes": schedule.notes(), "orders": schedule.orders}
    print_json({**files, **about, "sessions": sessions})


def _show_sample_sizes(schedule: "Schedule", given: dict[str, Any], as_json: bool) -> None:
    from alongside.report.run_sheet import sample_size_table
    from alongside.study.questionnaires import load_instrument
    from alongside.study.statistics.power import CORRELATION, PARTNER_CORRELATION, POWER, sample_sizes

    file, assumed = schedule.file, {"effect": given["effect"], "power": POWER}
    assumed |= {"correlation": CORRELATION} if schedule.design.trials > 1 else {}
    assumed |= {"partner_correlation": PARTNER_CORRELATION} if file.group_size > 1 else {}
    for name in given.keys() - assumed.keys():
        why = "each participant has one trial" if name == "correlation" else "participants come alone"
        raise AlongsideError(f"--{name.replace('_', '-')} does not apply, as {why}. Leave it out.")
    assumed |= given
    count = sum(len(load_instrument(*use, schedule.path).tested) for use in file.questionnaires.items())
    tests = sorted({1, count or 1})
    sizes = sample_sizes(schedule.design, **assumed, group_size=file.group_size, tests=tests, seed=file.seed)
    if as_json:
        print_json({**assumed, "sample_sizes": [one._asdict() for one in sizes]})
    else:
        print_tables([sample_size_table(schedule, sizes, assumed)])


@app.command()
def analyze(
    file: StudyFile,
    out: Annotated[Path | None, _out("analysis")] = None,
    figures: Annotated[
        list[str] | None, Option(metavar="FORMAT", help="Write each chart as svg or pdf too. Repeatable.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Score the answers, test the conditions, and write a report with CSV and LaTeX tables."""
    from alongside import study
    from alongside.report.study_page import results_of, write_study_report
    from alongside.report.study_summary import summary
    from alongside.report.study_tables import study_tables

    with working("Analysing"):
        analysis = study.analyze(study.read_study(file))
        page = write_study_report(
            analysis, out or file.parent / "analysis", figures=figures or (), force=force
        )
    if as_json:
        print_json({"report": page, **results_of(analysis)})
        return
    sections = study_tables(analysis)
    shown = [
        *sections["Impressions"].values(),
        *sections["Motion"].values(),
        sections["Models"].get("models"),
        sections["Rank tests"].get("rank-tests") if analysis.study.schedule.file.test == "ranks" else None,
    ]
    print_tables(filter(None, shown))
    print(*summary(analysis), *analysis.notes, f"Report: {page}", sep="\n")


@app.command()
def export(
    file: StudyFile,
    out: Annotated[Path | None, _out("export")] = None,
    step: Annotated[float, Option(metavar="SECONDS", help="From a state to the next.")] = 0.4,
    people: Annotated[
        int | None, Option(metavar="N", help="The nearest, in each state.  [default: the group's size]")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write states, actions and next states for offline learning, and preference pairs of trials."""
    from alongside.study import export_study, read_study

    study, out = read_study(file), out or file.parent / "export"
    counts = export_study(study, out, step=step, people=people, force=force)
    if as_json:
        print_json({"folder": out, "synthetic": study.synthetic, **counts._asdict(), "notes": study.notes})
        return
    kind = "synthetic preferences" if study.synthetic else "preferences"
    trials, transitions, pairs = counts
    print(f"{transitions:,} transitions in {trials:,} trials, and {pairs:,} {kind}.")
    print(*study.notes, f"Folder: {out}", sep="\n")


@app.command()
def fit(
    file: StudyFile,
    out: Annotated[Path | None, _out("fitted.toml", "FILE")] = None,
    by: Annotated[
        str | None, Option(metavar="SUBSCALE", help="What says which trial was better.  [default: the first]")
    ] = None,
    preset: Annotated[
        str, Option(metavar="NAME", help="The settings to start from: default, bi3 or a .toml file.")
    ] = "default",
    changes: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change one of those first. Repeatable.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="For the intervals.")] = 0,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Fit the planner's cost weights to participants' preferences, and write them as a settings file."""
    from alongside.files.atomic import check_new_file
    from alongside.plan.settings_file import load_settings
    from alongside.report.study_tables import weights_table
    from alongside.study import fit_weights, read_study

    out, settings = out or file.parent / "fitted.toml", load_settings(preset).changed(parse_changes(changes))
    check_new_file(out, force=force)
    with working("Fitting"):
        fitted = fit_weights(read_study(file), by, settings, seed=seed)
    fitted.write(out, force=force)
    if not as_json:
        print_tables([weights_table(fitted)], settings=out)
        return
    weights = {one.term: one._asdict() | {"fitted": one.fitted._asdict()} for one in fitted.weights}
    about = {name: getattr(fitted, name) for name in ("synthetic", "subscale", "pairs", "sessions")}
    shares = {name: getattr(fitted, name)._asdict() for name in ("agreement", "agreement_at_start")}
    print_json({"settings": out, **about, **shares, "weights": weights, "notes": fitted.remarks()})
