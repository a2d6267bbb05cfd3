"""A recording of one or more wearers on one timeline, and the results that need a shared world frame."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from alongside.capture.aria.attention import shared_gaze
from alongside.capture.aria.finding import find_wearers, is_recording
from alongside.capture.aria.lifting import WorldBox, lift_box
from alongside.capture.aria.loading import load_wearer
from alongside.capture.aria.timing import clocks_of
from alongside.capture.aria.wearer import Wearer
from alongside.checks import as_floats, check_choice, check_number
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.world.arrays import as_array
from alongside.world.meta import Meta, Step
from alongside.world.scene import Scene

PATH_RATE = 30  # Hz


@dataclass(frozen=True, eq=False)
class Session:
    wearers: dict[str, Wearer]
    notes: tuple[str, ...] = ()  # what was left out, and why
    folder: Path | None = None  # of a recording in CoMind's layout

    def apart(self) -> str | None:
        """Why the wearers cannot be compared in space, if they cannot."""
        graphs = {name: one.trajectory and one.trajectory.graphs[0] for name, one in self.wearers.items()}
        if len(set(graphs.values()) - {None}) > 1:
            listed = ", ".join(f"{name} in {graph}" for name, graph in graphs.items())
            return (
                f"The wearers are in different world frames (graph_uid): {listed}. "
                "Use the results of one Multi-SLAM request, or give one wearer at a time."
            )
        return None

    def tracked(self) -> list[Wearer]:
        """The wearers who have a trajectory. It raises an error if they are in different world frames."""
        if problem := self.apart():
            raise AlongsideError(problem)
        return [one for one in self.wearers.values() if one.trajectory]

    def shared_gaze(self) -> pl.DataFrame:
        """Candidate intervals of joint attention for each pair: start, end, x, y, z and the two wearers."""
        rays = {one.name: one.gaze_rays() for one in self.tracked() if one.gaze}
        if len(rays) < 2:
            raise AlongsideError("Shared gaze needs two wearers with gaze and a trajectory. Give both.")
        return pl.concat(
            shared_gaze(rays[one], rays[other]).with_columns(wearers=pl.lit(f"{one} {other}"))
            for one, other in combinations(rays, 2)
        ).sort("start")

    def scene(self) -> Scene:
        """Where each wearer's eyes were over the floor, with the head's yaw, and the height as `z`."""
        wearers = self.tracked() or list(self.wearers.values())
        first = wearers[0].needs(wearers[0].trajectory, "trajectory")
        level = Rotation.align_vectors([0, 0, 1], first.up)[0].as_matrix()
        tracks = []
        for one in wearers:
            start, end = one.clock.to_timeline(np.array(one.span())) * PATH_RATE
            time = np.arange(np.ceil(max(start, 0) - 0.02), end + 0.02) / PATH_RATE
            eyes = level @ (one.poses(time) @ one.glasses_from_eyes)[:, :3]
            # From the line between the eyes, which stays level however far the head is bowed.
            yaw = np.arctan2(-eyes[:, 0, 0], eyes[:, 1, 0])
            place = dict(zip("xyz", eyes[:, :, 3].T, strict=True))
            tracks.append(pl.DataFrame({"time": time, "agent": one.name, "yaw": yaw} | place).drop_nans())
        start = 0 if first.utc is None else first.utc + wearers[0].clock.to_own(np.zeros(1))[0]
        step = Step(name="read aria", arguments={"graph_uid": first.graphs[0], "rate": PATH_RATE})
        return Scene(pl.concat(tracks), start_ns=round(start * 1e9), meta=Meta(source="aria", steps=(step,)))

    def lift(self, name: str, time: float, box: ArrayLike, cloud: ArrayLike | None = None) -> WorldBox | None:
        """Lift a box (left, top, width, height, as fractions of the picture) to 3D. None without points."""
        check_choice("The wearer", name, self.wearers)
        check_number("The box's time", time, -1e10)
        fractions, wearer = (
            np.array(as_floats("The box", box, ("left", "top", "width", "height"))),
            self.wearers[name],
        )
        if fractions[2:].min() <= 0 or np.abs(fractions[:2] + fractions[2:] / 2 - 0.5).max() > 0.5:
            raise AlongsideError(
                f"The box {fractions.tolist()} is not in the picture. Give it in fractions, from 0 to 1."
            )
        if np.isnan(pose := wearer.camera_poses(np.array([time], float))[0]).any():
            raise AlongsideError(
                f"The glasses of {name} were not tracked at {time:g} s. Choose another time."
            )
        points = wearer.points() if cloud is None else as_array("cloud", cloud, ("points", 3))
        return lift_box(fractions, wearer.needs(wearer.camera, "calibration"), pose, points)


def read_session(
    *paths: PathLike,
    names: Sequence[str] = (),
    starts: Mapping[str, float] | None = None,
    clock: str | None = None,
) -> Session:
    """From a recording in CoMind's layout, or from each wearer's MPS folder, VRS file or both."""
    places = list(map(Path, paths))
    found, folder = find_wearers(places), places[0] if len(places) == 1 and is_recording(places[0]) else None
    if names and (folder or len(names) != len(found)):
        raise AlongsideError("Give a name for each wearer, and none in CoMind's layout, which names them.")
    found = [one._replace(name=name) for one, name in zip(found, names, strict=False)] or found
    plain = {one.name.lower() for one in found if re.fullmatch(r"[\w-]{1,100}", one.name)} - {"shared"}
    if len(plain) < len(found):
        raise AlongsideError(
            f"The wearers would be called {', '.join(one.name for one in found)}. With --name (names=), give "
            "each a name of its own, of letters and digits, and other than 'shared'."
        )
    notes: list[str] = []
    wearers = _in_one_frame([load_wearer(one, notes) for one in found], notes)
    timed = (
        replace(one, clock=own)
        for one, own in zip(wearers, clocks_of(wearers, starts or {}, clock), strict=True)
    )
    return Session({one.name: one for one in timed}, tuple(notes), folder)


def _in_one_frame(wearers: list[Wearer], notes: list[str]) -> list[Wearer]:
    """Cut each trajectory to one world frame: that which all share the longest, or else its own longest."""
    tracks = [one.trajectory for one in wearers if one.trajectory]
    for number, one in enumerate(wearers):
        if (track := one.trajectory) and len(track.graphs) > 1:
            shared = {graph: min(other.seconds_in(graph) for other in tracks) for graph in track.graphs}
            graph = max(track.graphs, key=lambda graph: (shared[graph], track.seconds_in(graph)))
            lost = sum(track.seconds_in(other) for other in track.graphs if other != graph)
            notes.append(f"{lost:.1f} s of {one.name}'s path are in other world frames, and are left out.")
            wearers[number] = replace(one, trajectory=track.only(graph))
    return wearers
