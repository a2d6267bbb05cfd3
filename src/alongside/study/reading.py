"""Reading a study: its schedule, and the participants' answers."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import polars as pl

from alongside.errors import AlongsideError, within
from alongside.files.atomic import PathLike
from alongside.study.names import plain
from alongside.study.questionnaires import Instrument, load_instrument
from alongside.study.schedule import Schedule
from alongside.study.scores import score
from alongside.study.study_file import SLOT, Responses
from alongside.study.survey.privacy import Redactor
from alongside.study.survey.responses import Answer, Export
from alongside.study.survey.roster import enrol
from alongside.study.survey.sheets import Sheet, read_sheet

LISTED = 20  # problems in one message
METRICS = {
    "min_distance": "Minimum distance, m",
    "acceleration": "Acceleration, m/s²",
    "velocity": "Speed, m/s",
    "path_efficiency": "Path efficiency",
}
RESERVED = (*SLOT, "synthetic", "episode", *METRICS)


@dataclass(frozen=True)
class Study:
    """A study's schedule and answers, without those of people who opted out."""

    schedule: Schedule
    instruments: dict[str, Instrument]
    scores: pl.DataFrame  # site, session, participant, trial, condition, and each item and subscale
    comments: pl.DataFrame  # site, participant, trial, condition, question, comment
    demographics: pl.DataFrame  # site, participant, question, answer
    withheld: frozenset[str]  # the codes of those who opted out or gave no consent
    synthetic: bool
    notes: list[str]
    redact: Redactor
    ordered: frozenset[str]  # the sessions whose order is known. In others, `trial` is only the planned one


def read_study(path: PathLike) -> Study:
    """Read the study file and the responses that it names. All faulty rows are reported at once."""
    schedule = Schedule(path)
    file = schedule.file
    instruments = {
        name: load_instrument(name, use, schedule.path) for name, use in file.questionnaires.items()
    }
    keys = Counter(
        [
            *RESERVED,
            *file.factors,
            *(key for one in instruments.values() for key in (*one.items, *one.subscales)),
        ]
    )
    for key in (key for key, count in keys.items() if count > 1):
        raise AlongsideError(f"{path}: the name {key!r} is taken. Rename that item or subscale in your file.")
    redact, exports = _exports(schedule, instruments)
    if not file.is_planned:
        if not exports:
            raise AlongsideError(f"{path} has nobody. Add [[responses]], or state sites.NAME.sessions.")
        enrol(schedule, exports, redact)
    withheld = schedule.opted_out | _without_consent(schedule, exports)
    for code in withheld:
        redact.learn_code(code)
    _check_all_are_asked(schedule, instruments, exports)

    problems, slots = list[str](), schedule.slots(without=withheld)
    answers = _once_each((one for export in exports for one in export.answers(withheld, problems)), problems)
    scores = score(slots, answers, instruments.values(), problems)
    if problems := list(dict.fromkeys(problems)):
        more = [f"And {len(problems) - LISTED} more."] if len(problems) > LISTED else []
        remedy = f"Fix these, or list the rows to leave out under ignore_rows in {redact(str(path))}."
        raise AlongsideError("\n".join([*problems[:LISTED], *more, remedy]))

    texts = _texts(schedule, answers, redact)
    comments, demographics = (texts.filter(kind=kind).drop("kind") for kind in ("comment", "demographic"))
    counts = {
        "Participants left out because they opted out or gave no consent": len(
            withheld & schedule.opted_out.union(*(export.participants() for export in exports))
        ),
        "Previews, tests and spam left out": sum(len(export.sheet.previews) for export in exports),
        "Rows left out by ignore_rows": sum(len(source.ignore_rows) for source in file.responses),
    }
    return Study(
        schedule,
        instruments,
        scores,
        comments.rename({"answer": "comment"}),
        demographics.drop("trial", "condition"),
        frozenset(withheld),
        file.synthetic or any(_is_marked_synthetic(export.sheet) for export in exports),
        [f"{what}: {count}." for what, count in counts.items() if count],
        redact,
        _ordered(schedule, answers, exports),
    )


def _ordered(schedule: Schedule, answers: list[Answer], exports: list[Export]) -> frozenset[str]:
    """The schedule is only a plan, so the data or the study file must say that a session kept to it."""
    file = schedule.file
    if not file.is_planned:
        guessed = Counter(name for name, _ in schedule.unplaced)
        return frozenset(name for name in schedule.sessions if guessed[name] < schedule.design.trials)
    is_stated = (
        schedule.design.trials == 1
        or file.followed_schedule
        or (file.trials and all("{trial}" in one.path for one in file.trials))
    )
    stated = (one.name for one in schedule.sessions.values() if is_stated or file.sites[one.site].orders)
    numbered = (schedule.session_of[one.participant].name for one in answers if one.is_numbered and one.trial)
    codes = (export.participants(with_order=True) for export in exports if export.source.order)
    return frozenset(
        {*stated, *numbered, *(schedule.session_of[code].name for some in codes for code in some)}
    )


def _exports(schedule: Schedule, instruments: Mapping[str, Instrument]) -> tuple[Redactor, list[Export]]:
    """Every file is searched for names before any message is made."""
    file, folder = schedule.file, schedule.path.parent
    redact = Redactor([*file.conditions, *file.factors, *file.aliases, *file.sites])
    for private in (*file.redact, *(name for site in file.sites.values() for name in site.ids)):
        redact.learn(private)
    sheets = list[Sheet | AlongsideError]()
    for source in file.responses:
        try:
            sheets.append(sheet := _spread(read_sheet(folder / source.file, source.sheet), source, redact))
            redact.learn_from(sheet)
        except AlongsideError as error:
            sheets.append(error)
    exports = []
    for source, read in zip(file.responses, sheets, strict=True):
        with within(label := redact(str(folder / source.file))):
            if isinstance(read, AlongsideError):
                raise read
            exports.append(Export(label, read, source, schedule, instruments))
    return redact, exports


def _spread(sheet: Sheet, source: Responses, redact: Redactor) -> Sheet:
    item, answer = sheet.named(source.item or "item"), sheet.named(source.answer or "answer")
    if len(item) == len(answer) == 1:
        return sheet.spread(item[0], answer[0])
    if source.item is not None:
        redact.learn_from(sheet)
        raise AlongsideError(f"It needs one column {source.item!r} and one {source.answer!r}. Fix that.")
    return sheet


def _without_consent(schedule: Schedule, exports: list[Export]) -> set[str]:
    """Whoever declined in any row, or has not agreed. Files with one question may each hold some people."""
    declined, owed, given = set[str | None](), set[tuple[str, str]](), set[tuple[str, str | None]]()
    for consent, answers in (one for export in exports for one in export.consents()):
        question, agree = plain(consent.column), {*map(plain, consent.agree)}
        declined |= {code for code, said in answers if said and said not in agree}
        given |= {(question, code) for code, said in answers if said in agree}
        sites = () if "" in agree else consent.sites or schedule.file.sites
        owed |= {(question, code) for code, session in schedule.session_of.items() if session.site in sites}
    return {*filter(None, declined), *(code for _, code in owed - given)}


def _check_all_are_asked(
    schedule: Schedule, instruments: Mapping[str, Instrument], exports: list[Export]
) -> None:
    """A column that was overlooked must not pass for missing answers."""
    for one in instruments.values() if exports else ():
        found = [{slot.question.key for slot in export.slots} & one.items.keys() for export in exports]
        lacking = [
            (e.label, keys) for e, keys in zip(exports, found, strict=True) if 0 < len(keys) < len(one.items)
        ]
        for label, keys in lacking if any(found) else [(", ".join(e.label for e in exports), set())]:
            absent = [key for key in one.items if key not in keys]
            raise AlongsideError(
                f"{label}: no column is of {one.form.title}'s {', '.join(absent)}. Name each, "
                f'as in columns.{absent[0]} = "Q3_1", or list the file\'s questionnaires.'
            )
        weighs = any({*slot.question.about} & one.items.keys() for export in exports for slot in export.slots)
        for key in (key for key, subscale in one.subscales.items() if subscale.weighted and not weighs):
            a, b = one.subscales[key].items[:2]
            raise AlongsideError(f"{schedule.path}: {key} needs columns such as {a}_weight or {a}_vs_{b}.")


def _once_each(answers: Iterable[Answer], problems: list[str]) -> list[Answer]:
    """A long table repeats in each row what holds for a whole trial or session, and that is no duplicate."""
    firsts = dict[tuple[str, int | None, str, str], Answer]()
    for answer in answers:
        kind, key = answer.question.kind, answer.question.key
        first = firsts.setdefault(
            (answer.participant, None if kind == "demographic" else answer.trial, kind, key), answer
        )
        if first is not answer and (kind == "item" or plain(str(first.value)) != plain(str(answer.value))):
            what = f"another {key} than in" if kind == "demographic" else "a duplicate of the response in"
            other = f"{first.file}, " if first.file != answer.file else ""
            problems.append(f"{answer.file}, row {answer.row}: {what} {other}row {first.row}.")
    return list(firsts.values())


def _texts(schedule: Schedule, answers: list[Answer], redact: Redactor) -> pl.DataFrame:
    rows = []
    for code, trial, question, value, *_ in answers:
        if question.kind in ("comment", "demographic"):
            session = schedule.session_of[code]
            condition = trial and session.order[trial - 1]
            rows.append(
                (question.kind, session.site, code, trial, condition, question.key, redact(str(value)))
            )
    names = ("kind", "site", "participant", "trial", "condition", "question", "answer")
    return pl.DataFrame(
        rows, {name: pl.Int64 if name == "trial" else pl.String for name in names}, orient="row"
    )


def _is_marked_synthetic(sheet: Sheet) -> bool:
    cells = (row.cells.get(place, "") for place in sheet.named("synthetic") for row in sheet.rows)
    return any(plain(cell) not in ("", "0", "no", "false") for cell in cells)
