"""The text forms of the prediction benchmarks, ETH/UCY and TrajNet++: people, every 0.4 s."""

from pathlib import Path

import numpy as np
import polars as pl

from alongside.formats.readers.eth import ANNOTATION_STEP
from alongside.formats.writers.losses import NothingToWriteError, measured, not_kept, whole_ids
from alongside.world.resampling import check_sampling, split_at_gaps
from alongside.world.scene import Scene

FRAMES = 10  # in one step
FPS = FRAMES / ANNOTATION_STEP
SLACK = 1e-4  # frames; a point this near to a frame is on it
WINDOW, STRIDE = 21, 2  # steps in a TrajNet++ scene, 9 seen and 12 to predict, and between two scenes


def write_eth_ucy(scene: Scene, path: Path) -> list[str]:
    rows, notes = _steps(scene)
    rows.sort("f", "p").write_csv(path, separator="\t", include_header=False)
    return notes


def write_trajnetpp(scene: Scene, path: Path) -> list[str]:
    rows, notes = _steps(scene)
    frame, person = pl.col("f"), pl.col("p")
    run = ((frame.diff() != FRAMES) | (person.diff() != 0)).fill_null(True).cum_sum()
    place, length = pl.int_range(pl.len()).over("run"), pl.len().over("run")
    starts = rows.with_columns(run=run).filter(place % STRIDE == 0, place + WINDOW <= length).sort("p", "f")
    windows = starts.select(
        id=pl.int_range(pl.len()),
        p=person,
        s=frame,
        e=frame + (WINDOW - 1) * FRAMES,
        fps=1 / ANNOTATION_STEP,
        tag=0,  # not sorted into TrajNet++'s types of interaction
    )
    with path.open("wb") as file:
        if len(starts):
            windows.select(scene=pl.struct(pl.all())).write_ndjson(file)
        rows.sort("f", "p").select(track=pl.struct(pl.all())).write_ndjson(file)
    if not len(starts):
        notes.append(
            f"Nobody is seen for {WINDOW} steps, so there is no scene line. Read it with --fps {FPS:g}."
        )
    return notes


def _steps(scene: Scene) -> tuple[pl.DataFrame, list[str]]:
    """Frame, person, x and y, in order of person and frame."""
    scene, unfilled = measured(scene)
    notes = unfilled + not_kept(scene, ["person"], ())
    ids, renumbered = whole_ids(scene)
    notes += renumbered + ["The clock is not kept: frames count from the scene's start."] * bool(
        scene.start_ns
    )
    owners = scene.owners()
    rows = scene.points.select(f=pl.col("time") * FPS, p=pl.Series(owners), x="x", y="y")
    rows = rows.filter(scene.is_a("person")[owners])
    if not _is_in_steps(rows):
        check_sampling(scene, ANNOTATION_STEP)
        people = rows["p"].n_unique()
        # Interpolating across a dropout of over a step would put the filled points back.
        longest = (
            max(ANNOTATION_STEP, 1.5 * scene.packed.usual_step) if unfilled else scene.packed.longest_step
        )
        rows = _resampled(scene, rows["f"].to_numpy().min().round(), longest)
        notes.append(f"Resampled to {ANNOTATION_STEP} s, linearly and never across a gap.")
        if rows.is_empty():
            raise NothingToWriteError(
                f"Nobody is seen at a step of {ANNOTATION_STEP} s. Write it as plain .csv."
            )
        if missed := people - rows["p"].n_unique():
            notes.append(f"People seen only between two steps are left out: {missed:,}.")
    return rows.with_columns(f=pl.col("f").round().cast(pl.Int64), p=ids.gather(rows["p"])), notes


def _is_in_steps(rows: pl.DataFrame) -> bool:
    """Whether the tracks are already 0.4 s apart. They then keep their frames, shared or not."""
    if ((rows["f"] - rows["f"].round()).abs() > SLACK).any():
        return False
    steps = rows.select(pl.col("f").round().diff().filter(pl.col("p") == pl.col("p").shift())).to_series()
    return steps.is_empty() or ((steps % FRAMES == 0).all() and steps.mode().min() == FRAMES)


def _resampled(scene: Scene, origin: float, longest_step: float) -> pl.DataFrame:
    """People's rows at every step from the frame `origin` on."""
    people = dict(scene.agents.with_row_index().filter(kind="person")["agent", "index"].iter_rows())
    tracks = []
    for piece in split_at_gaps(scene, longest_step + SLACK / FPS):
        if piece.agent in people:
            frames = origin + FRAMES * piece.ticks(origin / FPS, ANNOTATION_STEP, SLACK / FRAMES)
            tracks.append((frames, np.full(len(frames), people[piece.agent]), *piece.at(frames / FPS).T))
    return pl.DataFrame(dict(zip("fpxy", map(np.concatenate, zip(*tracks, strict=True)), strict=True)))
