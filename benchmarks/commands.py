"""Each command that no other script times, as a process and as a Python call.

See docs/benchmarks/commands.md.

    python benchmarks/commands.py FOLDER [WORD...]

FOLDER keeps the made-up inputs. Words choose the cases whose names contain one, and only they choose
those of ON_REQUEST.
"""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir, closing, contextmanager
from functools import cache, partial
from pathlib import Path
from time import perf_counter, process_time
from typing import NamedTuple

import av
import command_inputs as inputs
import cv2
import polars as pl
import psutil
from playwright.sync_api import sync_playwright
from rosbags.highlevel import AnyReader

from alongside import (
    annotate,
    intent,
    load_predictor,
    read_run,
    read_scene,
    read_scenes,
    report,
    study,
    training,
)
from alongside.analysis.curation import curate
from alongside.analysis.groups import detect_groups
from alongside.analysis.responses import label_responses
from alongside.analysis.summary import summarise
from alongside.capture.calibration import fit_lens, read_calibration
from alongside.formats import export_scene
from alongside.predict.scoring import score_predictors
from alongside.report.force_fields import write_force_fields
from alongside.report.intent_page import write_intent_report
from alongside.report.intent_stats import write_stats_report
from alongside.report.rendering import render
from alongside.report.run_sheet import write_run_sheet
from alongside.report.study_page import write_study_report
from alongside.runs import read_sweep
from alongside.simulate import WithPlanner, replay, run_experiment

# A process counts its parent's memory in its own peak, so a small one starts it.
LAUNCH = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, used = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1000)
sys.exit(status > 0)
"""
INPUT = re.compile(r"\{(.+?)\}")


class Case(NamedTuple):
    """`call` and `floor` take the paths of the {inputs} in `line`. A line without any has one size."""

    line: str
    call: Callable | None = None
    floor: Callable | None = None
    page: str = ""  # that the command writes, to be opened in Chromium


def csv(path, **options):
    return pl.read_csv(path, **{"has_header": False} | options)


def parse_json(path):
    return json.loads(path.read_bytes())


def words(path):
    return path.read_text().split()


def sqlite_rows(path):
    with closing(sqlite3.connect(path)) as database:
        return database.execute("SELECT * FROM trajectory_data").fetchall()


def messages(path):
    with AnyReader([path]) as bag:
        return [bag.deserialize(data, topic.msgtype) for topic, _, data in bag.messages()]


def tables(*paths):
    files = (file for path in paths for file in (path.rglob("*.parquet") if path.is_dir() else [path]))
    return list(map(pl.read_parquet, files))


def all_bytes(*paths):
    files = (file for path in paths for file in (path.rglob("*") if path.is_dir() else [path]))
    return sum(len(file.read_bytes()) for file in files if file.is_file())


def decode(*paths):
    for video in (file for path in paths for file in (path.rglob("*.mp4") if path.is_dir() else [path])):
        with av.open(video) as file:
            sum(1 for _ in file.decode(video=0))


def reading(name, floor, **options):
    flags = "".join(f" --{option.replace('_', '-')} {value}" for option, value in options.items())
    return Case(f"data convert {{{name}}} --out out{flags}", partial(read_scenes, **options), floor)


def writing(format, floor="write_csv"):
    held = cache(read_scene)
    return Case(
        f"data convert {{scene.parquet}} --out out --to {format}",
        lambda path: export_scene(held(path), "out", format),
        lambda path: getattr(held(path).tracks, floor)("out"),
    )


def of_study(verb, call, floor=tables, page=""):
    line = f"study {verb} {{study}}/study.toml --out out{'.toml' * (verb == 'fit')}"
    return Case(line, lambda path: call(path / "study.toml"), floor, page)


def in_project(folder, job):
    with annotate.Project(folder) as project:
        job(project)


def transcribe(path):
    from alongside.capture.speech import Transcriber

    Transcriber("openai/whisper-tiny", "en").transcribe(path)


def faster_whisper(path):
    from alongside.capture.whisper_models import load_whisper

    list(load_whisper("openai/whisper-tiny").transcribe(str(path), "en", word_timestamps=True)[0])


MODELS = ("sfm", "srfm", "neurosfm")
# fmt: off
CASES = {
    "--help": Case("--help"),
    "compile, already done": Case("compile"),
    "read stored": reading("scene.parquet", tables),
    "read table": reading("table.csv", pl.read_csv),
    "read xlsx": reading("table.xlsx", pl.read_excel),
    "read peroi": reading("peroi.csv", partial(pl.read_csv, infer_schema_length=10_000)),
    "read navwareset": reading("navwareset.csv", pl.read_csv),
    "read eth_ucy": reading("eth.txt", partial(csv, separator="\t")),
    "read juelich": reading("juelich.txt", partial(csv, separator="\t", skip_lines=2)),
    "read atc": reading("atc.csv", csv),
    "read sdd": reading("sdd.txt", partial(csv, separator=" "), scale=0.05, fps=10),
    "read mot": reading("mot.txt", csv, fps=10),
    "read thor": reading("thor.tsv", partial(csv, separator="\t", skip_lines=5)),
    "read optitrack": reading("optitrack.csv", partial(csv, skip_lines=7)),
    "read vicon": reading("vicon.csv", partial(csv, skip_lines=5), point="hip?"),
    "read qualisys": reading("qualisys.tsv", partial(csv, separator="\t", skip_lines=3), point="hip?"),
    "read deeplabcut": reading(
        "deeplabcut.csv", partial(csv, skip_lines=4), point="hip?", scale=0.01, fps=100),
    "read sleap": reading("sleap.csv", pl.read_csv, point="hip", scale=0.05, fps=10),
    "read ultralytics": reading("ultralytics", all_bytes, image_size="1000x1000", scale=0.1, fps=10),
    "read jupedsim": reading("jupedsim.sqlite", sqlite_rows),
    "read edinburgh": reading("edinburgh.txt", words),
    "read vsp": reading("ucy.vsp", words, scale=0.05),
    "read trajnetpp": reading("trajnetpp.ndjson", pl.read_ndjson),
    "read bi3": reading("bi3.json", parse_json),
    "read jrdb": reading("jrdb.json", parse_json),
    "read ROS 1 bag": reading("ros1.bag", messages),
    "read MCAP bag": reading("ros2", messages),
    "read map": reading("map.yaml", lambda path: cv2.imread(str(path.with_suffix(".pgm")), 0)),
    "read folder": reading("files", lambda path: list(map(pl.read_csv, path.iterdir()))),
    "write stored": writing("alongside", "write_parquet"),
    "write csv": writing("csv"),
    "write peroi": writing("peroi"),
    "write eth_ucy": writing("eth_ucy"),
    "write trajnetpp": writing("trajnetpp", "write_ndjson"),
    "data info": Case("data info {scene.parquet}", lambda path: summarise(read_scene(path)), tables),
    "data curate": Case("data curate {scene.parquet}", lambda path: curate(read_scene(path)), tables),
    "data label": Case(
        "data label {scene.parquet}", lambda path: detect_groups(label_responses(read_scene(path))), tables),
    "data compare": Case(
        "data compare {scene.parquet} {other.parquet} --out out.html",
        lambda *paths: report.write_dataset_report({one.stem: read_scenes(one) for one in paths}, "out.html"),
        tables, "out.html"),
    "predict score": Case(
        "predict score {short.parquet} --predictor stride",
        lambda path: score_predictors(read_scenes(path), ["stride"]), tables),
    "predict score --online": Case(
        "predict score {short.parquet} --predictor stride --online",
        lambda path: score_predictors(read_scenes(path), ["stride"], online=True), tables),
    "predict watch": Case(
        "predict watch {short.parquet}", lambda path: load_predictor("stride").watch_scene(read_scene(path)),
        tables),
    "predict benchmark eth-ucy": Case(
        "predict benchmark eth-ucy {eth-ucy}",
        lambda path: training.EthUcyBenchmark(read_scenes(path), "out").run(), all_bytes),
    "predict fields": Case(
        f"predict fields {' '.join(MODELS)} --out out.html",
        lambda: write_force_fields({name: name for name in MODELS}, "out.html"), page="out.html"),
    "run replay": Case(
        "run replay --data {scene.parquet} --episodes 2 --predictor cv",
        lambda path: run_experiment(replay(read_scenes(path), episodes=2), {"cv": WithPlanner("cv")}, "out"),
        tables),
    "report run": Case(
        "report {run} --out out.html", lambda path: report.write_report(read_run(path), "out.html"),
        tables, "out.html"),
    "report sweep": Case(
        "report {sweep} --out out.html", lambda path: report.write_sweep_report(read_sweep(path), "out.html"),
        all_bytes, "out.html"),
    "report gif": Case(
        "report {case} --out out.gif", lambda path: report.export_picture(read_run(path), "out.gif"), tables),
    "report svg": Case(
        "report {case} --out out.svg", lambda path: report.export_picture(read_run(path), "out.svg"), tables),
    "study plan": of_study(
        "plan", lambda path: write_run_sheet(study.Schedule(path), "out"), None),
    "study analyze": of_study(
        "analyze", lambda path: write_study_report(study.analyze(study.read_study(path)), "out"),
        page="out/report.html"),
    "study export": of_study("export", lambda path: study.export_study(study.read_study(path), "out")),
    "study fit": of_study("fit", lambda path: study.fit_weights(study.read_study(path))),
    "capture calibrate points": Case("capture calibrate --points {points.txt}", read_calibration, words),
    "capture calibrate board": Case(
        "capture calibrate {board.mp4} --board 9x6", lambda path: fit_lens(path, (9, 6)), decode),
    "intent split": Case(
        "intent split {people.csv} --out out",
        lambda path: intent.disjoint_splits(intent.read_participants(path)), csv),
    "intent stats": Case(
        "intent stats {kitchens} --report out.html",
        lambda path: write_stats_report(intent.describe(path), "out.html"), all_bytes, "out.html"),
    "intent run": Case(
        "intent run {kitchens} --task handover --model random --split all",
        lambda path: inputs.ask(path, "out"), all_bytes),
    "intent score --report": Case(
        "intent score --answers {answers} --report out.html",
        lambda path: write_intent_report(intent.score(path), "out.html"), all_bytes, "out.html"),
    "intent export": Case(
        "intent export --answers {answers} --out out", lambda path: intent.export_answers(path, "out"),
        all_bytes),
    "annotate link": Case("annotate link {project}", lambda path: in_project(path, annotate.Project.links)),
    "annotate import": Case(
        "annotate import . {via.json} --recording kitchen",
        lambda path: in_project(".", lambda one: annotate.import_via(one, path, recording="kitchen")),
        parse_json),
    "annotate export": Case(
        "annotate export {project} --out out",
        lambda path: in_project(path, lambda one: annotate.export_labels(one, "out")), all_bytes),
}
ON_REQUEST = {  # they take long, or need a model and espeak-ng
    "demo": Case("demo --out out", page="out/report.html"),
    "demo, first run": Case("demo --out out"),
    "intent example": Case("intent example out", lambda: intent.write_example("out")),
    "predict train stride": Case(
        "predict train stride {short.parquet} --steps 20",
        lambda path: training.train_predictor("stride", read_scenes(path), "out.safetensors", steps=20),
        tables),
    "predict train neurosfm": Case(
        "predict train neurosfm {short.parquet} --steps 20",
        lambda path: training.train_forces("neurosfm", read_scenes(path), "out.safetensors", steps=20),
        tables),
    "predict benchmark forces": Case(
        "predict benchmark forces {short.parquet} --steps 1",
        lambda path: training.ForceBenchmark(read_scenes(path), "out", steps=1).run(), tables),
    "capture transcribe": Case(
        "capture transcribe {speech.wav} --model openai/whisper-tiny --language en --out out.json",
        transcribe, faster_whisper),
}
# fmt: on


@contextmanager
def empty_folder():
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        yield Path(folder)


def process(*arguments, **variables):
    command = [sys.executable, "-Sc", LAUNCH, sys.executable, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    assert not done.returncode, done.stderr
    return "{:.2f} ({:.2f}) | {:,.0f}".format(*map(float, done.stdout.split()))


def call(job, paths, is_first):
    """The quicker of two, as the first may import and load kernels. A long one that need not stands alone."""
    timings = []
    while job and len(timings) < 2 and (is_first or sum(wall for wall, _ in timings) < 300):
        with empty_folder():
            wall, cpu = perf_counter(), process_time()
            job(*paths)
            timings.append((1000 * (perf_counter() - wall), 1000 * (process_time() - cpu)))
    return "{:,.1f} ({:,.0f})".format(*min(timings)) if job else ""


def opening(browser, path):
    """Until the plots are drawn and two frames have been painted. The memory is the script's heap."""

    def spent():
        return sum(sum(one.cpu_times()[:4]) for one in psutil.Process().children(recursive=True))

    with browser.new_page() as page:
        wall, cpu = perf_counter(), spent()
        page.goto(path.as_uri())
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        wall, cpu, heap = (
            perf_counter() - wall,
            spent() - cpu,
            page.evaluate("performance.memory.usedJSHeapSize"),
        )
    return f"{path.stat().st_size / 1e6:.1f} | {wall:.2f} ({cpu:.2f}) | {heap / 1e6:.0f}"


def measure(name, case, folder, scale, browser):
    """Prints the case's row, and returns that of its page."""
    own = folder / str(scale)
    paths = [inputs.made(own, one, scale) for one in INPUT.findall(case.line)]
    arguments = [INPUT.sub(lambda found: str(own / found[1]), word) for word in case.line.split()]
    with empty_folder() as here:
        cold = {"NUMBA_CACHE_DIR": str(here / "kernels")} if "first run" in name else {}
        whole = process("-m", "alongside", *arguments, **cold)
        page = case.page and f"| `{name}` | {scale} | {opening(browser, here / case.page)} |"
    floor, ours = (call(job, paths, scale == 1) for job in (case.floor, case.call))
    print(f"| `{name}` | {scale} | {all_bytes(*paths) / 1e6:.2f} | {whole} | {ours} | {floor} |", flush=True)
    return page


def main(folder, *wanted):
    cases = {name: one for name, one in (CASES | ON_REQUEST).items() if any(word in name for word in wanted)}
    print("| Case | Size | Input, MB | Process, s (CPU) | Peak, MB | Call, ms (CPU) | Floor, ms (CPU) |")
    print("|---" * 7 + "|")
    for libraries in ("numpy, polars", "numpy, polars, numba"):
        print(f"| Python with {libraries} | | | {process('-c', f'import {libraries}')} | | |")
    with sync_playwright() as playwright, empty_folder() as here:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        (here / "empty.html").write_text(render("base.html"), encoding="utf-8")
        opening(browser, here / "empty.html")
        pages = [f"| Plotly alone | | {opening(browser, here / 'empty.html')} |"]
        for name, case in (cases if wanted else CASES).items():
            for scale in (1, 10) if INPUT.search(case.line) else (1,):
                pages.append(measure(name, case, folder, scale, browser))
    print("\n| Page of | Size | MB | Opens in, s (CPU) | Heap, MB |\n" + "|---" * 5 + "|")
    print(*filter(None, pages), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), *sys.argv[2:])
