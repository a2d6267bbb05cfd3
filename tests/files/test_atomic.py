import errno

import pytest

from alongside import AlongsideError
from alongside.files.atomic import new_file, new_folder


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.is_dir() or p.read_text() for p in folder.rglob("*")}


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
