import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import yaml
from PIL import Image
from scanning import anywhere, error_of, kitchen
from scipy.spatial.transform import Rotation
from vrs_writing import write_vrs
from wearing import CAMERA, facing, fisheye_rays, pinhole_rays, render

from alongside.capture.rigid import inverse, moved
from alongside.capture.scans import Cloud, write_cloud
from alongside.capture.scans.localising import localise
from alongside.capture.scans.views import read_views
from alongside.errors import AlongsideError

TRUTH = anywhere(np.random.default_rng(0))
GLASSES = facing([(1.6, 2.2, 1.6), (2.1, 2, 1.5), (2.7, 2.3, 1.7)], [(2, 4, 1), (1.8, 4, 1.2), (2, 4, 0.9)])
SCANNER = facing([(2, 2.4, 1.2), (2.9, 2.6, 1.4)], [(1.7, 4, 1), (2.2, 4, 0.8)])
RAYS = pinhole_rays(400, 300, 320)


def write_model(folder, poses, world):
    """As COLMAP's text model. A pose of None is a blank picture."""
    (folder / "images").mkdir(parents=True)
    (folder / "cameras.txt").write_text("1 PINHOLE 400 300 320 320 200 150\n")
    (folder / "points3D.txt").touch()
    with (folder / "images.txt").open("w") as file:
        for number, pose in enumerate(poses, 1):
            picture = np.zeros((300, 400), np.uint8) if pose is None else render(pose, RAYS)
            Image.fromarray(picture).save(folder / f"images/{number}.png")
            back = inverse(world @ (np.eye(4) if pose is None else pose))
            turn = Rotation.from_matrix(back[:3, :3]).as_quat(scalar_first=True)
            print(number, *turn, *back[:3, 3], 1, f"{number}.png\n", file=file)
    return folder


def test_each_rendered_view_gives_the_transform(tmp_path):
    glasses = read_views(write_model(tmp_path / "glasses", GLASSES, np.eye(4)))
    scanner = read_views(write_model(tmp_path / "scanner", [*SCANNER, None], inverse(TRUTH)))
    errors = [error_of(one, TRUTH, at=(2, 3, 1)) for one in localise(scanner, glasses)]
    assert np.less(errors, (0.01, 0.3)).tolist() == [[True, True]] * 2
    with pytest.raises(AlongsideError, match="None of the scanner's pictures"):
        localise(scanner[2:], glasses[:2])


def test_from_a_recording_and_a_scanners_export_to_the_transform(alongside):
    write_vrs(
        Path("mps/a.vrs"), 10, [np.dstack(3 * [render(pose, fisheye_rays(1408))]) for pose in GLASSES[::2]]
    )
    poses = GLASSES[::2] @ inverse(CAMERA.glasses_from_camera)
    numbers = np.hstack([poses[:, :3, 3], Rotation.from_matrix(poses[:, :3, :3]).as_quat()])
    table = pl.DataFrame(
        numbers, [f"{name}_world_device" for name in ("tx", "ty", "tz", "qx", "qy", "qz", "qw")]
    )
    table.with_columns(
        tracking_timestamp_us=np.array([10_000_000, 10_100_000]), graph_uid=pl.lit("a")
    ).write_csv("mps/closed_loop_trajectory.csv")
    Path("blk").mkdir()
    for number, pose in enumerate(SCANNER):
        Image.fromarray(render(pose, RAYS)).save(f"blk/{number}.jpg")
        own = inverse(TRUTH) @ pose
        about = {
            "Position": own[:3, 3].tolist(),
            "Rotation": own[:3, :3].ravel().tolist(),
            "Width": 400,
            "Height": 300,
        }
        about |= {"FocalLength_X_Pixel": 320, "FocalLength_Y_Pixel": 320}
        about |= {"PrincipalPoint_X_Pixel": 200, "PrincipalPoint_Y_Pixel": 150}
        Path(f"blk/{number}.yml").write_text(yaml.safe_dump(about))
    rng = np.random.default_rng(0)
    write_cloud(Cloud(moved(inverse(TRUTH), kitchen(rng, 60))), "scan.ply")
    write_cloud(Cloud(kitchen(rng, 60)), "map.ply")
    result = json.loads(
        alongside("capture align scan.ply map.ply --images blk --glasses mps --overlay o.png --json")[1]
    )
    assert result["inliers"] == 2
    for key in ("initial", "transform"):
        assert np.less(error_of(np.array(result[key]), TRUTH, at=(2, 3, 1)), (0.02, 0.4)).all()
