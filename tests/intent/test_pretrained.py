"""Real models on the synthetic example. With `-s` they print the figures of docs/benchmarks/intent.md."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from alongside.intent import write_example
from alongside.intent.huggingface.loading import fit_tiles, transformers
from alongside.intent.models import load_model
from alongside.intent.tasks import TASKS

pytestmark = pytest.mark.models
SMOL, PIXELS = "HuggingFaceTB/SmolVLM-256M-Instruct", 256 * 256


@pytest.fixture(scope="module")
def kitchen(tmp_path_factory):
    write_example(folder := tmp_path_factory.mktemp("pretrained") / "kitchen")
    return folder


@pytest.fixture
def scored(alongside, kitchen, capsys):
    def score(name, options):
        status, _, message = alongside(f"intent run {kitchen} {options} --out {name}")
        assert status == 0, message
        found = json.loads(alongside(f"intent score --answers {name} --json")[1])
        with capsys.disabled():
            figures = ", ".join(f"{metric} {value:.2f}" for metric, value in found["strict"].items())
            print(f"\n{found['task']}, {name}: {figures}; {found['outcomes']}", end="")
        return found

    return score


def mean(found):
    return sum(found["strict"].values()) / len(found["strict"])


@contextmanager
def serving(folder):
    """With `transformers serve`, on loopback."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    line = [
        "-m",
        "transformers.cli.transformers",
        "serve",
        folder,
        "--host",
        address[0],
        "--port",
        str(address[1]),
    ]
    with subprocess.Popen(
        [sys.executable, *line], env=os.environ | {"HF_HUB_DISABLE_UPDATE_CHECK": "1"}
    ) as server:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if server.poll() is not None or probe.connect_ex(address) == 0:
                        break
                time.sleep(0.5)
            yield "http://{}:{}/v1".format(*address)
        finally:
            server.kill()


@pytest.mark.parametrize("task", TASKS)
def test_our_baseline_beats_the_papers(task, scored):
    found = {name: scored(name, f"--task {task} --model {name}") for name in ("random", "most-frequent")}
    plain = scored("small", f"--task {task} --model small --no-gaze")
    gazing = scored("small-with-gaze", f"--task {task} --model small")
    assert (plain["used_gaze"], gazing["used_gaze"]) == (False, True)
    assert mean(gazing) >= mean(plain) > max(map(mean, found.values()))


def test_smolvlm_improves_on_held_out_samples_and_can_be_served(alongside, kitchen, scored):
    given = f"--task anticipation --no-context --max-pixels {PIXELS}"
    before = scored("before", f"{given} --model hf:{SMOL} --max-tokens 64")
    line = f"intent finetune {kitchen} {given} --model {SMOL}"
    line += " --epochs 3 --batch-size 2 --learning-rate 5e-4 --out lora"
    assert alongside(line)[0] == 0
    after = scored("after", f"{given} --model hf:lora --max-tokens 64")
    assert after["outcomes"] == {"answered": after["events"]}
    assert mean(after) > max(mean(before), mean(scored("usual", "--task anticipation --model most-frequent")))

    load_model("hf:lora").network.save_pretrained("merged")
    fit_tiles(processor := transformers.AutoProcessor.from_pretrained(SMOL), PIXELS)
    processor.save_pretrained("merged")
    with serving("merged") as url:
        served = scored("served", f"{given} --model local:merged --url {url} --max-tokens 64 --limit 4")
    assert served["outcomes"] == {"answered": 4}
