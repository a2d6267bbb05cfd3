import pytest

from alongside.capture.scans import read_estimates
from alongside.files.json_file import read_json
from alongside.files.toml_file import read_toml


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_toml_and_json_read_alike_in_each_unicode_encoding(tmp_path, encoding):
    def saved(text):
        (tmp_path / "a").write_text(text, encoding, newline="\r\n")
        return tmp_path / "a"

    assert read_toml(saved('site = "Jülich"\n')) == {"site": "Jülich"}
    found = read_json(saved('{"big": [1, 2],\n"site": "Jülich"}'), dict, skip=["big"])
    assert (found["site"], "big" in found) == ("Jülich", False)
    assert read_estimates(saved("[[1, 0, 0, 7],\n[0, 1, 0, 0], [0, 0, 1, 0]]"))[0, 0, 3] == 7
