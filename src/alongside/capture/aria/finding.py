"""Which files belong to which wearer: in CoMind's layout, or in MPS folders and VRS files."""

import re
import zipfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from alongside.capture.named_columns import members_of
from alongside.errors import AlongsideError
from alongside.files.json_file import read_json

# For each kind, the names that MPS has used, the best first.
NAMES = {
    "trajectory": ("closed_loop_trajectory.csv", "aria_trajectory.csv"),
    "points": ("semidense_points.csv*", "global_points.csv*"),
    "calibration": ("online_calibration.jsonl",),
    "gaze": ("personalized_eye_gaze.csv", "calibrated_eye_gaze.csv", "general*gaze.csv", "eyegaze.csv"),
    "hands": ("hand_tracking_results*.csv", "wrist_and_palm_poses*.csv"),
    "vrs": ("*.vrs",),
}
ROLES = ("leader", "helper")
VIDEO, TRANSCRIPT = "mp4s/{}_trimmed_sync.mp4", "transcripts/{}_trimmed_sync_transcript.json"


class WearerFiles(NamedTuple):
    name: str
    candidates: dict[str, list[Path]]  # by kind, the best first. Some may be of other recordings
    certain: tuple[Path, ...] = ()  # named by the user or by the layout, so they must fit
    notes: tuple[str, ...] = ()


def is_recording(folder: Path) -> bool:
    """Whether it is in CoMind's layout."""
    return any(_own_mps(folder, role).is_dir() or _own_vrs(folder, role).is_file() for role in ROLES)


def find_wearers(paths: Sequence[Path]) -> list[WearerFiles]:
    for path in paths:
        if not path.exists():
            raise AlongsideError(f"{path} does not exist. Check the path.")
    if len(paths) == 1 and is_recording(paths[0]):
        return [found for role in ROLES if (found := _role(paths[0], role)).candidates]
    folders, files = [path for path in paths if path.is_dir()], [path for path in paths if not path.is_dir()]
    if not paths or (folders and files and len(folders) != len(files)):
        raise AlongsideError("Give each wearer's MPS folder, or VRS file, or both in the same order.")
    if not files:
        return [_wearer(folder, _vrs_beside(folder.absolute())) for folder in folders]
    folders = folders or [file.with_name(f"mps_{file.stem}_vrs") for file in files]
    return list(map(_wearer, folders, files))


def _wearer(folder: Path, vrs: Path | None) -> WearerFiles:
    candidates = _by_kind(_files_in(folder)) | ({"vrs": [vrs]} if vrs else {})
    if len(tracks := candidates.get("trajectory", [])) > 1 and tracks[0].name == tracks[1].name:
        raise AlongsideError(f"{folder} holds several recordings. Give each wearer's own folder.")
    if not candidates.keys() & {"trajectory", "gaze", "hands", "vrs"}:
        raise AlongsideError(
            f"{folder} has no MPS results and no VRS file. Give the folder that holds slam/ and eye_gaze/, "
            "or one recording's folder in CoMind's layout."
        )
    name = re.sub(r"^mps_(.+)_vrs$", r"\1", folder.resolve().name)
    return WearerFiles(re.sub(r"[^\w-]", "_", name), candidates, (vrs,) if vrs else ())


def _role(folder: Path, role: str) -> WearerFiles:
    candidates = _by_kind(_files_in(_own_mps(folder, role)))
    if _own_vrs(folder, role).is_file():
        candidates["vrs"] = [_own_vrs(folder, role)]
    if not candidates:
        return WearerFiles(role, {})
    joint, notes = _multi_slam(folder / "multislam_output", role)
    if "trajectory" in joint:
        # The wearer's own map is in another world frame, and so are its points.
        candidates["own trajectory"] = candidates.pop("trajectory", [])
        candidates |= {kind: joint.get(kind, []) for kind in ("trajectory", "points")}
        candidates.setdefault("calibration", joint.get("calibration", []))
    for kind, pattern in (("video", VIDEO), ("transcript", TRANSCRIPT)):
        candidates[kind] = [path for path in [folder / pattern.format(role)] if path.is_file()]
    return WearerFiles(role, candidates, tuple(candidates.get("vrs", ())), notes)


def _multi_slam(folder: Path, role: str) -> tuple[dict[str, list[Path]], tuple[str, ...]]:
    """The wearer's files by kind, and notes."""
    listing = folder / "vrs_to_multi_slam.json"
    for vrs, number in (read_json(listing, dict[str, int]) if listing.is_file() else {}).items():
        if PurePosixPath(vrs).name.startswith(role):
            files, archive = _by_kind(_files_in(folder / str(number))), folder / str(number) / "slam.zip"
            if "trajectory" in files or not archive.is_file():
                return files, ()
            files = _by_kind(members_of(archive))
            used = "Its whole files are" if "trajectory" in files else f"The {role}'s own trajectory is"
            note = f"{archive} is cut off or damaged. {used} used. Download it again for the rest."
            return files, () if zipfile.is_zipfile(archive) else (note,)
    return {}, ()


def _files_in(folder: Path) -> list[Path]:
    found = (path for depth in ("*", "*/*", "*/*/*") for path in sorted(folder.glob(depth)))
    return [path for path in found if path.is_file()]


def _by_kind(files: list[Path]) -> dict[str, list[Path]]:
    shown = [(path, PurePosixPath(path.name.lower())) for path in files if not path.name.startswith(".")]
    kinds = {
        kind: [path for pattern in patterns for path, name in shown if name.match(pattern)]
        for kind, patterns in NAMES.items()
    }
    return {kind: paths for kind, paths in kinds.items() if paths}


def _vrs_beside(folder: Path) -> Path | None:
    """MPS writes the results for walk.vrs to mps_walk_vrs."""
    name = re.sub(r"^mps_(.+)_vrs$|.*", r"\1", folder.name, count=1) + ".vrs"
    return next(filter(Path.is_file, (folder.parent / name, folder.parent / "trimmed_vrs" / name)), None)


def _own_mps(folder: Path, role: str) -> Path:
    return folder / f"mps_{role}_trimmed_vrs"


def _own_vrs(folder: Path, role: str) -> Path:
    return folder / "trimmed_vrs" / f"{role}_trimmed.vrs"
