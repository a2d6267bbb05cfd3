"""Reading Aria's files beside projectaria-tools, from the file to NumPy arrays.

python benchmarks/aria_reading.py DATA. The tables are Meta's samples repeated to `--minutes` of recording.
"""

import argparse
import gzip
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from projectaria_tools import core

from alongside.capture.aria import mps
from alongside.capture.aria.vrs import Vrs


def repeated(sample, path, rows):
    table = pl.read_csv(sample, infer_schema=False)
    table = table[np.arange(rows) % len(table)]
    table = table.with_columns(
        pl.Series(table.columns[table.columns[0] == "graph_uid"], 1000 * np.arange(rows))
    )
    with gzip.open(path, "wb", 1) if path.suffix == ".gz" else path.open("wb") as file:
        file.write(table.write_csv().encode())
    return str(path)


def their_imu(path):
    provider = core.data_provider.create_vrs_data_provider(path)
    stream = provider.get_stream_id_from_label("imu-right")
    samples = (provider.get_imu_data_by_index(stream, row) for row in range(provider.get_num_data(stream)))
    return np.array([(one.capture_timestamp_ns, *one.accel_msec2, *one.gyro_radsec) for one in samples])


def their_pictures(path):
    provider = core.data_provider.create_vrs_data_provider(path)
    stream = provider.get_stream_id_from_label("camera-rgb")
    pictures = (provider.get_image_data_by_index(stream, number)[0] for number in range(3))
    return [np.ascontiguousarray(np.rot90(one.to_numpy_array(), -1)) for one in pictures]


def least_times(read, path, repeats):
    """Seconds on the clock and of CPU."""
    times = []
    for _ in range(repeats):
        begun = time.perf_counter(), time.process_time()
        read(path)
        times.append(np.subtract((time.perf_counter(), time.process_time()), begun))
    return np.min(times, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    samples, seconds = options.data / "aria_mps_sample", round(60 * options.minutes)
    vrs, lines = str(options.data / "aria_adt_clip/video.vrs"), []
    with tempfile.TemporaryDirectory() as folder:

        def table(name, rate):
            return repeated(samples / name, Path(folder, name), rate * seconds)

        cases = {
            "trajectory": (
                table("closed_loop_trajectory.csv", 1000),
                mps.read_trajectory,
                lambda path: np.array(
                    [
                        one.transform_world_device.to_matrix()
                        for one in core.mps.read_closed_loop_trajectory(path)
                    ]
                ),
            ),
            "points": (
                table("global_points.csv.gz", 2000),
                lambda path: mps.read_points(path, confident=False),
                lambda path: np.array([one.position_world for one in core.mps.read_global_point_cloud(path)]),
            ),
            "gaze": (
                table("generalized_gaze.csv", 30),
                mps.read_gaze,
                lambda path: np.array(
                    [(one.yaw, one.pitch, one.depth) for one in core.mps.read_eyegaze(path)]
                ),
            ),
            "hands": (
                table("hand_tracking_results_v2.csv", 30),
                mps.read_hands,
                lambda path: np.array(
                    [
                        hand.landmark_positions_device
                        for one in core.mps.hand_tracking.read_hand_tracking_results(path)
                        for hand in (one.left_hand, one.right_hand)
                        if hand
                    ]
                ),
            ),
            "open a VRS file, and its IMU": (vrs, lambda path: Vrs(path).imu(), their_imu),
            "open it, and 3 upright frames": (
                vrs,
                lambda path: [*map(Vrs(path).picture, range(3))],
                their_pictures,
            ),
        }
        for name, (path, *readers) in cases.items():
            ours, theirs = (1000 * least_times(read, path, options.repeats) for read in readers)
            lines.append(f"{name}: {ours[0]:.1f} ({ours[1]:.1f}), {theirs[0]:.1f} ({theirs[1]:.1f})")
    print("\nms (CPU ms): ours, projectaria-tools", *lines, sep="\n")


if __name__ == "__main__":
    main()
