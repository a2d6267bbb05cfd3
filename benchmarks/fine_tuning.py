"""What a few minutes of a new site gain. Arguments: a recording, and the minutes.

See docs/benchmarks/prediction.md.
"""

import sys
import tempfile
import time
from pathlib import Path

import polars as pl

from alongside import Scene, read_scene
from alongside.predict.scoring import score_predictors
from alongside.training import train_predictor

if __name__ == "__main__":
    tracks = read_scene(sys.argv[1]).tracks
    since = pl.col("time") - pl.col("time").min()
    first, last = (
        Scene(tracks.filter(since < 60 * float(sys.argv[2]))),
        Scene(tracks.filter(since > 0.8 * since.max())),
    )
    with tempfile.TemporaryDirectory() as folder:
        tuned, started = Path(folder, "tuned.safetensors"), time.perf_counter()
        train_predictor("stride", {"first": first}, tuned, start_from="stride")
        print(f"Fine-tuned in {time.perf_counter() - started:.0f} s. On the last fifth:")
        for name, score in score_predictors(last, {"stride": "stride", "tuned": tuned}).overall.items():
            figures = ", ".join(f"{key} {score[key].value:.3f}" for key in ("ade", "fde", "best_ade"))
            print(f"{name}: {figures} ({score.samples:,} samples)")
