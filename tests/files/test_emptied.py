"""A file that a crash or a full disk has emptied never passes for the defaults, or for a new database."""

import sqlite3
from contextlib import closing

import pytest
from sweeping import write_sweep

from alongside import AlongsideError
from alongside.annotate.project import Project
from alongside.annotate.vocabulary import read_nouns
from alongside.files.yaml_file import read_yaml
from alongside.plan.settings_file import load_settings
from alongside.simulate import load_scenario
from alongside.simulate.sweeps import run_sweep

GRID = 'seeds = 1\nscenarios = "hall.toml"\ncontrollers = "obedient:Ahead"'
READERS = {
    "settings.toml": load_settings,
    "hall.toml": load_scenario,
    "grid.toml": run_sweep,
    "nouns.toml": lambda path: read_nouns(path.parent),
    "map.yaml": lambda path: read_yaml(path, "Fix it"),
}


@pytest.mark.parametrize("content", [b"", b" \r\n", b"\xef\xbb\xbf", b"# fitted to 12 people\n"])
@pytest.mark.parametrize("name", READERS)
def test_an_emptied_text_file_is_refused(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(AlongsideError, match=f"{name}.* is empty"):
        READERS[name](tmp_path / name)


@pytest.mark.parametrize("content", [b"", b"S", None])
@pytest.mark.parametrize("name", ["labels.sqlite", "sweep.sqlite"])
def test_an_emptied_or_foreign_database_is_refused_and_left_as_it_is(tmp_path, own_modules, name, content):
    file, log = tmp_path / name, tmp_path / f"{name}-wal"
    if content is None:
        with closing(sqlite3.connect(file)) as database:
            database.execute("CREATE TABLE addresses (name)")
    else:
        file.write_bytes(content)
        log.write_bytes(b"the latest labels")
    before, grid = file.read_bytes(), write_sweep(tmp_path / "in", GRID)
    with pytest.raises(AlongsideError, match=f"{name} is empty, damaged or another program's"):
        Project(tmp_path) if name == "labels.sqlite" else run_sweep(grid, tmp_path, force=True)
    assert file.read_bytes() == before
    assert log.exists() == (content is not None)


@pytest.mark.parametrize(("name", "content"), [(".labels-elsewhere", b""), ("labels.sqlite-wal", b"labels")])
def test_no_new_database_hides_the_loss_of_an_old_one(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(AlongsideError, match=name):
        Project(tmp_path)
    assert not (tmp_path / "labels.sqlite").exists()
