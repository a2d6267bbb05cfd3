"""The tracker on made-up films of real walks and on PETS09-S2L1, beside ByteTrack, on the floor at 1 m.

python benchmarks/tracking.py DATA [films] [pets] [video] [models] [memory], where DATA holds eth_ucy/,
pets09_s2l1/ and mot15/. It needs `trackers` and `motmetrics`, which belong in an environment of their own.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from xml.etree import ElementTree

import motmetrics
import numpy as np
import polars as pl
import supervision
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation
from trackers import ByteTrackTracker
from tracking_scenes import CASES, film

from alongside import Scene, read_scene
from alongside.capture.calibration import Calibration, fit_homography, write_calibration
from alongside.capture.tracking import Tracking, score_tracks, track_detections, track_video
from alongside.capture.tracking.detectors import load_detector
from alongside.capture.tracking.detectors.mot_file import MotFile
from alongside.capture.tracking.people import track_people
from alongside.capture.video import read_frames

FPS, FRAMES = 7, 795  # PETS was filmed at 7 Hz, though its header says 10
MODELS, MODEL_STRIDE = ("facebook/detr-resnet-50", "google/owlvit-base-patch32"), 33
# From a small process, since a child inherits its parent's peak memory.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


def pets_calibration(data: Path) -> Calibration:
    """A plain homography through nine pixels, placed by the data set's own Tsai model."""
    parts = ElementTree.parse(data / "pets09_s2l1/View_001.xml").getroot()
    c = {name: float(value) for part in parts for name, value in part.items()}
    pixels = np.array(list(itertools.product((60, 384, 708), (170, 330, 520))), float)
    sensor = (pixels - (c["cx"], c["cy"])) * (c["dpx"] / c["sx"], c["dpy"])
    sensor *= 1 + c["kappa1"] * (sensor**2).sum(axis=1, keepdims=True)
    turn = Rotation.from_euler("xyz", [c["rx"], c["ry"], c["rz"]]).as_matrix()
    rays, eye = (
        np.column_stack([sensor, np.full(9, c["focal"])]) @ turn,
        -turn.T @ [c["tx"], c["ty"], c["tz"]],
    )
    floor = (eye - rays * eye[2] / rays[:, 2:])[:, :2] / 1000
    return fit_homography(np.hstack([pixels, floor])).for_size((768, 576))


def feet(boxes: np.ndarray, camera: Calibration, overhead: bool = False) -> np.ndarray:
    middle = (boxes[:, :2] + boxes[:, 2:4]) / 2
    return camera.to_floor(middle if overhead else np.column_stack([middle[:, 0], boxes[:, 3]]))


def bytetrack(times: np.ndarray, boxes: np.ndarray, camera: Calibration, overhead: bool = False) -> Scene:
    tracker, rows = ByteTrackTracker(frame_rate=1 / (times[1] - times[0])), []
    for now, own in zip(times, np.split(boxes, np.searchsorted(boxes[:, 0], times[1:])), strict=True):
        found = tracker.update(supervision.Detections(own[:, 1:5], confidence=own[:, 5]))
        rows.append(np.column_stack([np.full(len(found), now), found.tracker_id, found.xyxy]))
    table = np.vstack(rows)
    table = np.hstack([table[:, :2], feet(table[:, 2:], camera, overhead)])[table[:, 1] >= 0]
    return Scene(pl.DataFrame(table, ["time", "agent", "x", "y"]).drop_nans())


def by_motmetrics(found: Scene, truth: Scene) -> list[float]:
    tally = motmetrics.MOTAccumulator(auto_id=True)
    columns = (pl.col("time") * FPS).round(), pl.col("agent").cast(int)
    theirs, ours = (scene.tracks.select(*columns, "x", "y").to_numpy() for scene in (truth, found))
    for frame in range(FRAMES):
        a, b = theirs[theirs[:, 0] == frame], ours[ours[:, 0] == frame]
        distance = cdist(a[:, 2:], b[:, 2:])
        tally.update(a[:, 1], b[:, 1], np.where(distance <= 1, distance, np.nan))
    return (
        motmetrics.metrics.create().compute(tally, metrics=["mota", "idf1", "num_switches"]).iloc[0].tolist()
    )


def timed(job, *arguments, **options):
    start = time.process_time()
    return job(*arguments, **options), time.process_time() - start


def films(data: Path) -> None:
    """With other seeds than those on which the design was tried."""
    print("MOTA, IDF1 and frames per CPU second: with colour | without | ByteTrack")
    for seed, case in enumerate(CASES, 100):
        seen, camera, truth = film(data, case, seed)
        runs = [timed(track_people, [seen], camera, Tracking(colour=colour)) for colour in (True, False)]
        runs = [(Scene(people.tracks), seconds) for people, seconds in runs]
        runs.append(timed(bytetrack, seen.times, seen.boxes, camera, case.tilt > 80))
        cells = (
            "{:.3f} {:.3f} {:6.0f}".format(*score_tracks(scene, truth)[:2], len(seen.times) / seconds)
            for scene, seconds in runs
        )
        print(
            f"{case.walks:14} {case.fps:4} Hz {case.tilt:3}°",
            f"{len(truth.points) / len(seen.times):5.1f} in view",
            *cells,
            sep=" | ",
        )


def report(name: str, scene: Scene, seconds: float, data: Path) -> None:
    truth = read_scene(data / "mot15/PETS09-S2L1/gt/gt.txt", fps=FPS)
    mota, idf1, misses, false, switches, error = score_tracks(scene, truth)
    print(
        f"{name:28} MOTA {mota:.3f} IDF1 {idf1:.3f} misses {misses} false {false} switches {switches} error "
        f"{error:.2f} m, {FRAMES / seconds:.0f} frames per CPU s; "
        f"motmetrics {np.round(by_motmetrics(scene, truth), 3)}"
    )


def pets(data: Path) -> None:
    camera, video, boxes = (
        pets_calibration(data),
        data / "pets09_s2l1/vtest.avi",
        data / "pets09_s2l1/det.txt",
    )
    for name, (tracked, seconds) in {
        "Faster R-CNN with the video": timed(track_video, video, camera, boxes, fps=FPS),
        "Faster R-CNN alone": timed(track_detections, boxes, camera, fps=FPS),
        "background": timed(track_video, video, camera, fps=FPS),
    }.items():
        report(name, tracked.scene, seconds, data)
    file = MotFile(boxes)
    rows = np.column_stack([file.frames / FPS, file.boxes])
    report("ByteTrack, Faster R-CNN", *timed(bytetrack, np.arange(FRAMES) / FPS, rows, camera), data)


def command(*arguments: object) -> list[float]:
    """Wall seconds, CPU seconds and peak MB of `capture track`."""
    line = [sys.executable, "-c", MEASURE, sys.executable, "-m", "alongside", "capture", "track", *arguments]
    return list(map(float, subprocess.check_output(list(map(str, line))).split()))


def video(data: Path) -> None:
    """The whole command, to curated tracks. The first run compiles the curation's kernels."""
    with tempfile.TemporaryDirectory() as folder:
        write_calibration(pets_calibration(data), camera := Path(folder, "camera.json"))
        os.environ["NUMBA_CACHE_DIR"] = folder
        options = (
            "--calibration",
            camera,
            "--fps",
            FPS,
            "--curate",
            "--force",
            "--out",
            f"{folder}/out.parquet",
        )
        for _ in range(2):
            wall, cpu, peak = command(data / "pets09_s2l1/vtest.avi", *options)
            print(f"{FRAMES / wall:.0f} frames a second, {FRAMES / cpu:.0f} per CPU second, {peak:.0f} MB")


def memory(data: Path) -> None:
    """The PETS detections over and over."""
    boxes = pl.read_csv(data / "pets09_s2l1/det.txt", has_header=False)
    with tempfile.TemporaryDirectory() as folder:
        write_calibration(pets_calibration(data), camera := Path(folder, "camera.json"))
        for repeats in (8, 32, 128):
            copies = (boxes.with_columns(pl.nth(0) + FRAMES * copy) for copy in range(repeats))
            pl.concat(copies).write_csv(path := Path(folder, "det.txt"), include_header=False)
            _, cpu, peak = command(
                path, "--calibration", camera, "--fps", FPS, "--out", f"{folder}/{repeats}.parquet"
            )
            print(f"{repeats * FRAMES / FPS / 3600:.2f} hours: {cpu:.1f} CPU s, {peak:.0f} MB")


def models(data: Path) -> None:
    """Each detector alone, without the tracker, on every 33rd frame."""
    camera, path = pets_calibration(data), data / "pets09_s2l1/vtest.avi"
    frames = [frame for frame in read_frames(path, FPS) if frame.number % MODEL_STRIDE == 0]
    truth = read_scene(data / "mot15/PETS09-S2L1/gt/gt.txt", fps=FPS).tracks
    truth = Scene(truth.filter((pl.col("time") * FPS).round() % MODEL_STRIDE == 0))
    for name in ("background", str(data / "pets09_s2l1/det.txt"), *MODELS):
        detector = load_detector(name, camera)
        if name == "background":
            detector.preview(read_frames(path, FPS))
        found, seconds = timed(list, map(detector, frames))
        rows = [
            (frame.time, *place)
            for frame, boxes in zip(frames, found, strict=True)
            for place in feet(boxes, camera)
        ]
        tracks = pl.DataFrame(rows, ["time", "x", "y"], orient="row").drop_nans().with_row_index("agent")
        scores = score_tracks(Scene(tracks), truth)
        print(
            f"{Path(name).name:20} {len(frames)} frames: recall {1 - scores.misses / len(truth.points):.3f}, "
            f"precision {1 - scores.false_positives / len(tracks):.3f}, "
            f"{seconds / len(frames):.3f} CPU s a frame"
        )


def main() -> None:
    parts = {part.__name__: part for part in (films, pets, video, models, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](arguments.data)


if __name__ == "__main__":
    main()
