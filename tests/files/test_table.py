import pytest

from alongside import AlongsideError
from alongside.files import text_table
from alongside.files.source import Source

COLUMNS = {"frame": (), "id": ("person",), "x": ("posx",), "y": ()}
ROWS = [(0, 1, 1.5, -2.25), (10, 1, 2, -2.5), (20, 1, 2.5, -3), (20, 2, 0.125, 4)]
PLAIN = "0 1 1.5 -2.25\n10 1 2 -2.5\n20 1 2.5 -3\n20 2 0.125 4\n"
CSV, TSV = PLAIN.replace(" ", ","), PLAIN.replace(" ", "\t")
SWAPPED = "".join(f"{person},{frame},{y},{x}\n" for frame, person, x, y in ROWS)

SAVED = {
    "spaces": PLAIN,
    "aligned": "".join("".join(f"{value:16.7e}" for value in row) + "\n" for row in ROWS),
    "tabs": TSV,
    "bars": PLAIN.replace(" ", " | "),
    "comma and space": PLAIN.replace(" ", ", "),
    "windows": "\ufeff" + CSV.replace("\n", "\r\n"),
    "old mac": TSV.replace("\n", "\r"),
    "no last line end": CSV.strip(),
    "decimal commas": PLAIN.replace(" ", ";").replace(".", ","),
    "decimal commas and tabs": TSV.replace(".", ","),
    "quoted decimal commas": "".join(",".join(f'"{v}"'.replace(".", ",") for v in r) + "\n" for r in ROWS),
    "empty cells and rows": CSV.replace("\n", ",,\n,,,,,\n\n"),
    "comments": "# 1 2 3 4\n% 25 fps\n" + PLAIN.replace("\n", "\n# checked\n", 1) + "% end\n",
    "title": "Frame by frame positions\n\n" + PLAIN,
    "sep line": "sep=,\nframe,id,x,y\n" + CSV,
    "joined files": "frame,id,x,y\n" + CSV.replace("\n", "\n\ufeffframe,id,x,y\n", 1),
    "own order": "Person,Frame,Y,pos_x\n" + SWAPPED,
    "header above units": "id,frame,y,x\n-,-,m,m\n" + SWAPPED,
    "header above a comment": "id,frame,y,x\n# second day\n" + SWAPPED,
    "header below groups": "id,id,position,position\nid,frame,y,x\n" + SWAPPED,
    "header as numpy writes it": "# id,frame,y,x\n" + SWAPPED.replace(",", " "),
}
REFUSED = {
    "empty": ("", "no table of numbers"),
    "header alone": ("frame,id,x,y\n", "no table of numbers"),
    "extra column": (CSV.replace("\n", ",9\n"), "5 columns"),
    "cut off": (PLAIN + "30 1 2.", "line 5.*cut off"),
    "long row": (PLAIN + "30 1 2 3 4\n", "line 5"),
    "empty cell": (CSV + "\n30,1,,3\n", "line 6"),
    "not a number": (PLAIN.replace("2.5 -3", "NaN -3"), "line 3"),
    "damaged first row": ("0 ? ? ?\n" + PLAIN, "line 1"),
    "spreadsheet error first": ("#DIV/0!,1,2,3\n" + CSV, "line 1"),
    "spreadsheet error later": (CSV + "#N/A,1,2,3\n", "line 5"),
    "narrow spreadsheet column": (CSV + "###,1,2,3\n", "line 5"),
    "numbered header": ("0,1,2,3\n" + CSV, "line 1.*pandas"),
    "thousands": (TSV + "1,000\t1\t2\t3\n", "comma in a number on line 5"),
    "a row as a comment": (CSV + "#30,1,2,3\n", "line 5.*starts as a comment"),
    "a first row as a comment": ("frame,id,x,y\n#30,1,2,3\n" + CSV, "line 2.*starts as a comment"),
    "a second header": ("# frame,id,x,y\n" + CSV + "# frame,id,y,x\n" + CSV, "line 6.*differs"),
    "another separator first": ("frame,id,x,y\n0;1;0.5;1\n" + CSV, "line 2: expected 4 cells"),
    "an index without a name": (",time,x,y\n" + CSV, "line 1 has the header"),
    "other columns": ("time,x,y,yaw\n" + CSV, "line 1 has the header"),
    "other unit": ("frame,id,x (cm),y (cm)\n" + CSV, "line 1 has the header"),
    "order given in prose": ("# Columns: id frame y x\n" + SWAPPED, "line 1 has the header"),
}


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "walk.txt").write_bytes(text.encode())
        return Source(tmp_path / "walk.txt").required_table().read_in_order(COLUMNS)

    return read


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_every_way_of_saving_gives_the_same_numbers(read, text):
    assert read(text).drop("line").rows() == ROWS


@pytest.mark.parametrize(("text", "message"), REFUSED.values(), ids=REFUSED)
def test_what_is_damaged_or_ambiguous_is_refused(read, text, message):
    with pytest.raises(AlongsideError, match=f"walk.txt.*{message}"):
        read(text)


def test_lines_are_numbered_as_in_an_editor(read):
    assert read("Title\n\n" + PLAIN.replace("\n", "\n\n", 1))["line"].to_list() == [3, 5, 6, 7]


def test_a_bad_row_far_down_is_found(read):
    with pytest.raises(AlongsideError, match="line 4001"):
        read(PLAIN * 1000 + "total 1 2 3\n")


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_the_size_of_blocks_changes_nothing(read, monkeypatch, text):
    whole = read(text)
    monkeypatch.setattr(text_table, "BLOCK_BYTES", 7)
    assert read(text).equals(whole)


def test_a_file_cut_within_its_last_number_is_noticed(read):
    text = "".join(f"{frame} 1 0.125 0.125\n" for frame in range(1, 30))
    assert len(read(text[:-1])) == 29
    with pytest.raises(AlongsideError, match=r"line 29.*cut off"):
        read(text[:-2])


@pytest.mark.parametrize(
    ("ends", "is_cut"),
    [
        ("12460 12470 12480 12490 12500 125", True),
        ("110 -320 110 -320 110 -32", True),
        ("12.500 12.500 12.500 12.500 12.500 12.5", True),
        ("14 13 12 11 10 9", False),
        ("100 100 100 100 100 0", False),
        ("0.5 1.0 1.5 2.0 2.5 3", False),
        ("2.25 2.75 2.5", False),
    ],
)
def test_a_short_file_without_its_last_line_break(read, ends, is_cut):
    text = "\n".join(f"{frame} 1 2 {end}" for frame, end in enumerate(ends.split(), 1))
    if is_cut:
        with pytest.raises(AlongsideError, match=r"line 6.*cut off"):
            read(text)
    assert read(text + "\n" * is_cut)["y"].to_list() == list(map(float, ends.split()))


@pytest.mark.parametrize("last", ["9;1;2.5;3", "9;1;2,5;3", "9\t1\t2,5\t3"])
def test_the_first_decimal_mark_may_come_late(read, last):
    assert read((last[1].join("5678") + "\n") * 300 + last + "\n")["x"][-1] == 2.5
