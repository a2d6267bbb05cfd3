import errno
import io
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from scripted import paper_run
from sweeping import begun, write_sweep

from alongside import read_run
from alongside.cli.settings import parse_changes

ONE_CASE = "run crossing --seed 0 --episodes 1"


def write_walk(path):
    """One person, who goes 8 m in 8 s, in ETH/UCY's text form."""
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("".join(f"{10 * step}\t1\t{0.4 * step:.2f}\t0.0\n" for step in range(21)))


@pytest.mark.parametrize("command", ["", "run", "report", "demo", "data", "data label"])
def test_help_imports_nothing_heavy(command):
    line = [sys.executable, "-X", "importtime", "-m", "alongside", *command.split(), "--help"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    imported = {row.split("|")[-1].strip() for row in done.stderr.splitlines()}
    assert "Usage: alongside" in done.stdout
    assert imported & {"typer", "numpy", "numba", "polars"} == {"typer"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run replay", "--data"),
        ("run replay --data missing.txt", "missing.txt"),
        ("run replay --data walk.txt --data walk.txt", "twice"),
        ("run replay --data walk.txt --people 3", "--people does not apply"),
        ("run replay --data walk.txt --orca", "--orca does not apply"),
        ("run crossing --data walk.txt", "--data does not apply"),
        ("run crossing --fps 25", "--fps does not apply"),
        ("run crossing --model sfm", "--model does not apply"),
        ("run tower", "Did you mean 'towers'"),
        ("run missing.toml", "missing.toml is neither"),
        ("run walk.txt", "walk.txt: This is not valid TOML"),
        ("run --show crossing", "no TOML"),
        ("run towers --people 3", "--people does not apply"),
        ("run towers --variant pr3", "Did you mean 'pr2'"),
        ("run towers --model srf", "Did you mean 'srfm'"),
        ("run towers --orca", "holonomic"),
        ("run plaza --variant standing --predictor cv", "--predictor does not apply"),
        ("run towers --controller absent:Thing", "absent"),
        ("run towers --controller pathlib:Path", "step(time, pose, goal, people)"),
        ("run towers --controller a:B --preset bi3", "--preset is for the planner"),
        ("run crossing --episodes 0", "episodes"),
        (f"{ONE_CASE} --predictor vc", "static, cv"),
        (f"{ONE_CASE} --predictor cv --predictor cv", "twice"),
        (f"{ONE_CASE} --predictor absent:Thing", "absent"),
        (f"{ONE_CASE} --cost absent", "absent"),
        (f"{ONE_CASE} --preset fast", "bi3"),
        (f"{ONE_CASE} --set samples", "NAME=VALUE"),
        (f"{ONE_CASE} --set sample=9", "no setting 'sample'"),
        (f"{ONE_CASE} --set samples=-9", "samples"),
        (f"{ONE_CASE} --set collision.margin=wide", "margin"),
        (f"{ONE_CASE} --set forces=absent.safetensors", "absent.safetensors"),
        (f"{ONE_CASE} --out {'a' * 300}", "File name too long"),
        (f"report {'a' * 300}", "File name too long"),
        (f"{ONE_CASE} --workers 0", "workers"),
        (f"{ONE_CASE} --out walk.txt", "walk.txt"),
        (f"{ONE_CASE} --out walk.txt/run", "walk.txt"),
        (f"{ONE_CASE} --out . --force", "something other"),
        ("report missing", "missing is not a run"),
        ("report RUN --out a.pdf", ".html, .gif, .svg"),
        ("report RUN --out a.html --case 77", "no case '77'"),
        ("report RUN --out a.gif --case 0 --case 1", "--case once"),
    ],
)
def test_a_mistake_exits_2_with_one_message_and_writes_nothing(alongside, small_run, line, message):
    write_walk("walk.txt")
    Path("RUN").symlink_to(small_run.path)
    status, output, errors = alongside(line)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert errors.startswith("Error: ")
    assert message in errors
    assert {path.name for path in [*Path().iterdir(), *Path().glob("runs/*")]} <= {"walk.txt", "RUN", "runs"}


def test_json_stands_alone_and_the_report_command_repeats_it(alongside):
    status, output, errors = alongside(f"{ONE_CASE} --people 0 --orca --set samples=512 --json")
    result = json.loads(output)
    assert (status, result["run"], list(result["controllers"])) == (0, "runs/crossing", ["stride", "orca"])
    assert result["controllers"]["orca"]["success"]["value"] == 1
    assert result["controllers"]["orca"]["min_distance"] == {"value": None, "low": None, "high": None}
    assert Path(result["report"]).is_file()
    assert "1/1" in errors
    assert read_run("runs/crossing").info.controllers[0].settings["samples"] == 512
    assert json.loads(alongside("report runs/crossing --json")[1])["controllers"] == result["controllers"]


def test_nothing_is_overwritten_without_force(alongside):
    paper_run("old")
    for line in ("report old --out a.svg", "report old --out a.html"):
        path = Path(line.split()[-1])
        path.write_text("mine")
        assert (alongside(line)[0], path.read_text()) == (2, "mine")
        assert alongside(f"{line} --force")[0] == 0
        assert "half" in path.read_text(encoding="utf-8")
    assert (alongside(f"{ONE_CASE} --out old")[0], read_run("old").info.scenario) == (2, "replay")
    assert (alongside(f"{ONE_CASE} --out old --force")[0], read_run("old").info.scenario) == (0, "crossing")


def test_the_table(alongside):
    paper_run("run")
    rows = [" ".join(row.split()) for row in alongside("report run")[1].splitlines()]
    assert {"full half", "Time to goal, s 7.80 –", "Minimum distance, m 2.00 0.47"} <= set(rows)
    assert rows[-1] == "Report: run/report.html"


def test_replay_tells_files_of_one_name_apart_and_takes_a_new_folder(alongside):
    write_walk("a/walk.txt")
    write_walk("b/walk.txt")
    Path("runs/replay").mkdir(parents=True)
    status, _, errors = alongside("run replay --data a/walk.txt --data b/walk.txt --episodes 5")
    assert (status, list(read_run("runs/replay-2").cases)) == (0, ["a/walk/1", "b/walk/1"])
    assert "only 2 episodes" in errors


def test_a_predictor_in_the_current_folder_reaches_the_workers(tmp_path):
    (tmp_path / "mine.py").write_text("from alongside.predict.baselines import Static as Mine\n")
    line = "run crossing --seed 0 --episodes 2 --workers 2 --predictor mine:Mine --predictor static --json"
    command = [sys.executable, "-P", "-m", "alongside", *line.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    mine, static = json.loads(done.stdout)["controllers"].values()
    assert mine["min_distance"] == static["min_distance"]


def test_settings_that_cannot_succeed_are_pointed_out(alongside):
    errors = alongside(f"{ONE_CASE} --preset bi3")[2]
    assert "--set goal_tolerance=0.3" in errors
    assert "--set speed_limit=none" in errors
    assert (
        "Note" not in alongside(f"{ONE_CASE} --preset bi3 --set goal_tolerance=0.3 --set speed_limit=none")[2]
    )


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_same_command_resumes_a_stopped_run(alongside, own_modules, tmp_path, stop):
    write_sweep(tmp_path, "")
    Path("wait-2").touch()
    line = "run hall.toml --controller obedient:Ahead --episodes 3 --workers 1"
    with subprocess.Popen(
        [sys.executable, "-m", "alongside", *line.split()],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # background jobs inherit "ignore"
    ) as process:
        while process.poll() is None and len(begun(tmp_path)) < 3:
            time.sleep(0.05)
        process.send_signal(stop)
        errors = process.communicate()[1].decode()
    if stop != signal.SIGKILL:
        assert process.returncode == 128 + stop
        assert errors.endswith("kept in runs/hall. The same command resumes the run.\n")

    Path("wait-2").unlink()
    assert "already holds 2 of the 3" in alongside(line)[2]
    assert [seed for seed, _ in begun(tmp_path)] == [0, 1, 2, 2]
    assert len(read_run("runs/hall").episodes) == 3
    assert not list(tmp_path.rglob("*unfinished*"))


def test_a_report_that_cannot_be_written_leaves_the_earlier_run_whole(alongside, monkeypatch):
    def fill(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    paper_run("old")
    Path("old/report.html").write_text("the earlier report")
    monkeypatch.setattr("alongside.report.run_page.render", fill)
    status, _, errors = alongside(f"{ONE_CASE} --predictor none --out old --force")
    assert (status, errors.splitlines()[-1][:48]) == (2, "Error: old cannot be written: No space left on d")
    assert (read_run("old").info.scenario, Path("old/report.html").read_text()) == (
        "replay",
        "the earlier report",
    )


def test_characters_that_the_output_lacks_are_spelt_out(alongside, monkeypatch):
    paper_run("run", ("λ", "b"))
    monkeypatch.setattr(sys, "stdout", output := io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    assert alongside("report run")[0] == 0
    assert rb"\u03bb" in output.buffer.getvalue()


def test_set_takes_a_models_name_or_path():
    changes = parse_changes(["forces=my models/a.safetensors", "samples=512", "dt=.2", "noise=None"])
    assert changes == {"forces": "my models/a.safetensors", "samples": 512, "dt": 0.2, "noise": None}


def test_the_demo_needs_no_data_and_no_extra(alongside, monkeypatch):
    monkeypatch.setattr("alongside.cli.run.DEMO_EPISODES", 1)  # for speed
    for extra in ("pyrvo", "gymnasium", "torch"):
        monkeypatch.setitem(sys.modules, extra, None)
    result = json.loads(alongside("demo --json")[1])
    assert (result["scenario"], result["run"]) == ("lobby", "runs/demo")
    assert list(result["controllers"]) == ["alongside", "dwa", "orca", "social-force"]
    assert (result["differences"][0]["first"], result["differences"][0]["pairs"]) == ("alongside", 1)
    assert Path(result["report"]).is_file()


def test_a_name_that_the_system_refuses_gives_a_message(alongside):
    Path("grid.toml").write_text(f'scenarios = "{"a" * 300}"')
    status, _, errors = alongside("sweep grid.toml")
    assert (status, errors[-36:]) == (2, "File name too long. Check the path.\n")
