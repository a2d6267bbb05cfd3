from fractions import Fraction

import pytest

from alongside import AlongsideError, plugins


@pytest.fixture
def create(tmp_path, monkeypatch):
    package = tmp_path / "extras-1.0.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: extras\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(
        "[things]\nzero = fractions:Fraction\nbroken = not_there:Thing\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    return lambda name: plugins.create(name, noun="thing", group="things", built_in={"empty": list})


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("empty", list),
        ("zero", Fraction),
        ("fractions:Fraction", Fraction),
        ("builtins:dict", dict),
        ("math:pi", float),
        ("math:sin", type(abs)),
    ],
)
def test_built_in_installed_and_named_by_module(create, name, kind):
    assert type(create(name)) is kind


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("typo", "Known: empty, broken, zero"),
        ("broken", "cannot be loaded.*not_there"),
        ("fractions:Missing", "cannot be loaded"),
        ("zipfile:ZipFile", "needs no arguments"),
    ],
)
def test_mistakes_are_named(create, name, message):
    with pytest.raises(AlongsideError, match=message):
        create(name)
