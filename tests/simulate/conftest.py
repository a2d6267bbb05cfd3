import textwrap

import pytest

from alongside.simulate import load_scenario


@pytest.fixture
def written(tmp_path):
    """Loads TOML text as the file hall.toml."""

    def load(text, **options):
        path = tmp_path / "hall.toml"
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return load_scenario(path, **options)

    return load
