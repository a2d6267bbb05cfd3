import csv
from itertools import combinations

import numpy as np
import pytest
import xlsxwriter
from polars.testing import assert_frame_equal
from studying import DISCOMFORT, ROSAS, TLX, WITH_TLX, ratings, write_rows, write_study

from alongside import AlongsideError
from alongside.study import Schedule, analyze, read_study

# Bi³'s Table II. Rows: the twelve items, Discomfort and Competence. Columns: NP, ST, CV, CoHAN, HST.
TABLE_II = {
    17: """2.53 2.06 2.59 2.88 2.59   1.71 1.82 1.47 1.82 1.71   4.65 5.06 4.76 4.88 5.12
           2.06 1.65 2.00 2.24 2.35   1.82 1.71 1.82 1.94 1.88   4.00 4.06 4.59 3.94 4.35
           4.82 4.65 5.12 4.88 4.53   4.24 4.76 4.24 4.24 3.94   5.12 6.18 4.59 4.94 4.71
           5.53 5.47 5.47 5.00 5.00   4.94 5.06 5.12 4.76 4.65   5.76 4.88 4.82 4.76 4.53
           2.79 2.73 2.87 2.95 3.00   5.07 5.17 4.89 4.76 4.56""",
    40: """2.80 1.85 1.90 3.22 2.05   2.72 2.48 2.22 2.35 1.92   4.00 2.82 3.05 3.72 3.25
           2.48 2.00 1.82 3.25 1.85   2.72 2.02 1.88 3.00 1.98   4.03 3.32 3.20 3.65 2.60
           4.78 4.82 4.90 4.68 5.05   4.30 4.58 4.53 3.62 4.78   5.03 5.70 5.52 4.05 6.12
           4.95 5.55 5.55 5.00 5.58   5.20 5.38 5.60 4.95 5.38   4.80 5.28 5.52 4.60 5.28
           3.12 2.42 2.35 3.20 2.28   4.84 5.22 5.27 4.48 5.36""",
}


@pytest.mark.parametrize("people", TABLE_II)
def test_answers_with_the_item_means_of_table_ii_give_its_subscale_rows(tmp_path, people):
    table, names = np.array(TABLE_II[people].split(), float).reshape(14, 5), "NSCOH"
    totals = (table[:12] * people).round().astype(int)
    rows = [
        [f"lab-{person + 1}a", name, *((totals[:, column] + person) // people)]
        for person in range(people)
        for column, name in enumerate(names)
    ]
    path = write_study(
        tmp_path, [["participant", "condition", *ROSAS], *rows], sessions=people, conditions=names
    )
    found = analyze(read_study(path)).tables["descriptives"]["mean"].to_numpy().reshape(14, 5)
    assert found == pytest.approx(table, abs=0.00501)


def long_table(header, rows):
    cells = ([*row[:2], item, value] for row in rows for item, value in zip(header[2:], row[2:], strict=True))
    return [["participant", "condition", "question", "value"], *cells], 'item = "question"\nanswer = "value"'


def by_condition(header, rows):
    names = [f"rosas_{item}_{condition}" for condition in "abc" for item in header[2:]]
    people = [sorted(rows[at : at + 3], key=lambda row: row[1]) for at in range(0, len(rows), 3)]
    wide = ([own[0][0], *(value for row in own for value in row[2:])] for own in people)
    return [["Participant", *names], *wide], 'wide = "{item}_{condition}"'


def in_order(rows):
    return [
        [rows[at][0], *(v for row in rows[at : at + 3] for v in row[2:])] for at in range(0, len(rows), 3)
    ]


def google_grid(header, rows):
    names = [f"The robot was:\n[{item.title()}]" for item in header[2:]]
    labelled = [[row[0], *(f"{v} (Not at all)" if v == 1 else v for v in row[1:])] for row in in_order(rows)]
    return [["Code", *names * 3], *labelled], 'participant = "code"\nwide = "trial"'


def qualtrics_loop(header, rows):
    codes = ["StartDate", "Status", "Q1", *(f"{t}_Q2_{n}" for t in (1, 2, 3) for n in range(1, 13))]
    texts = ["Start Date", "Response Type", "Code", *[f"Rate it - {item}" for item in header[2:]] * 3]
    imports = [f'{{"ImportId":"{code}"}}' for code in codes]
    real = [["2026-01-01", 0, *row] for row in in_order(rows)]
    preview = ["2026-01-01", "Survey Preview", "test", *[99] * 36]
    return [codes, texts, imports, preview, *real], 'participant = "Q1"\nwide = "{trial}_{item}"'


def typed_by_hand(header, rows):
    spelt = [
        [row[0].upper().replace("-", " 0"), f"Trial {at % 3 + 1}", *(f"{v}.0" for v in row[2:])]
        for at, row in enumerate(rows)
    ]
    practice = ["lab-1a", "practice", *[9] * 12]
    return [["Our study"], [], ["Participant ", "TRIAL", *header[2:]], practice, [""] * 14, *spelt], ""


@pytest.mark.parametrize("saved", ["comma", "semicolon", "xlsx"])
@pytest.mark.parametrize("layout", [long_table, by_condition, google_grid, qualtrics_loop, typed_by_hand])
def test_every_layout_gives_the_same_scores(tmp_path, layout, saved):
    header, *rows = ratings(tmp_path)
    plain = read_study(write_study(tmp_path, [header, *rows])).scores
    assert plain["discomfort"].to_list() == pytest.approx([np.mean(row[2:8]) for row in rows])
    table, source = layout(header, rows)
    file = "other.xlsx" if saved == "xlsx" else "other.csv"
    if saved == "xlsx":
        with xlsxwriter.Workbook(tmp_path / file) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(table):
                sheet.write_row(number, 0, row)
    else:
        write_rows(tmp_path / file, table, delimiter=";" if saved == "semicolon" else ",")
    assert_frame_equal(read_study(write_study(tmp_path, source=source + " ", file=file)).scores, plain)


def test_all_faulty_rows_are_reported_at_once_and_can_be_left_out(tmp_path):
    rows = ratings(tmp_path)
    rows[2][6], rows[4][2], rows[5][3], rows[7][0], rows[8][1] = 10, 0, 2.5, "P99", "D"
    rows.append(rows[1])
    rows[2][2] = "#DIV/0!"
    with pytest.raises(AlongsideError) as error:
        read_study(write_study(tmp_path, rows))
    for expected in (
        "answers.csv, row 3, scary: 10 is out of range",
        "row 3, aggressive: the answer is not one number",
        "row 5, aggressive: 0 is out of range",
        "row 6, awful: 2.5 is out",
        "row 8: unknown participant 'P99'",
        "row 9: the condition is none of A, B, C",
        "row 26: a duplicate of the response in row 2.",
    ):
        assert str(error.value).count(expected) == 1
    assert (
        len(read_study(write_study(tmp_path, rows, source="ignore_rows = [3, 5, 6, 8, 9, 26]")).scores) == 19
    )


def test_a_missing_answer_costs_only_what_depends_on_it(tmp_path):
    rows = ratings(tmp_path)
    rows[1][2:5], rows[2][2:6] = ["", "NA", "-99"], [""] * 4
    analysis = analyze(read_study(write_study(tmp_path, rows, source="missing = -99")))
    assert analysis.study.scores["discomfort"][:2].to_list() == [pytest.approx(np.mean(rows[1][5:8])), None]
    assert [row["observations"] for row in analysis.rows("models")] == [23, 24]


def test_a_trial_that_disagrees_with_the_schedule_is_reported(tmp_path):
    rows = [["participant", "trial", "condition", *ROSAS], ["lab-1a", 1, "C", *[3] * 12]]
    with pytest.raises(AlongsideError, match="row 2: trial 1 is A in the schedule"):
        read_study(write_study(tmp_path, rows))
    top = 'questionnaires.rosas.starts_at = 1\nsites.lab.orders.1 = ["C", "A", "B"]'
    assert read_study(write_study(tmp_path, rows, top)).scores["trial", "condition"].rows() == [(1, "C")]


def test_an_overlooked_column_does_not_pass_for_missing_answers(tmp_path):
    rows = ratings(tmp_path)
    rows[0][6] = "Q7"
    with pytest.raises(AlongsideError, match="no column is of RoSAS's scary"):
        read_study(write_study(tmp_path, rows))
    assert (
        read_study(write_study(tmp_path, rows, source='columns.scary = "q7"')).scores["scary"][0]
        == rows[1][6]
    )


def tlx(folder, scale, answers, more=None, source=""):
    rows = [["participant", "trial", *TLX, *(more or {})], ["lab-1a", 1, *answers, *(more or {}).values()]]
    return read_study(write_study(folder, rows, f"questionnaires.tlx = {{ {scale} }}", source)).scores


@pytest.mark.parametrize(
    ("scale", "workload"),
    [
        ('starts_at = 1, high_end.performance = "failure"', 45 / 6),
        ('starts_at = 1, high_end.performance = "perfect"', 27 / 6),
        ('starts_at = 0, high_end.performance = "perfect"', 25 / 6),
        ('starts_at = 0, step = 5, high_end.performance = "perfect"', 105 / 6),
    ],
)
def test_raw_tlx_follows_the_stated_scale(tmp_path, scale, workload):
    scores = tlx(tmp_path, scale, [5, 5, 5, 20, 5, 5])
    assert (scores["performance"][0], scores["workload"][0]) == (20, pytest.approx(workload))


@pytest.mark.parametrize(
    ("scale", "message"),
    [
        ('high_end.performance = "failure"', "State the lowest answer"),
        ("starts_at = 1", "either way round"),
        ('starts_at = 1, high_end.performance = "perfect"', '"perfect" is 1 here, but 21'),
        ('starts_at = 0, high_end.performance = "failure"', '"very low" is 1 here, but 0'),
    ],
)
def test_the_scale_is_never_guessed_and_is_held_against_the_labels(tmp_path, scale, message):
    with pytest.raises(AlongsideError, match=message):
        tlx(tmp_path, scale, ["1 (Very Low)", 5, 5, "1 (Perfect)", 5, 5])


def test_a_file_on_another_scale_is_converted(tmp_path):
    source = 'scales.tlx = { starts_at = 0, high_end.performance = "perfect" }'
    scores = tlx(
        tmp_path, 'starts_at = 1, high_end.performance = "failure"', [0, 20, 5, 20, 5, 5], source=source
    )
    assert scores[TLX].row(0) == (1, 21, 6, 1, 6, 6)


def test_weighted_tlx_from_tallies_or_comparisons(tmp_path):
    scale = 'starts_at = 1, high_end.performance = "perfect", include = "weighted_workload"'
    answers, expected = [10, 2, 4, 19, 6, 21], (5 * 10 + 4 * 2 + 3 * 4 + 2 * 3 + 6) / 15
    tallies = {f"{item}_weight": 5 - place for place, item in enumerate(TLX)}
    for weights in (tallies, {f"{b} or {a}?": a.title() for a, b in combinations(TLX, 2)}):
        assert tlx(tmp_path, scale, answers, weights)["weighted_workload"][0] == pytest.approx(expected)
    with pytest.raises(AlongsideError, match="row 2: the weights add up to 14"):
        tlx(tmp_path, scale, answers, tallies | {"mental_weight": 4})
    with pytest.raises(AlongsideError, match="needs columns such as mental_weight"):
        tlx(tmp_path, scale, answers)


def test_warmth_is_scored_only_if_included(tmp_path):
    warmth = ["happy", "feeling", "social", "organic", "compassionate", "emotional"]
    rows = ratings(tmp_path, [*ROSAS, *warmth])
    assert "warmth" not in read_study(write_study(tmp_path, rows)).scores.columns
    path = write_study(tmp_path, rows, 'questionnaires.rosas = { starts_at = 1, include = ["warmth"] }')
    assert read_study(path).scores["warmth"][0] == pytest.approx(np.mean(rows[1][-6:]))


OWN = """
title = "Own"
points = {points}
items = {{ first = "{first}", second = {{ label = "{second}", reversed = true }} }}
subscales.both = {{ label = "Both", items = ["first", "second"], better = "high" }}
"""


def test_a_questionnaire_of_ones_own_with_answers_in_words(tmp_path):
    (tmp_path / "own.toml").write_text(OWN.format(points=3, first="Safe", second="Odd"))
    top = 'questionnaires.own = { file = "own.toml", starts_at = 1, labels = { No = 1, Yes = 3 } }'
    path = write_study(tmp_path, [["participant", "trial", "Safe", "Odd"], ["lab1a", 2, "yes", "No"]], top)
    assert read_study(path).scores["first", "second", "both"].rows() == [(3, 1, 3.0)]
    assert not set(DISCOMFORT) & set(read_study(path).scores.columns)


def test_the_real_google_forms_exports(data, tmp_path):
    (tmp_path / "own.toml").write_text(OWN.format(points=11, first="Reliable", second="Incompetent"))
    codes = list(Schedule(write_study(tmp_path, sessions=8)).session_of)
    files = [data / "google_forms" / f"{name}.converted.csv" for name in ("nasa_tlx", "hri_trust")]
    sources = ", ".join(
        f'{{ file = "{file}", participant = {codes}, condition.all = "B" }}' for file in files
    )
    top = f'{WITH_TLX}\nquestionnaires.own = {{ file = "own.toml", starts_at = 0 }}\nresponses = [{sources}]'
    scores = read_study(write_study(tmp_path, top=top, sessions=8)).scores
    rows = list(csv.reader(files[0].read_text().splitlines()))[1:]
    assert scores[TLX].rows() == [tuple(int(cell.split()[0]) for cell in row[1:]) for row in rows]
    assert scores["both"][0] == 10


def test_the_real_qualtrics_export(data, tmp_path):
    source = 'participant = "ResponseId"\ncomments = "Q2"\n'
    source += 'demographics.Choice = "This is a multiple choice question."'
    file = str(data / "qualtrics" / "sample.redacted.csv")
    study = read_study(
        write_study(tmp_path, top='sites.lab.ids = ["R_2YPOQ602ER1jkf1"]', source=source, file=file)
    )
    assert study.comments["participant", "comment"].rows() == [("lab-1a", "Hello World!")]
    assert study.demographics["answer"].to_list() == ["2"]


def test_rows_of_a_workbook_are_counted_as_it_shows_them(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B3", ["StartDate", "participant", "trial", *ROSAS])
        sheet.write_row("B4", ["Date d'entrée", "Code", "Essai", *ROSAS])
        sheet.write_row("B6", ["2026-01-01", "lab-1a", 1, *[10] * 12])
    with pytest.raises(AlongsideError, match=r"\A.*a.xlsx, row 6, aggressive: 10 is out of range"):
        read_study(write_study(tmp_path, source=" ", file="a.xlsx"))
