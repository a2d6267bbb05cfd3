"""PeRoI's ten columns: a row per person and millisecond, with the robot's position beside it."""

from pathlib import Path

import numpy as np
import polars as pl

from alongside.formats.readers.peroi import EARLIEST_STAMP, ORIGIN
from alongside.formats.writers.cells import as_cells
from alongside.formats.writers.losses import measured, not_kept, some, whole_ids
from alongside.world.arrays import Floats, Ints
from alongside.world.scene import Scene
from alongside.world.timeline import Timeline

STAND_IN_START = 946_684_800_000  # ms: 1 January 2000


def write(scene: Scene, path: Path) -> list[str]:
    scene, notes = measured(scene)
    notes += not_kept(scene, ["person", "robot"], ["response", "robot_type"])
    ids, renumbered = whole_ids(scene)
    stamps, retimed = _milliseconds(scene)
    notes += renumbered + retimed
    owners, (_, _, x, y, *_) = scene.owners(), scene.packed
    is_person = scene.is_a("person")[owners]
    is_new = np.append(True, (np.diff(stamps) > 0) | (owners[1:] != owners[:-1]))
    if crowded := int((is_person & ~is_new).sum()):
        notes.append(f"Points in the same millisecond as the one before are left out: {crowded:,}.")
    rows = np.flatnonzero(is_person & is_new)
    robot, places, robot_notes = _robot_beside(scene, stamps, is_new, stamps[rows])
    owner, present = pl.Series(owners[rows]), pl.Series(robot >= 0)
    types, reworded = as_cells(scene.agents["robot_type"])
    alone = pl.Series(np.bincount(owners[rows], robot >= 0, len(ids)) == 0)
    if unlabelled := (alone & scene.agents["response"].is_not_null()).sum():
        notes.append(f"Responses of people who are never seen with a robot are left out: {unlabelled:,}.")

    moved = (pl.col("X_Position").diff() ** 2 + pl.col("Y_Position").diff() ** 2).sqrt()
    table = {"Frame_Number": stamps[rows], "Pedestrian_ID": ids.gather(owner)}
    origin = dict[str, pl.Expr]()
    origins = scene.agents.get_column("response_origin", default=pl.Series([], dtype=pl.String))
    if (origins != "data").any():  # or the heuristic's labels would read back as the data's
        origin = {ORIGIN: pl.when(present).then(as_cells(origins)[0].gather(owner))}
        notes.append(f"An eleventh column, {ORIGIN}, says which responses did not come with the data.")
    pl.DataFrame(table | {"X_Position": x[rows], "Y_Position": y[rows]}).with_columns(
        Distance_Increment=pl.when(owner == owner.shift()).then(moved).otherwise(0.0),
        Robot_Presence=present.cast(pl.Int8),
        Robot_Type=pl.when(present).then(types.gather(np.maximum(robot, 0))),
        Robot_Influence=pl.when(present).then(scene.agents["response"].gather(owner)),
        X_Robot=pl.Series(places[0], nan_to_null=True),
        Y_Robot=pl.Series(places[1], nan_to_null=True),
        **origin,
    ).write_csv(path)
    return notes + robot_notes + reworded


def _milliseconds(scene: Scene) -> tuple[Ints, list[str]]:
    start, rest = divmod(scene.start_ns, 10**6)
    exact = scene.packed.time * 1e3 + rest / 1e6
    stamps = np.rint(exact).astype(np.int64)
    notes = ["Times are rounded to milliseconds."] * bool(abs(exact - stamps).max() > 1e-4)
    if start + stamps.min() < EARLIEST_STAMP:  # it would be taken for a frame's index
        start = STAND_IN_START
        notes.append("The scene has no Unix time, so its clock starts on 1 January 2000.")
    return stamps + start, notes


def _robot_beside(scene: Scene, stamps: Ints, usable: Ints, wanted: Ints) -> tuple[Ints, Floats, list[str]]:
    """At each `wanted` stamp, the row in `agents` of the first robot in view (or −1), and its x and y."""
    instants, instant_of = np.unique(wanted, return_inverse=True)
    robot, places = np.full(len(instants), -1), np.full((2, len(instants)), np.nan)
    hidden, renamed, is_exact = [], [], True
    robots, bounds = scene.agents.with_row_index().filter(kind="robot"), scene.packed.bounds
    for index, name, model in robots["index", "agent", "robot_type"].rows():
        own = bounds[index] + np.flatnonzero(usable[bounds[index] : bounds[index + 1]])
        if not len(own):
            continue
        # Its clock counts milliseconds from its first stamp, so that gaps are judged as they will be read.
        first = stamps[own[0]]
        track = Scene(scene.points["x", "y"][own].with_columns(time=stamps[own] - first, agent=index))
        positions = (
            Timeline(track, scene.packed.longest_step * 1e3).at((instants - first).astype(float)).positions
        )
        seen = np.flatnonzero(np.isfinite(positions).any(axis=(1, 2)))
        free = seen[robot[seen] < 0]
        robot[free], places[:, free] = index, positions[free].reshape(-1, 2).T
        hidden += [name] * (len(free) < len(seen))
        renamed += [name] * (name != (model or "robot"))
        is_exact &= np.array_equal(instants[seen], stamps[own])
    notes = ["Robots are written only at the times of people's rows."] * (not is_exact)
    notes += [f"A row holds one robot. Left out while another is in view: {some(hidden)}."] * bool(hidden)
    notes += [f"Robots go by their type, and lose their names: {some(renamed)}."] * bool(renamed)
    return robot[instant_of], places[:, instant_of], notes
