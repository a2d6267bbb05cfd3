"""Pictures with known poses: a COLMAP model, a scanner's export, or the frames of Aria glasses."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from alongside.capture.aria.session import read_session
from alongside.capture.aria.wearer import Wearer
from alongside.capture.scans.estimates import checked_estimates
from alongside.capture.seeking import FrameIndex
from alongside.errors import AlongsideError, damaged
from alongside.extras import needing
from alongside.files.atomic import PathLike
from alongside.files.yaml_file import read_yaml
from alongside.world.arrays import Floats
from alongside.world.transforms.matrices import inverse, rigid

with needing("aria", "Localising images"):
    import cv2
    import pycolmap

PICTURES = (".jpg", ".jpeg", ".png")
SIDE, FOCAL = 1024, 512  # pixels of a pinhole view that is cut from the fisheye's
Grey = NDArray[np.uint8]


class PosedImage(NamedTuple):
    camera: pycolmap.Camera
    pose: Floats  # world from camera, which has x to the right, y down and z forward
    picture: Callable[[], Grey]


def read_views(path: PathLike) -> list[PosedImage]:
    path = Path(path)
    for model in (path, path / "sparse", path / "sparse/0"):
        if any((model / f"images.{suffix}").is_file() for suffix in ("txt", "bin")):
            return _of_model(model, path / "images" if (path / "images").is_dir() else path)
    pictures = sorted(one for one in path.glob("[!.]*") if one.suffix.lower() in PICTURES)
    if described := [one for one in pictures if one.with_suffix(".yml").is_file()]:
        return list(map(_of_scanner, described))
    if pictures:
        raise AlongsideError(
            f"{path} has pictures without poses. Add a COLMAP model, or a .yml file for each."
        )
    session = read_session(path)
    return [view for wearer in session.tracked() or session.wearers.values() for view in _of_glasses(wearer)]


def _of_model(folder: Path, pictures: Path) -> list[PosedImage]:
    try:
        model = pycolmap.Reconstruction(folder)
    except (ValueError, IndexError, RuntimeError) as error:
        raise damaged(folder, error) from error
    views = []
    for image in sorted(model.images.values(), key=lambda image: image.name):
        camera, pose = pycolmap.Camera(model.cameras[image.camera_id].todict()), image.cam_from_world()
        picture = partial(_grey, pictures / image.name, camera)
        views.append(PosedImage(camera, inverse(rigid(pose.rotation.matrix(), pose.translation)), picture))
    return views


def _of_scanner(picture: Path) -> PosedImage:
    path = picture.with_suffix(".yml")
    about = read_yaml(path, "Export it again")
    try:
        lens = [
            float(about[f"{term}_{axis}_Pixel"])
            for term in ("FocalLength", "PrincipalPoint")
            for axis in "XY"
        ]
        camera = pycolmap.Camera(model="PINHOLE", width=about["Width"], height=about["Height"], params=lens)
        pose = rigid(np.array(about["Rotation"], float).reshape(3, 3), np.array(about["Position"], float))
    except (KeyError, TypeError, ValueError) as error:
        raise AlongsideError(
            f"{path} is no picture's pose ({error!r:.100}). It needs Position, Rotation, Width, Height, "
            "FocalLength_X_Pixel, PrincipalPoint_X_Pixel and the same two for Y."
        ) from error
    return PosedImage(camera, checked_estimates(str(path), [pose])[0], partial(_grey, picture, camera))


def _grey(path: Path, camera: pycolmap.Camera) -> Grey:
    try:
        with Image.open(path) as picture:
            if picture.size != (camera.width, camera.height):
                raise AlongsideError(
                    f"{path} is not {camera.width} by {camera.height}, as its camera is. Fix one."
                )
            return np.array(picture.convert("L"))
    except (OSError, Image.DecompressionBombError) as error:
        raise AlongsideError(f"{path} cannot be read as a picture: {error}. Copy it again.") from error


def _of_glasses(wearer: Wearer) -> list[PosedImage]:
    fisheye = wearer.needs(wearer.camera, "calibration")
    if vrs := wearer.vrs:
        times = wearer.clock.to_timeline(vrs.frame_times)
    else:
        times = (frames := FrameIndex(wearer.needs(wearer.files.get("video"), "VRS file or video"))).times
    across = (np.arange(SIDE) + 0.5 - SIDE / 2) / FOCAL
    fractions = fisheye.project(
        np.dstack([*np.meshgrid(across, across), np.ones((SIDE, SIDE))]).reshape(-1, 3)
    )
    fractions = np.nan_to_num(fractions, nan=-1).reshape(SIDE, SIDE, 2)

    def picture(number: int) -> Grey:
        pixels = vrs.picture(number) if vrs else next(frames.pick([number])).pixels()
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        across, down = np.moveaxis(fractions * len(grey) - 0.5, -1, 0).astype(np.float32)
        return np.asarray(cv2.remap(grey, across, down, cv2.INTER_LINEAR), np.uint8)

    camera = pycolmap.Camera(
        model="SIMPLE_PINHOLE", width=SIDE, height=SIDE, params=[FOCAL, SIDE / 2, SIDE / 2]
    )
    poses = enumerate(wearer.camera_poses(times))
    return [
        PosedImage(camera, pose, partial(picture, number))
        for number, pose in poses
        if np.isfinite(pose[0, 0])
    ]
