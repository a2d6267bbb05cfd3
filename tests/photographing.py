"""One room's pictures with their poses, as glasses and a scanner store them."""

import numpy as np
import polars as pl
import yaml
from PIL import Image
from scipy.spatial.transform import Rotation
from vrs_writing import write_vrs
from wearing import CAMERA, facing, fisheye_rays, pinhole_rays, render

from alongside.world.transforms.matrices import inverse

GLASSES = facing([(1.6, 2.2, 1.6), (2.1, 2, 1.5), (2.7, 2.3, 1.7)], [(2, 4, 1), (1.8, 4, 1.2), (2, 4, 0.9)])
SCANNER = facing([(2, 2.4, 1.2), (2.9, 2.6, 1.4)], [(1.7, 4, 1), (2.2, 4, 0.8)])
RAYS = pinhole_rays(400, 300, 320)


def write_glasses(folder):
    write_vrs(
        folder / "a.vrs", 10, [np.dstack(3 * [render(pose, fisheye_rays(1408))]) for pose in GLASSES[::2]]
    )
    poses = GLASSES[::2] @ inverse(CAMERA.glasses_from_camera)
    numbers = np.hstack([poses[:, :3, 3], Rotation.from_matrix(poses[:, :3, :3]).as_quat()])
    table = pl.DataFrame(
        numbers, [f"{name}_world_device" for name in ("tx", "ty", "tz", "qx", "qy", "qz", "qw")]
    )
    table.with_columns(
        tracking_timestamp_us=np.array([10_000_000, 10_100_000]), graph_uid=pl.lit("a")
    ).write_csv(folder / "closed_loop_trajectory.csv")


def write_scanner(folder, truth):
    """`truth` leads from the scanner's frame to the glasses'."""
    folder.mkdir()
    for number, pose in enumerate(SCANNER):
        Image.fromarray(render(pose, RAYS)).save(folder / f"{number}.jpg")
        own = inverse(truth) @ pose
        about = {
            "Position": own[:3, 3].tolist(),
            "Rotation": own[:3, :3].ravel().tolist(),
            "Width": 400,
            "Height": 300,
        }
        about |= {"FocalLength_X_Pixel": 320, "FocalLength_Y_Pixel": 320}
        about |= {"PrincipalPoint_X_Pixel": 200, "PrincipalPoint_Y_Pixel": 150}
        (folder / f"{number}.yml").write_text(yaml.safe_dump(about))
