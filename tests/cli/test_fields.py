import pytest

from alongside.forces import ForceModel


def test_fields_draws_names_and_files_and_replaces_only_by_force(alongside, tmp_path):
    ForceModel.published("srfm").save(tmp_path / "mine.safetensors")
    page = tmp_path / "force-fields.html"
    assert alongside("predict fields neurosfm mine.safetensors")[:2] == (0, "Page: force-fields.html\n")
    assert "--force" in alongside("predict fields sfm")[2]
    assert "Force fields: neurosfm, mine.safetensors" in page.read_text(encoding="utf-8")
    assert alongside("predict fields sfm --force")[0] == 0
    assert "Force fields: sfm" in page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("cv", "sfm, srfm, neurosfm"),
        ("missing.safetensors", "missing.safetensors"),
        ("sfm sfm", "twice"),
        ("sfm --out fields.png", ".html"),
        ("a b c d e f g h i", "from 1 to 8"),
    ],
)
def test_a_mistake_gets_one_message_and_no_file(alongside, tmp_path, arguments, message):
    status, _, error = alongside(f"predict fields {arguments}")
    assert status == 2
    assert message in error
    assert not list(tmp_path.iterdir())
