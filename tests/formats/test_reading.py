from pathlib import Path

import pytest

from alongside import AlongsideError, read_scene, read_scenes, write_scene

ETH_UCY = "0 1 0 0\n10 1 0.5 0\n"
OBSMAT = "0 1 0 0 0 1.25 0 0\n6 1 0.5 0 0 1.25 0 0\n"


@pytest.fixture
def folder(tmp_path):
    files = {
        "zara.txt": ETH_UCY,
        "seq_eth/obsmat.txt": OBSMAT,
        "seq_eth/H.txt": "1 0 0\n0 1 0\n0 0 1\n",
        "README": "Recorded in 2009.\n",
        ".backup/zara.txt": ETH_UCY,
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    write_scene(read_scene(tmp_path / "zara.txt"), tmp_path / "kept.parquet")
    return tmp_path


def test_a_folder_gives_its_scenes_by_name(folder):
    scenes = read_scenes(folder)
    assert list(scenes) == ["kept", "seq_eth", "zara"]
    assert [scene.tracks["time"].to_list() for scene in scenes.values()] == [[0, 0.4]] * 3
    assert list(read_scenes(folder, format="obsmat")) == ["seq_eth"]
    assert list(read_scenes(folder / "seq_eth/obsmat.txt")) == ["seq_eth"]


def test_names_keep_their_suffixes_where_two_would_clash(folder):
    (folder / "zara.csv").write_text(ETH_UCY)
    assert list(read_scenes(folder, format="eth_ucy")) == ["zara.csv", "zara.txt"]


def test_a_damaged_file_in_a_folder_is_not_skipped(folder):
    (folder / "zara.txt").write_text(ETH_UCY + "20 1")
    with pytest.raises(AlongsideError, match=r"zara\.txt, line 3"):
        read_scenes(folder)


def test_an_unreadable_file_in_a_folder_is_named(folder, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "open", refuse)
    with pytest.raises(AlongsideError, match="README cannot be read: Permission denied"):
        read_scenes(folder)


def test_a_folder_without_scenes_says_so(folder):
    with pytest.raises(AlongsideError, match="no file in the format eth_ucy"):
        read_scenes(folder / "seq_eth", format="eth_ucy")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("absent.txt", {}, "does not exist"),
        ("seq_eth", {}, "use read_scenes"),
        ("README", {}, "no format that is known.*no table of numbers"),
        ("seq_eth/H.txt", {}, "3 columns and no header.*--columns"),
        ("zara.txt", {"format": "obsmat"}, "has 4 columns"),
        ("zara.txt", {"format": "ETH"}, "format must be one of"),
        ("zara.txt", {"fps": 0}, "fps must be"),
        ("zara.txt", {"unit": "px"}, "unit must be one of m, cm, mm"),
        ("kept.parquet", {"fps": 25}, "no use for --fps"),
    ],
)
def test_mistakes_are_named(folder, name, options, message):
    with pytest.raises(AlongsideError, match=message):
        read_scene(folder / name, **options)
