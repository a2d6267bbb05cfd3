import json
from pathlib import Path

import numpy as np
import pytest
from photographing import GLASSES, RAYS, SCANNER, write_glasses, write_scanner
from PIL import Image
from scanning import anywhere, error_of, kitchen
from scipy.spatial.transform import Rotation
from wearing import render

from alongside.capture.scans import Cloud, write_cloud
from alongside.capture.scans.localising import localise
from alongside.capture.scans.views import read_views
from alongside.errors import AlongsideError
from alongside.world.transforms.matrices import inverse, moved

TRUTH = anywhere(np.random.default_rng(0))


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
    write_glasses(Path("mps"))
    write_scanner(Path("blk"), TRUTH)
    rng = np.random.default_rng(0)
    write_cloud(Cloud(moved(inverse(TRUTH), kitchen(rng, 60))), "scan.ply")
    write_cloud(Cloud(kitchen(rng, 60)), "map.ply")
    result = json.loads(
        alongside("capture align scan.ply map.ply --images blk --glasses mps --overlay o.png --json")[1]
    )
    assert result["inliers"] == 2
    for key in ("initial", "transform"):
        assert np.less(error_of(np.array(result[key]), TRUTH, at=(2, 3, 1)), (0.02, 0.4)).all()
