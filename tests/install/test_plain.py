"""`pip install .` with no extra."""

import subprocess
import zipfile

import pytest
from installing import ROOT

pytestmark = pytest.mark.install

PREDICTORS = ["none", "static", "cv", "sfm", "srfm", "neurosfm", "hst", "ddl", "cohan", "stride"]
FORECASTS = """
import sys, importlib.util, numpy as np
from alongside import History, load_predictor

assert not importlib.util.find_spec("torch")
history = History(np.array([[(0.4 * step, y) for step in range(8)] for y in (0, 3)]))
for name in sys.argv[1:]:
    print(np.isfinite(load_predictor(name).predict(history).positions).all())
"""
HELP = """
from typer.main import get_command
from typer.testing import CliRunner
from alongside.cli import app

def show(words, command):
    result = CliRunner().invoke(app, [*words, "--help"], catch_exceptions=False)
    assert result.exit_code == 0 and "Usage:" in result.output, words
    print(*words)
    for name, child in getattr(command, "commands", {}).items():
        show([*words, name], child)

show([], get_command(app))
"""
NEEDS = {
    "run crossing --episodes 1": "sim",
    "run doorway --model orca": "sim",
    "sweep grid.toml --cluster tcp://127.0.0.1:{port}": "cluster",
    "tune grid.toml": "tune",
    "bench --device cuda": "cuda",
    "data info run.bag": "bags",
    "predict train stride walks.csv": "train",
    "predict train neurosfm walks.csv": "train",
    "predict benchmark forces walks.csv": "train",
    "capture calibrate hall.mp4 --points points.txt": "capture",
    "capture track hall.mp4 --calibration points.txt": "capture",
    "capture sync a.wav b.wav": "capture",
    "capture align cube.obj cube.obj": "capture",
    "capture transcribe a.wav": "speech",
    "capture aria mps glasses.vrs": "aria",
    "intent example drawn": "intent",
    "intent run kitchens --task handover --model local:m --url http://127.0.0.1:{port}": "intent",
    "intent run kitchens --task handover --model hf:absent": "finetune",
    "intent run kitchens --task handover --model small": "finetune",
    "intent finetune kitchens --task handover --model absent": "finetune",
    "annotate serve kitchens --port 0": "annotate",
    "annotate link kitchens ada": "annotate",
    "annotate import kitchens via.json": "annotate",
    "annotate export kitchens": "annotate",
}


@pytest.fixture(scope="module", params=["wheel", "git", "lowest", "humble"])
def plain(request, fresh, wheel):
    """The git URL gives the last commit. ROS 2 Humble has Python 3.10, which uv finds or fetches."""
    names = {"lowest": ["lowest"], "humble": ["humble", "3.10"]}
    environment = fresh(*names.get(request.param, []))
    if request.param == "lowest":
        environment.install(
            "-r", ROOT / "pyproject.toml", "--resolution=lowest-direct", "--only-binary=:all:"
        )
    environment.install(f"git+{ROOT.as_uri()}" if request.param == "git" else wheel)
    return environment


def test_the_wheel_holds_the_packages_tracked_files_and_no_others(wheel):
    tracked = subprocess.check_output(["git", "ls-files"], cwd=ROOT / "src", text=True).split()
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == set(tracked)


def test_the_demo_writes_its_report(plain):
    plain.alongside("demo --out demo")
    assert "<title>alongside: lobby" in (plain.work / "demo/report.html").read_text("utf-8")


def test_every_predictor_runs_without_pytorch(plain):
    assert plain.python(FORECASTS, *PREDICTORS).split() == ["True"] * len(PREDICTORS)


def test_every_command_has_help(plain):
    assert {"demo", "predict benchmark eth-ucy", "annotate serve"} <= set(plain.python(HELP).splitlines())
    assert "The cloud to move" in plain.run("alongside", "capture", "align", "--help")[0]


def test_tables_are_read_and_reports_drawn(plain):
    plain.alongside("data convert walks.xlsx --out walks.parquet")
    plain.alongside("data info walks.parquet --out walks.html")
    plain.alongside("sweep grid.toml --out grid")
    plain.alongside("report grid --scenario doorway --out case.gif")
    assert all((plain.work / name).is_file() for name in ("walks.html", "grid/report.html", "case.gif"))


def test_a_robots_example_is_written(plain):
    assert len(plain.alongside("ros --example stretch")["files"]) == 3


@pytest.mark.parametrize("plain", ["humble"], indirect=True)
def test_the_nodes_own_tests_pass_on_python_3_10(plain):
    plain.install("pytest", "hypothesis")
    assert plain.python("import sys; print(sys.version_info[:2])") == "(3, 10)\n"
    plain.run("pytest", "-q", "-p", "no:cacheprovider", ROOT / "tests/ros")


@pytest.mark.parametrize("plain", ["wheel"], indirect=True)
@pytest.mark.parametrize(("line", "extra"), NEEDS.items())
def test_a_missing_extra_is_named(plain, port, line, extra):
    before = set(plain.work.rglob("*"))
    assert f'pip install ".[{extra}]"' in plain.refusal(line.format(port=port))
    assert set(plain.work.rglob("*")) == before
