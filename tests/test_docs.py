"""The manual's snippets run as they stand. `make site` checks its links."""

import re
import runpy
from pathlib import Path

import pytest
from snippets import NOT_RUN, PAGES, ROOT, Shell, blocks, calls_in, can_run, lines_of, options_of

from alongside import load_scenario
from alongside.intent.taxonomy import Synonyms
from alongside.ros.config import read_config
from alongside.simulate.sweeps.grid import load_grid
from alongside.simulate.tuning.problem import load_problem
from alongside.study import Schedule
from alongside.study.questionnaires import Questionnaire
from alongside.study.study_file import read_checked

QUICK = {"data.md", "sound.md", "tracking.md"}  # the other pages' commands run in `make test-docs`
TOML_READERS = {  # for each block of a page
    "intent.md": [Synonyms],
    "nav2.md": [read_config],
    "ros.md": [read_config, read_config],
    "scenarios.md": [load_scenario],
    "studies.md": [Schedule, Schedule, lambda path: read_checked(path, Questionnaire)],
    "sweeps.md": [lambda path: load_grid(path, print)] * 2,
    "tuning.md": [lambda path: load_problem(path, print)] * 2,
}


def pages_with(language, marks=lambda page: ()):
    found = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize(
        "page", [pytest.param(one, id=one.name, marks=marks(one)) for one in found]
    )


@pages_with("python")
def test_python_blocks_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    compile("\n".join(blocks(page, "python")), page.name, "exec")
    exec("\n".join(filter(can_run, blocks(page, "python"))), {"__name__": "page"})
    assert capsys.readouterr().out


@pages_with("sh")
def test_command_lines_parse(page):
    for line in lines_of(*blocks(page, "sh")):
        if re.search(r"(^|; do )alongside ", line):
            assert [options_of(words) for words in calls_in(line)], line


@pages_with("sh", lambda page: () if page.name in QUICK else pytest.mark.manual)
def test_shell_blocks_run(page, alongside):
    with Shell(alongside) as shell:
        shell.run(*filter(can_run, lines_of(*blocks(page, "sh"))))


@pages_with("toml")
def test_toml_blocks_are_read(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tracker.csv").write_text("frame,id,x,y\n" + "".join(f"{n},1,{50 * n},0\n" for n in range(100)))
    for text, read in zip(blocks(page, "toml"), TOML_READERS[page.name], strict=True):
        Path("block.toml").write_text(text, "utf-8")
        assert read(Path("block.toml"))


def test_no_code_hides_in_another_kind_of_block():
    for page in PAGES:
        for text in blocks(page, r"(?!(sh|python|toml)$)\w*"):
            assert not re.search(r"(?m)^(\$|alongside|python|pip|make|from|import) ", text), page.name


@pytest.mark.parametrize("pattern", NOT_RUN)
def test_each_reason_not_to_run_a_line_is_still_needed(pattern):
    assert any(re.search(pattern, line) for page in PAGES for line in lines_of(*blocks(page, "sh")))


@pytest.mark.parametrize("name", ["commands.md", "api.md"])
def test_the_reference_is_current(name):
    written = runpy.run_path(ROOT / "docs/reference.py")["PAGES"][name]()
    assert (ROOT / "docs" / name).read_text("utf-8") == written, "run python docs/reference.py"
