"""Small files that stand for far more than they hold. Each is refused before it costs time or memory."""

import json
import struct
import zipfile
import zlib

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from PIL import Image
from safetensors.numpy import save
from studying import passing, write_study

from alongside import AlongsideError, Scene, load_predictor, read_scene
from alongside.files.json_file import read_json
from alongside.files.model_file import KEY
from alongside.files.toml_file import read_toml
from alongside.formats import export_scene
from alongside.study import read_study
from alongside.study.drives import drives_of
from alongside.world.resampling import resample

MAP = (
    "image: map.png\nresolution: 0.5\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.2\n"
)
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
CYCLE = {"time": 0, "robot_state": [0, 0, 0], "agent_states": []}
ENTITIES = "".join(f'<!ENTITY a{n + 1} "&a{n};&a{n};">' for n in range(40))


def json_of(path):
    return read_json(path, list)


@pytest.mark.parametrize(
    ("name", "text", "read", "message"),
    [
        ("a.json", "[" * 10**5, json_of, "nested over 200 deep"),
        ("a.toml", "a = " + "[" * 10**5, read_toml, "nested over 20 deep"),
        ("a.toml", "a." * 10**5 + "a = 1", read_toml, "nested over 20 deep"),
        ("a.toml", '"a" . ' * 10**5 + "a = 1", read_toml, "nested over 20 deep"),
        ("a.toml", "a." * 20 + "a = 1", read_toml, "nested over 20 deep"),
        ("a.toml", "a = [" + "9" * 400 + "]", read_toml, "64 bits"),
        ("a.toml", "a = " + "9" * 5000, read_toml, "not valid TOML"),
        ("a.toml", 'file = "a\\u0000"', read_toml, "u0000"),
        ("map.yaml", MAP + LAUGHS + "mode: *a40\n", read_scene, "over 10 aliases"),
        ("map.yaml", MAP + "a: " + "[" * 2000, read_scene, "nested over 20 deep"),
        ("map.yaml", MAP + "saved: 2026-13-01\n", read_scene, "not valid YAML"),
        ("map.yaml", MAP.replace("0.5", "1e308"), read_scene, "resolution"),
        ("a.txt", "0 7 1 2\n10 7 1.5 2\n20 7 3.4e38 2\n", read_scene, r"line 3: x is 3.4e\+38"),
        ("a.txt", "0 7 1 2\n" * 300 + "1 " * 10**6, read_scene, "line 301 is over 1 MB"),
        (
            "a.vsp",
            "1\n9999\n" + "".join(f"0 0 {10**5 * i} 0\n" for i in range(9999)),
            lambda path: read_scene(path, scale=0.02),
            "over 10,000,000 points",
        ),
        (
            "cv.json",
            json.dumps([CYCLE | {"agent_states": [[0, 0, 0]] * 5000}, *[CYCLE] * 5000]),
            read_scene,
            "5,001 cycles of up to 5,000 people",
        ),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_text_that_is_too_deep_or_stands_for_too_much(tmp_path, name, text, read, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(AlongsideError, match=f"{name}.*{message}"):
        read(tmp_path / name)


def test_what_is_just_within_the_limits_is_read(tmp_path):
    (file := tmp_path / "a").write_text("[" * 200 + "]" * 200)
    assert len(json_of(file)) == 1
    file.write_text("a." * 19 + f"a = {2**63 - 1}")
    assert str(read_toml(file)).count("{") == 20


@pytest.mark.parametrize(
    ("name", "start", "megabytes", "read"),
    [
        ("a.json", "[", 1000, json_of),
        ("a.toml", "", 10, read_toml),
        ("map.yaml", MAP + "\n" * 2**18, 1, read_scene),
        ("a.txt", "TRACK.R1=[[1 2 3]];" + "\n" * 2**18, 200, read_scene),
        ("a.safetensors", "", 1000, load_predictor),
    ],
    ids=["json", "toml", "yaml", "text", "model"],
)
def test_a_file_that_is_read_whole_has_a_largest_size(tmp_path, name, start, megabytes, read):
    with (tmp_path / name).open("w") as file:
        file.write(start)
        file.truncate(megabytes * 10**6 + 1)  # a hole, which takes no room
    with pytest.raises(AlongsideError, match=f"{name} is over {megabytes:,} MB"):
        read(tmp_path / name)


def test_endless_brackets_and_a_long_chain_of_groups_are_read(tmp_path):
    rows = "".join(f"3 {i} {i / 2} 2.0 1.76\n" for i in range(9))
    (tmp_path / "a.txt").write_text(f"# framerate: 2 {'[' * 200_000}\n{rows}")
    assert len(read_scene(tmp_path / "a.txt").points) == 9
    walks = [(6 * i, agent, 0.5 * i, 0, agent, 1.25, 0, 0) for agent in (7, 9) for i in range(4)]
    np.savetxt(tmp_path / "obsmat.txt", walks)
    (tmp_path / "groups.txt").write_text("".join(f"{i} {i + 1}\n" for i in range(20_000)))
    assert read_scene(tmp_path / "obsmat.txt").agents["group"].to_list() == ["7", "7"]


def test_entities_of_entities_in_a_map_of_walls(tmp_path):
    np.savetxt(tmp_path / "obsmat.txt", [(6 * i, 7, 0.5 * i, 0, 2, 1.25, 0, 0) for i in range(4)])
    (tmp_path / "map.xml").write_text(f'<!DOCTYPE a [<!ENTITY a0 "{"x" * 9999}">{ENTITIES}]><a>&a40;</a>')
    with pytest.raises(AlongsideError, match=r"map\.xml.*amplification"):
        read_scene(tmp_path / "obsmat.txt")


def write_book(path, stray):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([("time", "x", "y"), (0, 1, 2), (0.5, 1.5, 2)]):
            sheet.write_row(number, 0, row)
        sheet.write("XFD10000", stray, book.add_format({"bold": True}))


def test_a_value_in_a_sheets_far_corner(tmp_path):
    write_book(book := tmp_path / "a.xlsx", "oops")
    for read, file in ((read_scene, book), (read_study, write_study(tmp_path, source=" ", file=book.name))):
        with pytest.raises(AlongsideError, match=r"a\.xlsx: It would unpack to 5,242 MB"):
            read(file)
    write_book(book, None)  # only formatted
    assert len(read_scene(book).points) == 2


def test_a_workbook_that_unpacks_to_gigabytes(tmp_path):
    write_book(book := tmp_path / "a.xlsx", None)
    with zipfile.ZipFile(book, "a") as archive:
        archive.writestr("xl/more.xml", "")
        archive.getinfo("xl/more.xml").file_size = 2 * 10**9
    with pytest.raises(AlongsideError, match="unpack to 2,000 MB"):
        read_scene(book)


def test_an_archive_of_a_kind_that_python_lacks(tmp_path):
    write_book(book := tmp_path / "a.xlsx", None)
    with zipfile.ZipFile(book, "a") as archive:
        archive.writestr("xl/more.xml", "")
        archive.getinfo("xl/more.xml").extract_version = 148
    with pytest.raises(AlongsideError, match=r"a\.xlsx: It is cut off or damaged"):
        read_scene(book)


def test_a_parquet_file_of_many_equal_rows(tmp_path, monkeypatch):
    monkeypatch.setattr("alongside.files.sizes.ALWAYS_UNPACKED", 10**6)
    pl.DataFrame(dict.fromkeys(("time", "x", "y"), np.zeros(200_000))).write_parquet(tmp_path / "a.parquet")
    with pytest.raises(AlongsideError, match=r"a\.parquet: It would unpack to 4 MB"):
        read_scene(tmp_path / "a.parquet")


@pytest.mark.parametrize("side", [11_000, 100_000])
def test_an_image_that_claims_a_huge_size(tmp_path, side):
    def chunk(content):
        return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    (tmp_path / "map.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT"))
    (tmp_path / "map.yaml").write_text(MAP)
    with pytest.raises(AlongsideError, match=r"map\.png.*too large.*limit"):
        read_scene(tmp_path / "map.yaml")


def test_a_map_of_speckle(tmp_path):
    Image.fromarray(np.tile(np.uint8([[0, 254], [254, 0]]), (600, 600))).save(tmp_path / "map.png")
    (tmp_path / "map.yaml").write_text(MAP)
    with pytest.raises(AlongsideError, match=r"map\.yaml: .*1,437,601 corners"):
        read_scene(tmp_path / "map.yaml")


@pytest.mark.parametrize(("old", "new"), [(b'"F16"', b'"BF16"'), (b"[2]", b"[2000000,2000000]")])
def test_a_model_whose_header_claims_another_type_or_a_huge_shape(tmp_path, old, new):
    whole = save({"a": np.zeros(2, np.float16)}, {KEY: '{"version":1,"card":{"model":"hst"},"checksum":0}'})
    header = whole[8:-4].replace(old, new)
    (tmp_path / "a.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + whole[-4:])
    # Once a library has taught NumPy bfloat16, it is the checksum that refuses the file.
    with pytest.raises(AlongsideError, match=r"a\.safetensors is (.*no model|damaged: its weights)"):
        load_predictor(tmp_path / "a.safetensors")


@pytest.mark.parametrize(
    "resample",
    [
        lambda scene, _: resample(scene, 0.4),
        lambda scene, _: list(drives_of(scene, 0.4, holonomic=True)),
        lambda scene, folder: export_scene(scene, folder / "a.txt"),
    ],
    ids=["training", "study", "export"],
)
def test_nanoseconds_that_pass_for_seconds_are_not_resampled(tmp_path, resample):
    scene = passing(seconds=2)
    with pytest.raises(AlongsideError, match=r"1e\+08 s apart.*15,000,000,000.*unit of time"):
        resample(Scene(scene.tracks.with_columns(pl.col("time") * 1e9), scene.agents), tmp_path)
