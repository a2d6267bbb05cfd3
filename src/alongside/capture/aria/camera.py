"""The colour camera of first-generation glasses, as seen upright. The sensor itself lies on its side."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial.polynomial import polyval
from scipy.spatial.transform import Rotation

from alongside.capture.named_columns import unpacking
from alongside.errors import AlongsideError, damaged
from alongside.files.atomic import PathLike
from alongside.files.text_table import LONGEST_LINE
from alongside.world.arrays import Floats, as_array
from alongside.world.transforms.matrices import inverse, rigid

SENSOR, BINNED, CROP = 2880, 1408, 32  # pixels. The smaller picture is the sensor's less a margin, halved
WIDEST_ANGLE = 1.0  # rad from the axis, beyond which the lens's polynomial is not calibrated
SENSOR_FROM_UPRIGHT = rigid([[0, 1, 0], [-1, 0, 0], [0, 0, 1]], 0)
# The glasses' frame is that of the left tracking camera. Its place between the pupils is Meta's design value.
_Y, _Z = (0.793353, 0, -0.608761), (0.607927, -0.052336, 0.792266)
_TURN = Rotation.from_matrix(np.column_stack([np.cross(_Y, _Z), _Y, _Z])).as_matrix()
GLASSES_FROM_EYES = {
    "DVT-S": inverse(rigid(_TURN, (0.069051, 0.002372, 0.009254))),
    "DVT-L": inverse(rigid(_TURN, (0.071351, 0.002372, 0.008454))),
}
USUAL_FRAME = "DVT-L"  # where no VRS file tells the size. The other is 2 mm from it


class Camera(NamedTuple):
    """Its frame has x to the right, y down and z forward."""

    size: int  # of the square picture, in pixels
    lens: Floats  # Fisheye624: f, cx, cy, six radial, two tangential and four prism terms, for the sensor
    glasses_from_camera: Floats

    def project(self, points: Floats) -> Floats:
        """(n, 3) to (n, 2): fractions of the upright picture's width and height. NaN out of sight."""
        x, y, z = points[:, 1], -points[:, 0], points[:, 2]
        off_axis = np.hypot(x, y)
        angle = np.arctan2(off_axis, z)
        bent = (
            np.array([x, y]) * angle * polyval(angle**2, [1, *self.lens[3:9]]) / np.maximum(off_axis, 1e-12)
        )
        squared, tangential, prism = (bent**2).sum(0), self.lens[9:11], self.lens[11:].reshape(2, 2)
        bent += 2 * (tangential @ bent) * bent + np.outer(tangential, squared) + prism @ [squared, squared**2]
        u, v = (self.lens[0] * bent + self.lens[1:3, None] + 0.5) / self.size
        fractions = np.column_stack([1 - v, u])
        fractions[~((angle <= WIDEST_ANGLE) & (np.abs(fractions - 0.5) <= 0.5).all(1))] = np.nan
        return fractions


def camera_in(path: Path, calibration: Mapping[str, Any], size: int | None) -> Camera:
    cameras = {camera["Label"]: camera for camera in calibration["CameraCalibrations"]}
    if not {"camera-rgb", "camera-slam-left"} <= set(cameras):
        raise AlongsideError(
            f"{path} has no colour camera of first-generation Aria glasses. Only those are read."
        )
    if sizes := calibration.get("ImageSizes"):
        size = size or sizes[list(cameras).index("camera-rgb")][0]
    lens = as_array(f"{path}: the lens", cameras["camera-rgb"]["Projection"]["Params"], (15,))
    if (size := size or BINNED) not in (SENSOR, BINNED):
        raise AlongsideError(f"{path} has pictures {size} pixels wide. Give the recording from the glasses.")
    if size == BINNED and lens[1] > 0.75 * BINNED:  # given for the whole sensor
        lens[:3] = lens[0] / 2, *(lens[1:3] + 0.5 - CROP) / 2 - 0.5
    pose = cameras["camera-rgb"]["T_Device_Camera"]
    w, xyz = pose["UnitQuaternion"]
    sensor = rigid(Rotation.from_quat([*xyz, w]).as_matrix(), pose["Translation"])
    return Camera(size, lens, sensor @ SENSOR_FROM_UPRIGHT)


def read_online_camera(path: PathLike) -> Camera:
    """From the first line of MPS's online_calibration.jsonl."""
    with unpacking(path := Path(path)) as file:
        line = file.readline(LONGEST_LINE)
    try:
        return camera_in(path, json.loads(line), None)
    except (ValueError, LookupError, TypeError) as error:
        raise damaged(path, error) from error
