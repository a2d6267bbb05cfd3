"""On a tiny random Qwen3-VL, whose processor is built without torchvision."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from intent.tiny import write_gemma, write_qwen
from safetensors.numpy import load_file

from alongside import AlongsideError
from alongside.intent import Inputs, Recipe, Samples, ask, finetune, load_model, say, true_answer
from alongside.intent.huggingface.chat import ChatEncoder
from alongside.intent.recordings import Recording
from alongside.intent.tuning.adapters import WEIGHTS, read_adapter, read_tuning
from alongside.intent.tuning.lora import LoraTrainer
from alongside.intent.tuning.schedule import make_schedule

TASK, PIXELS = "joint-attention", 8192
QUICK = Recipe(rank=4, learning_rate=0.01, batch_size=2, epochs=2)
FRAME = np.zeros((64, 128, 3), np.uint8)


@pytest.fixture(scope="module")
def qwen(tmp_path_factory):
    return write_qwen(tmp_path_factory.mktemp("qwen"))


@pytest.fixture(scope="module")
def samples(example):
    return Samples(example, TASK, "train")[:3]


@pytest.fixture(scope="module")
def adapter(qwen, samples, tmp_path_factory):
    finetune(qwen, samples, out := tmp_path_factory.mktemp("adapter"), QUICK, max_pixels=PIXELS)
    return out


def test_the_defaults_are_the_papers(example):
    plans = [make_schedule(Samples(example, task, "train"), Recipe()) for task in (TASK, "anticipation")]
    assert [plan.recipe for plan in plans] == [Recipe(64, 128, 2e-4, 4, epochs) for epochs in (3, 5)]
    plan = plans[0]
    epochs = [plan.batch(step) + plan.batch(step + 1) for step in (0, 2)]
    assert epochs[0] != epochs[1]
    assert all(sorted(one, key=lambda event: event.key) == plan.samples.events for one in epochs)
    assert [plan.rate(step) for step in (0, 3)] == pytest.approx([2e-4, 1e-4])


def test_the_loss_is_of_the_answer_alone(qwen, samples):
    chat, (event, moment, _) = ChatEncoder(str(qwen), None, PIXELS), samples[0]
    text = say(true_answer(event.label, moment.task), moment.task, chat.convention)
    (inputs, answer), question = chat.encode_example(moment, text), chat.encode_prompt(moment)["input_ids"]
    assert (chat.text(answer), answer[-1], len(answer)) == (text, 0, len(text) + 1)
    assert inputs["input_ids"][0].tolist() == [*question[0].tolist(), *answer.tolist()]
    trainer = LoraTrainer(chat.network(), Recipe())
    labels = torch.cat([torch.full_like(question, -100), answer[None]], 1)
    theirs = trainer.network.eval()(**inputs, labels=labels).loss.item()
    assert trainer.loss(inputs, answer).item() / len(answer) == pytest.approx(theirs)
    adapted = [name for name, one in trainer.network.named_parameters() if one.requires_grad]
    assert {name.split(".")[-4] for name in adapted} == {"q_proj", "k_proj", "v_proj", "o_proj"}
    assert all("language_model" in name for name in adapted)


def test_resuming_ends_with_the_same_weights(qwen, samples, adapter, tmp_path, monkeypatch):
    def stop(steps):
        done.append(steps)
        if done == [1]:
            with pytest.raises(AlongsideError, match="Another command is writing"):
                finetune(qwen, samples, tmp_path, QUICK, max_pixels=PIXELS)
        if done == [1, 2, 3]:
            raise KeyboardInterrupt

    done = []
    monkeypatch.setattr("alongside.intent.tuning.training.CHECKPOINT_TIME", 1e9)
    with pytest.raises(KeyboardInterrupt):
        finetune(qwen, samples, tmp_path, QUICK, max_pixels=PIXELS, progress=stop)
    with pytest.raises(AlongsideError, match="not finished"):
        load_model(f"hf:{tmp_path}")
    with pytest.raises(AlongsideError, match="with rank 4, not 64"):
        finetune(qwen, samples, tmp_path, max_pixels=PIXELS)
    for _ in range(2):
        tuning = finetune(qwen, samples, tmp_path, QUICK, max_pixels=PIXELS, progress=stop)
    assert done == [1, 2, 3, 4]
    assert (tmp_path / WEIGHTS).read_bytes() == (adapter / WEIGHTS).read_bytes()
    assert tuning == read_tuning(adapter)
    assert tuning.losses[1] < tuning.losses[0]
    assert {path.suffix for path in tmp_path.glob("[!.]*")} == {".json", ".safetensors"}


def test_force_keeps_the_old_adapter_until_the_new_one_is_whole(qwen, samples, adapter, tmp_path):
    def stop(steps):
        raise KeyboardInterrupt

    out, recipe = shutil.copytree(adapter, tmp_path / "a"), Recipe(rank=2, batch_size=2, epochs=1)
    with pytest.raises(KeyboardInterrupt):
        finetune(qwen, samples, out, recipe, max_pixels=PIXELS, force=True, progress=stop)
    assert read_adapter(out)[1:] == read_adapter(adapter)[1:]
    done = []
    finetune(qwen, samples, out, recipe, max_pixels=PIXELS, progress=done.append)
    assert (done, read_adapter(out).tuning.recipe.rank) == ([2], 2)
    assert read_adapter(out).digest != read_adapter(adapter).digest
    assert {path.name for path in out.iterdir()} == {path.name for path in adapter.iterdir()}


def test_the_adapter_is_loaded(qwen, adapter, tmp_path):
    plain = load_model(f"hf:{qwen}", max_pixels=PIXELS, max_tokens=6)
    tuned = [
        load_model(f"hf:{adapter}", max_tokens=6),
        load_model(f"hf:{qwen}", adapter=adapter, max_tokens=6),
    ]
    before, after, again = (
        ask(one, TASK, FRAME, speech={"leader": "<|image_pad|>"}).reply for one in (plain, *tuned)
    )
    assert before.text != after.text == again.text
    assert before[1:] == after[1:] == ("cut off", before.input_tokens, 6)
    with pytest.raises(AlongsideError, match="takes no audio"):
        ask(plain, TASK, FRAME, sound=np.zeros(99))
    with pytest.raises(AlongsideError, match="trained with --boxes xyxy_1000"):
        load_model(f"hf:{adapter}", boxes="claude")
    config = shutil.copytree(adapter, tmp_path / "other") / "adapter_config.json"
    config.write_text(config.read_text().replace('"r": 4', '"r": 8'))
    with pytest.raises(AlongsideError, match="does not fit"):
        ask(load_model(f"hf:{config.parent}"), TASK, FRAME)
    for folder, name, pickle in (
        (adapter, WEIGHTS, "adapter_model.bin"),
        (qwen, "model.safetensors", "pytorch_model.bin"),
    ):
        copied = shutil.copytree(folder, tmp_path / pickle[:7])
        (copied / name).rename(copied / pickle)
        with pytest.raises(AlongsideError, match=f"no (file named )?{name}"):
            ask(load_model(f"hf:{copied}"), TASK, FRAME)


def test_the_commands(alongside, qwen, copy):
    options = f"{copy} --task {TASK} --model hf:{qwen}"
    for split in ("test", "all", f"{copy}/split/test.txt"):
        status, _, message = alongside(f"intent finetune {options} --split {split}")
        assert (status, "holds out for testing" in message) == (2, True)
    assert "takes no audio" in alongside(f"intent finetune {options} --speech audio")[2]
    _, second = (
        Recording(copy / "recordings" / name) for name in (copy / "split/train.txt").read_text().split()
    )
    second.video("leader").write_text("damaged")
    line = (
        f"intent finetune {options} --limit 5 --epochs 1 --max-pixels {PIXELS} --speech none --out a --json"
    )
    found = json.loads(alongside(line)[1])
    assert (found["events"], found["steps"], found["unreadable"]) == (5, 2, [f"{second.name}_000060"])
    status, printed, cautions = alongside(
        f"intent run {options} --adapter a --split train --limit 1 --max-tokens 2"
    )
    assert (status, "1 cut off" in printed) == (0, True)
    assert "recordings of 1 of these" in cautions
    assert "trained with speech none, and is run with text" in cautions


def test_a_model_that_hears_gets_the_sound(example, tmp_path):
    samples = Samples(example, TASK, "train", Inputs(speech="audio"))[:1]
    finetune(write_gemma(tmp_path / "gemma"), samples, tmp_path / "a", Recipe(epochs=1), max_pixels=PIXELS)
    model = load_model(f"hf:{tmp_path / 'a'}", max_tokens=1)
    short, long = (ask(model, TASK, FRAME, sound=np.zeros(16000 * seconds)).reply for seconds in (1, 2))
    assert long.input_tokens - short.input_tokens == 25  # one for each 40 ms


def test_version_1_opens(qwen):
    tuning = read_tuning(folder := Path(__file__).with_name("version1") / "adapter")
    assert ask(load_model(f"hf:{qwen}", adapter=folder, max_tokens=1), TASK, FRAME).reply.output_tokens == 1
    assert (tuning.recipe, tuning.schooling.task, len(tuning.losses)) == (QUICK, TASK, 2)


@pytest.mark.models
def test_two_processes_learn_what_one_does(qwen, example, adapter, tmp_path):
    """The last batch of each epoch has one sample, so one process has none."""
    launch = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    line = (
        f"--nproc-per-node 2 -m alongside intent finetune {example} --task {TASK} --model {qwen} --limit 3 "
    )
    line += f"--rank 4 --learning-rate 0.01 --batch-size 2 --epochs 2 --max-pixels {PIXELS}"
    line += f" --out {tmp_path} --json"
    printed = subprocess.check_output([*launch, *line.split()], env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"})
    assert json.loads(printed)["losses"] == pytest.approx(read_tuning(adapter).losses, rel=1e-4)
    one, two = load_file(adapter / WEIGHTS), load_file(tmp_path / WEIGHTS)
    assert max(abs(one[name] - two[name]).max() for name in one) < 1e-5
    assert min(abs(weights).max() for weights in two.values()) > 1e-2
