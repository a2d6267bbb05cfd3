"""What an earlier version wrote. These files are never made again."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from studying import WITH_ROSAS, WITH_TRIALS, ratings, write_study, write_trials

from alongside.files.toml_file import dotted, or_none, read_toml
from alongside.plan.settings_file import load_settings
from alongside.study import export_study, read_study

VERSION_1 = Path(__file__).with_name("version1")


def test_fitted_settings_of_version_1_keep_every_value():
    settings = load_settings(VERSION_1 / "fitted.toml")
    assert (settings.personal_space.weight, settings.smoothness.weight) == (0.3718, 0.02331)
    written = {name: or_none(value) for name, value in dotted(read_toml(VERSION_1 / "fitted.toml"))}
    assert written.items() - settings.flat().items() == {("version", 1)}


def test_an_export_still_has_all_that_version_1_had(tmp_path):
    """Only users' own code reads an export, so it is the writer that must keep to the form."""
    design = {"sessions": 1, "conditions": "AB"}
    write_trials(tmp_path, **design)
    study = write_study(tmp_path, ratings(tmp_path, **design), WITH_ROSAS + WITH_TRIALS, **design)
    export_study(read_study(study), tmp_path / "export", step=2)
    folders = tmp_path / "export", VERSION_1 / "export"
    for name in ("episodes.csv", "preferences.csv"):
        assert_frame_equal(*(pl.read_csv(folder / name) for folder in folders))
    with np.load(folders[0] / "transitions.npz") as new, np.load(folders[1] / "transitions.npz") as old:
        assert (old["version"], old["states"].shape) == (1, (8, 16))
        for name, array in old.items():
            assert new[name].dtype == array.dtype
            assert new[name].ravel().tolist() == pytest.approx(array.ravel().tolist(), abs=1e-5)
