"""Each extra alone, with the newest versions that its ranges allow."""

import json
import threading
from http.server import ThreadingHTTPServer
from itertools import takewhile
from pathlib import Path

import httpx
import pytest
import tomli
from installing import ROOT

pytestmark = pytest.mark.install

WITH_TORCH = ("train", "detect", "finetune")
TRACK = "capture track hall.mp4 --calibration points.txt"


@pytest.fixture
def alone(request, fresh, wheel):
    """Has the extra that the test is named after."""
    extra, environment = request.node.name.removeprefix("test_"), fresh()
    if extra in WITH_TORCH:
        environment.install_torch()
    environment.install(f"{wheel}[{extra}]")
    return environment


def test_no_extra_is_left_out():
    extras = tomli.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    assert {extra for extra in extras if f"test_{extra}" not in globals()} == {"dev", "peers"}


def test_bags(alone):
    alone.alongside("data convert run.bag --out run.csv")
    assert len((alone.work / "run.csv").read_text().splitlines()) == 1 + 5


def test_capture(alone):
    assert alone.alongside("capture sync a.wav b.wav")["offset_s"] == pytest.approx(2, abs=1e-3)
    alone.alongside(f"{TRACK} --overlay seen.mp4")
    assert (alone.work / "seen.mp4").is_file()
    code = (
        "import laspy, lazrs; from alongside.capture.scans import read_cloud; print(read_cloud('cube.obj'))"
    )
    assert "points" in alone.python(code)
    assert ".[detect]" in alone.refusal(f"{TRACK} --detector model --force")


def test_aria(alone):
    files = alone.alongside("capture aria mps glasses.vrs --out aria --video --rerun")["files"]
    assert {".mp4", ".rrd"} <= {name[-4:] for name in files}
    alone.python("import alongside.capture.scans.localising")


def test_annotate(alone):
    with alone.started("alongside", "annotate", "serve", "kitchens", "--port", 0, "--json") as server:
        lines = list(takewhile("}\n".__ne__, server.stdout)) or pytest.fail(server.stderr.read())
        served = json.loads("".join(lines) + "}")
        gate = httpx.get(served["address"], trust_env=False, timeout=60).text
    assert (ROOT / "src/alongside/annotate/static/enter.js").read_text("utf-8") in gate
    assert served["recordings"] == 3
    alone.python("import psycopg")


def test_intent(alone):
    from intent.test_served import StandIn

    alone.alongside("intent example drawn --recordings 3 --episodes 2")
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.seen, server.script, address = [], [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        alone.alongside(f"intent run kitchens --task joint-attention --model local:m --url {address} --out a")
        server.shutdown()
    assert len(server.seen) == 4
    assert alone.alongside("intent score --answers a")
    alone.python("from pydantic_ai.models import anthropic, google, openai")


def test_speech(alone):
    """The model is converted here, as the extra alone reads only CTranslate2's own form."""
    import huggingface_hub

    from alongside.capture.whisper_models import _converted

    original = huggingface_hub.snapshot_download(name := "openai/whisper-tiny", allow_patterns="config.json")
    alone.alongside(f"capture transcribe a.wav --out a.json --model {_converted(name, Path(original))}")
    assert "segments" in json.loads((alone.work / "a.json").read_text())


def test_cuda(alone):
    alone.variables["CUDA_VISIBLE_DEVICES"] = ""
    assert "no CUDA device" in alone.refusal("bench --device cuda --predictor cv")


def test_sim(alone):
    code = """
import gymnasium
environment = gymnasium.make("alongside.simulate.environment:Alongside-v0", scenario="doorway", model="orca")
environment.reset(seed=0)
print(environment.step((1.0, 0.0))[2])
"""
    assert alone.python(code) == "False\n"


def test_cluster(alone):
    code = """
from distributed import LocalCluster
from alongside.simulate.sweeps import run_sweep

loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
with LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as one:
    print(len(run_sweep("grid.toml", cluster=one.scheduler_address).results()))
"""
    assert alone.python(code) == "1\n"


def test_tune(alone):
    code = """
from pathlib import Path
from alongside.simulate.tuning import tune

text = 'seeds = 1\\npredictors = "cv"\\nscenarios = "doorway"\\ntune = {trials = 2, test_seeds = 1}'
Path("small.toml").write_text(text)
print(len(tune("small.toml", workers=1).trials()))
"""
    assert alone.python(code) == "2\n"


def test_study(alone):
    alone.alongside("study plan study/study.toml")
    assert list(alone.work.glob("study/plan/*.html"))


def test_train(alone):
    alone.alongside("predict train stride walks.csv --from stride --steps 2 --out mine.safetensors")
    assert "mine" in str(alone.alongside("predict score walks.csv --predictor mine.safetensors --workers 1"))


def test_detect(alone):
    from capture.test_detectors import write_yolo

    write_yolo(alone.work / "yolo.onnx", [[(8, 24, 24, 40, 0.8, 0), [0] * 6]])
    code = """
import pathlib, sys
from alongside.capture.tracking.detectors import load_detector
from alongside.capture.video import read_frames

for name in sys.argv[1:]:
    print(load_detector(name, None)(next(read_frames(pathlib.Path("hall.mp4")))).shape[1])
"""
    assert alone.python(code, "yolo.onnx", "facebook/detr-resnet-50").split() == ["5", "5"]


def test_finetune(alone):
    from intent.tiny import write_qwen

    write_qwen(alone.work / "qwen")
    task = "kitchens --task joint-attention --limit 1 --max-pixels 8192"
    assert alone.alongside(f"intent finetune {task} --model qwen --epochs 1 --out adapter")["steps"] == 1
    assert alone.alongside(f"intent run {task} --model hf:adapter --max-tokens 4")
