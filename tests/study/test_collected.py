"""Studies whose participants, groups and orders are known only from their responses."""

import json
import shutil
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from polars.testing import assert_frame_equal
from studying import passing, write_rows

from alongside import AlongsideError, write_scene
from alongside.report.study_charts import score_chart
from alongside.report.study_summary import summary
from alongside.study import Schedule, analyze, read_study

EXAMPLE = Path(__file__).parents[2] / "examples/collected"
FORM = (
    'title = "Q"\npoints = 5\nitems.ok = "OK"\n'
    'subscales.liking = { label = "Liking", items = ["ok"], better = "high" }'
)
WITHIN, BETWEEN = 'conditions = ["A", "B", "C"]', 'conditions = ["A", "B"]\nbetween = "condition"'
MIXED = 'factors = { robot = ["cart", "arm"], style = ["A", "B", "C"] }\nbetween = "robot"'
ORDERS = {"kim": "BAC", "lee": "CBA", "max": "ACB", "ned": "BCA", "ola": "BAC", "pia": "CAB"}
GROUPS = dict(zip(ORDERS, ["cart", "arm"] * 3, strict=True))
SCORES = dict(
    zip(ORDERS, np.random.default_rng(0).integers(-2, 3, (6, 3)).tolist(), strict=True)
)  # of A, B, C
TRIALS = [
    (who, n, name, SCORES[who]["ABC".index(name)]) for who in ORDERS for n, name in enumerate(ORDERS[who], 1)
]
LONG = [["participant", "trial", "condition", "ok"], *TRIALS]


def collected(folder, rows, top=WITHIN, source="", scale=""):
    write_rows(folder / "r.csv", rows)
    (folder / "q.toml").write_text(FORM)
    (folder / "study.toml").write_text(
        f'{top}\n[questionnaires.q]\nfile = "q.toml"\nstarts_at = -2\n{scale}\n'
        f'[[responses]]\nfile = "r.csv"\n{source}\n',
        encoding="utf-8",
    )
    return read_study(folder / "study.toml")


@pytest.mark.parametrize(
    ("rows", "source"),
    [
        (LONG, ""),
        (
            [["participant", "seq", "ok_A", "ok_B", "ok_C"], *([p, ORDERS[p], *SCORES[p]] for p in ORDERS)],
            'wide = "{item}_{condition}"\norder = "seq"',
        ),
        (
            [
                ["seq", "ok", "ok", "ok"],
                *(["|".join(ORDERS[p]), *(t[3] for t in TRIALS if t[0] == p)] for p in ORDERS),
            ],
            'wide = "trial"\norder = "seq"',
        ),
        (
            [
                ["participant", "trial", "ok", "1st", "2nd", "3rd"],
                *([p, n, ok, *ORDERS[p]] for p, n, _, ok in TRIALS),
            ],
            'order = ["1st", "2nd", "3rd"]',
        ),
    ],
)
def test_a_given_order_is_read_from_every_layout(tmp_path, rows, source):
    analysis = analyze(collected(tmp_path, rows, source=source))
    assert analysis.tables["scores"]["trial", "condition", "ok"].rows() == [one[1:] for one in TRIALS]
    assert analysis.rows("models")[0]["order"] is not None
    assert "kim" not in str(analysis.tables)


def test_a_place_that_no_row_gives_stays_unknown(tmp_path):
    rows = [LONG[0], *([p, n if (p, n) == ("kim", 1) else "", c, ok] for p, n, c, ok in TRIALS)]
    assert analyze(collected(tmp_path, rows)).tables["scores"]["trial"].to_list() == [1] + [None] * 17


def test_one_order_for_all_gives_a_result_and_a_warning(tmp_path):
    analysis = analyze(
        collected(tmp_path, [LONG[0], *([p, "ABC".index(c) + 1, c, ok] for p, _, c, ok in TRIALS)])
    )
    assert [(row["problem"], row["order"]) for row in analysis.rows("models")] == [(None, None)]
    assert "Everyone had one order" in analysis.warnings[0]


@pytest.mark.parametrize(
    ("rows", "source"),
    [
        ([["condition", "ok"], *(["AB"[n > 3], ok] for n, ok in enumerate([-2, -1, -1, 0, 0, 2, 1]))], ""),
        (
            [["ok", "ok"], *([ok, ""] for ok in (-2, -1, -1, 0)), *(["", ok] for ok in (0, 2, 1))],
            'wide = "condition"',
        ),
    ],
)
def test_two_groups_give_students_t_and_cohens_d(tmp_path, rows, source):
    analysis = analyze(collected(tmp_path, rows, BETWEEN, source))
    (contrast,), sd = analysis.rows("contrasts"), (4 / 5) ** 0.5
    assert [contrast[name] for name in ("estimate", "se", "df", "d")] == pytest.approx(
        [-2, sd * (1 / 4 + 1 / 3) ** 0.5, 5, -2 / sd]
    )
    assert summary(analysis)[1] == "Liking was higher with B than with A."
    assert analysis.notes == []
    by_ranks = analyze(collected(tmp_path, rows, BETWEEN + '\ntest = "ranks"', source))
    assert summary(by_ranks)[1] == "Differences in Liking are within the noise."


def test_a_design_that_was_probably_between_subjects_gets_a_warning(tmp_path):
    assert "set between" in analyze(collected(tmp_path, [LONG[0], *TRIALS[::3]])).warnings[-1]


def test_a_mixed_design_reads_from_columns_codes_or_whole_names(tmp_path):
    rows = [["participant", "robot", "style", "ok"], *([p, GROUPS[p], c, ok] for p, _, c, ok in TRIALS)]
    scores = collected(tmp_path, rows, MIXED).scores
    assert scores["condition", "ok"].rows()[3:6] == [
        (f"arm / {c}", ok) for c, ok in zip("ABC", SCORES["lee"], strict=True)
    ]
    coded = [
        ["participant", "Q3", "condition", "ok"],
        *([p, 1 + (g == "arm"), c, ok] for p, g, c, ok in rows[1:]),
    ]
    top = MIXED + '\naliases = { "robot 1" = "cart", "robot 2" = "arm" }'
    assert_frame_equal(collected(tmp_path, coded, top, 'factors.robot = "Q3"').scores, scores)
    joined = [["participant", "condition", "ok"], *([p, f"{g}_{c}", ok] for p, g, c, ok in rows[1:])]
    assert_frame_equal(collected(tmp_path, joined, MIXED).scores, scores)


def test_pairs_sites_tracks_and_opting_out_go_by_the_labs_own_ids(tmp_path):
    trials = [
        (p, f"{team}", site, c, 1)
        for site, team, people in (("x", 7, "ab"), ("y", 7, "cd"))
        for p in people
        for c in "AB"
    ]
    for site in "xy":
        write_scene(passing(), tmp_path / site / "7-A.parquet")
    top = 'conditions = ["A", "B"]\nsites = { x = {}, y = {} }\nopted_out = ["d"]\n'
    top += 'trials = [{ path = "{site}/{session}-{condition}.parquet" }]'
    analysis = analyze(
        collected(
            tmp_path, [["participant", "team", "site", "condition", "ok"], *trials], top, 'session = "team"'
        )
    )
    assert set(analysis.tables["scores"]["participant"]) == {"x-1a", "x-1b", "y-1a"}
    assert analysis.tables["motion"]["session", "trial", "condition"].rows() == [("x-1", None, "A")]


@pytest.mark.parametrize(
    ("rows", "top", "message"),
    [
        ([*LONG, ["kim", 1, "A", 0]], WITHIN, "row 20: trial 1 is B in an earlier row, not A"),
        ([*LONG, ["rae", 1, "", 0]], WITHIN, "row 20: nothing gives the condition of trial 1"),
        ([*LONG, ["", 1, "A", 0]], WITHIN, "row 20: unknown participant"),
        (LONG[:3], BETWEEN, "row 3: this participant's group is B in an earlier row"),
        (LONG, MIXED, "row 2: nothing gives this participant's robot"),
        (LONG, WITHIN + '\nbetween = "robot"', "'robot' is no factor"),
        (LONG, WITHIN + "\n" + MIXED, "Give either conditions"),
        (LONG, WITHIN + "\ngroup_size = 2", "who took part together"),
        (LONG, WITHIN + "\nfollowed_schedule = true", "does not apply"),
    ],
)
def test_contradictions_are_named(tmp_path, rows, top, message):
    with pytest.raises(AlongsideError, match=message):
        collected(tmp_path, rows, top)


def test_every_spelling_of_a_minus_keeps_its_sign(tmp_path):
    cells = [
        "-2",
        "−2",
        "–2",
        "'-2",
        "- 2",
        "-2 (Never)",
        "Never (-2)",
        "Never: –2",
        "--",
        "-",
        "+2",
        "Always - 2",
    ]
    rows, scale = [["condition", "ok"], *(["A", cell] for cell in cells)], 'labels = { "--" = -2, "-" = -1 }'
    assert collected(tmp_path, rows, BETWEEN, scale=scale).scores["ok"].to_list() == [-2] * 9 + [-1, 2, 2]
    with pytest.raises(AlongsideError, match="may or may not be a minus"):
        collected(tmp_path, [rows[0], ["A", "Never-2"]], BETWEEN)


def test_groups_are_planned_in_random_blocks_with_balanced_orders(tmp_path):
    (tmp_path / "study.toml").write_text(MIXED + "\nsites.lab.sessions = 12")
    orders = [one.order for one in Schedule(tmp_path / "study.toml").sessions.values()]
    robots = [order[0].split()[0] for order in orders]
    assert all({*robots[at : at + 2]} == {"cart", "arm"} for at in range(0, 12, 2))
    assert len({*robots[::2]}) == 2
    assert set(Counter(entry for order in orders for entry in enumerate(order)).values()) == {2}


def test_an_item_that_runs_the_other_way_is_named(tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "study")
    assert analyze(read_study(folder / "study.toml")).warnings == []
    (folder / "trust.toml").write_text((folder / "trust.toml").read_text().replace(", reversed = true", ""))
    (warning,) = analyze(read_study(folder / "study.toml")).warnings
    assert "Erratic is probably reversed" in warning
    assert "to 0.90" in warning


def test_the_chart_has_each_participant_their_line_and_the_significant_contrasts():
    analysis = analyze(read_study(EXAMPLE / "study.toml"))
    lines, points, means, _, stars = score_chart(analysis, "trust")["data"]
    assert sorted(points["y"]) == sorted(analysis.study.scores["trust"])
    assert lines["x"].count(None) == 24
    assert means["y"] == pytest.approx(
        [r["mean"] for r in analysis.rows("descriptives", measure="trust")], abs=1e-4
    )
    assert len(stars["text"]) == sum(
        row["p_holm"] < 0.05 for row in analysis.rows("contrasts", term="condition")
    )


def test_the_older_qualtrics_export_from_end_to_end(alongside, tmp_path):
    status, output, _ = alongside(
        f"study analyze {EXAMPLE}/study.toml --out out --figures svg --figures pdf --json"
    )
    results = json.loads(output)
    assert (status, results["participants"], results["notes"]) == (
        0,
        24,
        ["Previews, tests and spam left out: 1."],
    )
    assert [row["p_holm"] < 0.05 for row in results["models"]] == [False, True, True]  # as they were made
    assert "***" in {*ElementTree.parse("out/figures/trust.svg").getroot().itertext()}
    assert Path("out/figures/trust.pdf").read_bytes().startswith(b"%PDF")


def test_plan_estimates_a_sample_size_and_ignores_no_option(alongside):
    plan = f"study plan {EXAMPLE}/study.toml"
    sizes = json.loads(alongside(f"{plan} --effect 1 --json")[1])["sample_sizes"]
    assert [one["term"] for one in sizes] == ["robot", "style", "robot × style"]
    for options in ("", "--power 0.9", "--effect 1 --partner-correlation 0.2", "--effect 0"):
        assert alongside(f"{plan} {options}")[0] == 2
