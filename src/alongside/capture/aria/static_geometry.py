"""What stands still in the world: the glasses' points, a scan of the room, and objects' meshes."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from alongside.capture.aria.mps import read_trajectory
from alongside.capture.aria.session import Session
from alongside.capture.scans.clouds import Cloud, read_cloud, subsample
from alongside.capture.scans.estimate_files import read_estimates
from alongside.errors import AlongsideError, damaged
from alongside.extras import needing
from alongside.world.arrays import Floats
from alongside.world.transforms.matrices import inverse, mean_motion, moved

SCAN = "scan/blk_scan_aria_aligned.ply"  # in a CoMind recording
MOST_POINTS = 2_000_000  # of a cloud are shown


class Mesh(NamedTuple):
    name: str
    glb: bytes
    pose: Floats | None  # world from mesh


def read_mesh(path: Path) -> Mesh:
    """Its pose, if known, is the matrix in the .txt file of the same name."""
    with needing("capture", "Reading meshes"):
        import trimesh
    if not path.is_file():
        raise AlongsideError(f"{path} is no file. Check the path.")
    try:
        content = trimesh.exchange.gltf.export_glb(trimesh.load_scene(path))  # type: ignore[no-untyped-call]
    except Exception as error:  # each format's loader has errors of its own
        raise damaged(path, str(error)[:200]) from error
    pose = path.with_suffix(".txt")
    if not pose.is_file():
        return Mesh(path.name, content, None)
    if len(poses := read_estimates(pose)) > 1:
        raise AlongsideError(f"{pose} has {len(poses)} matrices. Keep the one that places {path.name}.")
    return Mesh(path.name, content, poses[0])


def scans_of(session: Session, given: Sequence[Path]) -> dict[str, Cloud]:
    """The point clouds to show, by name, in the wearers' world frame. Those `given` must be in it already."""
    clouds = {one.name: Cloud(one.points()) for one in session.tracked() if "points" in one.files}
    clouds |= {path.name: _subsampled(read_cloud(path)) for path in given}
    leader = session.wearers.get("leader")
    if not given and session.folder and (session.folder / SCAN).is_file() and leader and leader.trajectory:
        # CoMind aligns it with the leader's own map. Their two trajectories tie that to the shared one.
        scan, shared = _subsampled(read_cloud(session.folder / SCAN)), leader.trajectory
        if own := leader.files.get("own trajectory"):
            times = shared.time[subsample(len(shared.time), 1000)]
            motions = shared.at(times) @ inverse(read_trajectory(own).at(times))
            motions = motions[np.isfinite(motions[:, 0, 0])]
            if not len(motions):
                raise AlongsideError(f"{own} is of another recording than its Multi-SLAM result. Replace it.")
            scan = scan._replace(points=moved(mean_motion(motions, np.zeros(3)), scan.points))
        clouds["room"] = scan
    return clouds


def _subsampled(cloud: Cloud) -> Cloud:
    rows = subsample(len(cloud.points), MOST_POINTS)
    return Cloud(cloud.points[rows], None if cloud.colours is None else cloud.colours[rows].astype(np.uint8))
