import errno
import itertools
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from alongside import AlongsideError
from alongside.files.atomic import new_file, new_folder
from alongside.files.parquet import write_parquet


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.name != ".written")
    return {path.relative_to(folder).as_posix(): path.is_dir() or path.read_text() for path in paths}


def write_file(path, text, *, force=False, then=lambda: None):
    with new_file(path, force=force) as scratch:
        scratch.write_text(text)
        then()


def write_folder(path, text, *, force=False, then=lambda: None):
    with new_folder(path, marker="done", force=force) as scratch:
        (scratch / "parts").mkdir()
        (scratch / "parts" / text).write_text(text)
        (scratch / "done").write_text(text)
        then()


def interrupt():
    raise KeyboardInterrupt


def test_a_file_is_replaced_only_with_force(tmp_path):
    write_file(tmp_path / "a" / "b", "old")
    with pytest.raises(AlongsideError, match="--force"):
        write_file(tmp_path / "a" / "b", "new")
    assert contents(tmp_path) == {"a": True, "a/b": "old"}
    write_file(tmp_path / "a" / "b", "new", force=True)
    assert contents(tmp_path) == {"a": True, "a/b": "new"}


@pytest.mark.parametrize("write", [write_file, write_folder])
def test_an_interruption_changes_nothing(tmp_path, write):
    write(tmp_path / "earlier", "old")
    before = contents(tmp_path)
    for name in ("earlier", "fresh"):
        with pytest.raises(KeyboardInterrupt):
            write(tmp_path / name, "new", force=True, then=interrupt)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("write", [write_file, write_folder])
def test_a_result_that_appears_meanwhile_is_kept(tmp_path, write):
    with pytest.raises(AlongsideError, match="exists"):
        write(tmp_path / "out", "slow", then=lambda: write(tmp_path / "out", "quick"))
    assert set(contents(tmp_path).values()) - {True} == {"quick"}


@pytest.mark.parametrize("write", [write_file, write_folder])
def test_an_impossible_place_is_named(tmp_path, write):
    (tmp_path / "file").touch()
    with pytest.raises(AlongsideError, match="out cannot be written"):
        write(tmp_path / "file" / "out", "new")


def test_a_full_disk_is_no_traceback(tmp_path):
    def fill():
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(AlongsideError, match="out cannot be written: No space"):
        write_file(tmp_path / "out", "new", then=fill)
    assert contents(tmp_path) == {}


def test_an_existing_empty_folder_is_filled(tmp_path):
    write_folder(tmp_path, "new")
    assert contents(tmp_path) == {"done": "new", "parts": True, "parts/new": "new"}


def test_force_replaces_an_earlier_result_and_keeps_the_users_files(tmp_path):
    write_folder(tmp_path / "out", "old")
    (tmp_path / "out" / "notes").write_text("mine")
    with pytest.raises(AlongsideError, match="--force"):
        write_folder(tmp_path / "out", "new")
    write_folder(tmp_path / "out", "new", force=True)
    assert contents(tmp_path / "out") == {"done": "new", "notes": "mine", "parts": True, "parts/new": "new"}


def test_force_never_takes_over_another_folder(tmp_path):
    (tmp_path / "thesis").write_text("mine")
    with pytest.raises(AlongsideError, match="something other than an earlier result"):
        write_folder(tmp_path, "new", force=True)
    with pytest.raises(AlongsideError, match="is a folder"):
        write_file(tmp_path, "new", force=True)
    assert contents(tmp_path) == {"thesis": "mine"}


def test_force_keeps_the_users_files_in_the_results_subfolders(tmp_path):
    write_folder(tmp_path, "old")
    (tmp_path / "parts" / "plots").mkdir()
    for name in ("notes", "plots/a"):
        (tmp_path / "parts" / name).write_text("mine")
    for text in ("new", "newer"):
        write_folder(tmp_path, text, force=True)
        files = {name: text for name, text in contents(tmp_path).items() if text is not True}
        assert files == {"done": text, f"parts/{text}": text, "parts/notes": "mine", "parts/plots/a": "mine"}

    before = contents(tmp_path)
    with pytest.raises(AlongsideError, match="notes is no part of the earlier result"):
        write_folder(tmp_path, "notes", force=True)
    assert contents(tmp_path) == before


def test_files_that_no_listing_accounts_for_are_set_aside(tmp_path, caplog):
    write_folder(tmp_path, "old")
    (tmp_path / ".written").unlink()  # as in a result of version 0.1
    write_folder(tmp_path, "new", force=True)
    assert contents(tmp_path / "parts") == {"new": "new"}
    assert contents(tmp_path / ".replaced-1") == {"parts": True, "parts/old": "old"}
    assert ".replaced-1" in caplog.text


@pytest.mark.parametrize("failing", range(6))
def test_a_replacement_that_fails_halfway_is_undone(tmp_path, monkeypatch, failing):
    write_folder(tmp_path, "old")
    before, move, calls = contents(tmp_path), shutil.move, itertools.count()

    def move_or_fail(*paths):
        if next(calls) == failing:
            raise OSError(errno.ENOSPC, "No space left on device")
        move(*paths)

    monkeypatch.setattr(shutil, "move", move_or_fail)
    with pytest.raises(AlongsideError, match="No space"):
        write_folder(tmp_path, "new", force=True)
    assert contents(tmp_path) == before


KILLED = """
import itertools, os, shutil, sys
from alongside.files.parquet import write_parquet
from alongside.files.atomic import new_file, new_folder

move, calls = shutil.move, itertools.count()
shutil.move = lambda *paths: os._exit(9) if next(calls) == 4 else move(*paths)
with new_file("file"), new_folder("out", marker="done", force=True) as scratch:
    (scratch / "parts").mkdir()
    for name in ("done", "parts/new"):
        (scratch / name).write_text("new")
"""


def test_the_next_command_clears_up_after_a_killed_one(tmp_path):
    write_folder(tmp_path / "out", "old")
    (tmp_path / ".unfinished-hall.parquet").mkdir()  # a tracking's progress, which is to be resumed
    before = contents(tmp_path)
    assert subprocess.run([sys.executable, "-c", KILLED], cwd=tmp_path).returncode == 9
    assert not (tmp_path / "out" / "done").exists()
    with pytest.raises(AlongsideError, match="--force"):
        write_folder(tmp_path / "out", "newer")
    assert contents(tmp_path) == before


def test_a_scratch_folder_in_use_is_left_alone(tmp_path):
    write_file(tmp_path / "a", "slow", then=lambda: write_folder(tmp_path / "b", "quick"))
    assert (tmp_path / "a").read_text() == "slow"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("method", ["write_parquet", "write_csv"])
@pytest.mark.parametrize("write", [write_file, write_folder])
def test_polars_on_a_full_disk_is_no_traceback(tmp_path, write, method):
    with pytest.raises(AlongsideError, match="out cannot be written: No space left on device"):
        write(tmp_path / "out", "new", then=lambda: getattr(pl.DataFrame({"a": [1]}), method)("/dev/full"))
    assert contents(tmp_path) == {}


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("columns", [1, 30, 100, 300])  # which decides in what part of the file it fails
def test_parquet_of_any_size_names_the_full_disk(tmp_path, columns):
    table = pl.DataFrame({str(number): [1.0] for number in range(columns)})
    with pytest.raises(AlongsideError, match="out cannot be written: No space left on device"):
        write_file(tmp_path / "out", "new", then=lambda: write_parquet(table, Path("/dev/full")))


@pytest.mark.parametrize("write", [write_file, write_folder])
def test_a_name_may_be_as_long_as_the_system_allows(tmp_path, write):
    write(tmp_path / ("a" * 255), "new")
    with pytest.raises(AlongsideError, match="cannot be written: File name too long"):
        write(tmp_path / ("a" * 256), "new")
