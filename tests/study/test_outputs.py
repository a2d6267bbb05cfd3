import csv
import json
import runpy
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from studying import WITH_ROSAS, WITH_TRIALS, ratings, write_study, write_trials
from typer.testing import CliRunner

from alongside.cli import app
from alongside.plan import Settings
from alongside.plan.settings_file import load_settings
from alongside.report.latex import escape
from alongside.report.study_page import write_study_report
from alongside.study import analyze, read_study
from alongside.study.statistics import mixed

EXAMPLE = Path(__file__).parents[2] / "examples/study"
COMMENTS = [
    '=HYPERLINK("x";"y")',
    "</script><img src=x onerror=alert(1)> & <b>bold</b>",
    "[100%] \\input{x} $a_b^2$ #1 ~\n\nnext",
    "-2+3;@SUM(A1)",
]


def alongside(*words):
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Of a study that only its export marks as synthetic."""
    folder, design = tmp_path_factory.mktemp("study"), {"conditions": ["A", "B_1", "=C&"]}
    write_trials(folder, **design)
    header, *rows = ratings(folder, **design)
    rows = [[*row, "yes", comment] for row, comment in zip(rows, COMMENTS + [""] * 20, strict=True)]
    path = write_study(folder, [[*header, "synthetic", "comment"], *rows], WITH_ROSAS + WITH_TRIALS, **design)
    printed = {command: alongside("study", command, path) for command in ("analyze", "export", "fit")}
    return folder, printed


def test_comments_stay_text_in_csv(results):
    with (results[0] / "analysis/csv/comments.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["comment"] for row in rows] == ["'" + COMMENTS[0], *COMMENTS[1:3], "'" + COMMENTS[3]]
    assert rows[2]["condition"] == "'=C&"


def test_comments_stay_text_in_the_page(results):
    with sync_playwright() as playwright:
        page, errors = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((results[0] / "analysis/report.html").as_uri())
        assert sorted(page.locator("blockquote p").all_text_contents()) == sorted(COMMENTS)
        assert (page.locator("img").count(), page.locator(".js-plotly-plot").count(), errors) == (0, 8, [])


def test_comments_stay_text_in_latex():
    assert escape(COMMENTS[2]) == (
        r"{[}100\%{]} \textbackslash{}input\{x\} \$a\_b\textasciicircum{}2\$ \#1 \textasciitilde{} next"
    )
    assert escape("-0.5±1 in lab-1") == r"$-$0.5$\pm$1 in lab-1"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(results, tmp_path):
    tables = "".join(path.read_text() + r"\clearpage" for path in (results[0] / "analysis/latex").iterdir())
    top = r"\documentclass{article}\usepackage{booktabs,longtable}\begin{document}"
    (tmp_path / "paper.tex").write_text(top + tables + r"\end{document}")
    assert (
        subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, capture_output=True).returncode
        == 0
    )


def test_every_output_says_that_it_is_synthetic(results):
    folder, printed = results
    files = [*folder.glob("analysis/**/[!.]*.*"), *folder.glob("export/*.csv"), folder / "fitted.toml"]
    assert len(files) > 20
    assert [path for path in files if "synthetic" not in path.read_text().lower()] == []
    assert all("synthetic" in text for text in printed.values())
    with np.load(folder / "export/transitions.npz") as arrays:
        assert arrays["synthetic"]


def test_weights_from_random_answers_say_so_keep_the_guards_and_run(results, tmp_path):
    fitted = results[0] / "fitted.toml"
    assert "no better than chance" in fitted.read_text()
    assert load_settings(fitted).collision.weight >= Settings().collision.weight
    alongside("run", "crossing", "--episodes", 1, "--preset", fitted, "--out", tmp_path / "run")
    (controller,) = json.loads((tmp_path / "run/run.json").read_text())["controllers"]
    assert controller["settings"]["smoothness.weight"] == load_settings(fitted).smoothness.weight


def test_a_model_that_did_not_converge_is_no_result(tmp_path, monkeypatch):
    monkeypatch.setattr(mixed, "MOST_ITERATIONS", 1)
    analysis = analyze(read_study(write_study(tmp_path, ratings(tmp_path))))
    assert "contrasts" not in analysis.tables
    assert analysis.tables["models"].columns == ["measure", "family", "problem"]
    page = write_study_report(analysis, tmp_path / "out").read_text()
    assert "No result for Discomfort: the model did not converge." in page


def test_the_example_from_end_to_end(tmp_path):
    smaller = shutil.copytree(EXAMPLE, tmp_path / "example")
    text = (smaller / "study.toml").read_text()
    (smaller / "study.toml").write_text(
        text.replace("sessions = 8", "sessions = 2").replace("goals = 4", "goals = 1")
    )
    runpy.run_path(smaller / "make_data.py")["main"](tmp_path / "made")
    plan, analysis, export, fit = (
        json.loads(alongside("study", command, tmp_path / "made/study.toml", "--json"))
        for command in ("plan", "analyze", "export", "fit")
    )
    assert all(one["synthetic"] for one in (plan, analysis, export, fit))
    assert (len(plan["sessions"]), analysis["participants"], analysis["trials"], export["episodes"]) == (
        4,
        7,
        12,
        12,
    )
    assert Path(plan["sheet"]).read_text().count("<section>") == 4
    assert load_settings(fit["settings"]).personal_space.weight == fit["weights"]["personal_space"]["written"]
