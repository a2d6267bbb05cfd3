"""The two guides of docs/extending.md, followed to the letter in a copy of the package."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from snippets import ROOT, blocks

import alongside

PROGRAM = """
import json
from alongside import Planner, Robot
from alongside.plan import Settings
from alongside.simulate import WithPlanner, load_scenario
from alongside.simulate.episode import play

case = load_scenario("bend.toml").cases[0]
found = {}
for weight in (0, 20):
    settings = Settings().changed({"cornering.weight": weight})
    played = play(case, WithPlanner("cv", settings, threads=1).start(case))
    found[weight] = played.outcome, [cycle.command for cycle in played.cycles]
planner = Planner(Robot("differential", 0.3, 1.0), "cv", preset=settings)
found["reported"] = list(planner.step(0, (0, 0, 0), (0, 9), {}).costs)
found["circle"] = float(planner.evaluate([(0.5, 0.8)] * 12, (0, 0, 0), (0, 9))["cornering"])
print(json.dumps(found))
"""
BEND = 'time_limit = 30\n[robot]\ndrive = "wheel_limited"\nstart = [0, 0]\nyaw = 0\ngoal = [2, 4]'


def add(example, folder, name, line, after):
    shutil.copy(ROOT / "examples" / f"{example}.py", folder)
    text = (folder / "__init__.py").read_text("utf-8")
    package = ".".join(folder.parts[-3:])
    assert after in text
    text = f"from {package}.{example} import {name}\n" + text.replace(after, f"{after}    {line}")
    (folder / "__init__.py").write_text(text, "utf-8")


def test_a_new_term_and_a_new_drive_are_each_a_file_and_a_line(tmp_path):
    copy = shutil.copytree(Path(alongside.__file__).parent, tmp_path / "alongside")
    term, drive = blocks(ROOT / "docs/extending.md", "text")
    add("cornering", copy / "plan/costs", "Cornering", term, after="    goal: Goal = Goal()\n")
    add("wheel_limited", copy / "world/motion", "WheelLimited", drive, after='    "holonomic": Holonomic,\n')
    (tmp_path / "bend.toml").write_text(BEND)
    ended = subprocess.run(
        [sys.executable, "-c", PROGRAM],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        stdout=subprocess.PIPE,
        check=True,
    )
    found = json.loads(ended.stdout)

    assert "cornering" in found["reported"]
    assert found["circle"] == pytest.approx(20 * 12 * 0.4 * (0.5 * 0.8) ** 2, rel=1e-3)
    assert (found["0"][0], found["20"][0]) == ("success", "success")
    plain, gentle = (np.abs(found[weight][1]) for weight in ("0", "20"))
    assert (gentle.prod(axis=1) ** 2).sum() < 0.5 * (plain.prod(axis=1) ** 2).sum()
    assert (plain @ (1 / 1.0, 1 / 2.0)).max() == pytest.approx(1, abs=1e-6), "the wheels' limit binds"
