import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from filming import CAMERA, EYE, MATRIX, POINTS, SIZE, project, write_video
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from alongside.capture.calibration import (
    Calibration,
    Lens,
    draw_grid,
    fit_homography,
    fit_lens,
    read_calibration,
    read_lens,
    write_calibration,
)
from alongside.errors import AlongsideError

PAIRS = np.hstack([project(POINTS), POINTS])
OTHERS = np.array([(0.5, -1.0), (3, 6)])
WIDE = Lens(MATRIX, np.array([-0.3, 0.08, 0, 0, 0]), SIZE)


def rows(table, separator=","):
    return "\n".join(separator.join(map(str, row)) for row in np.asarray(table).tolist())


FILES = {
    "plain.csv": rows(PAIRS),
    "named.csv": "name,World X,World Y,x,y\n" + rows([["corner", *row] for row in PAIRS[:, [2, 3, 0, 1]]]),
    "excel.csv": "\ufeffFloor\r\nu;v;x;y\r\n" + rows(PAIRS, ";").replace(".", ","),
    "pairs.json": json.dumps(PAIRS.tolist()),
    "points.json": json.dumps({"image_points": PAIRS[:, :2].tolist(), "world_points": POINTS.tolist()}),
    "matrix.txt": rows(-CAMERA.homography, " "),
    "matrix.json": json.dumps(CAMERA.homography.tolist()),
    "flat.json": json.dumps({"H": (-3 * CAMERA.homography).ravel().tolist()}),
    "matrix.yaml": f"homography: {CAMERA.homography.tolist()}",
}


@pytest.mark.parametrize("name", FILES)
def test_every_form_gives_the_same_floor(tmp_path, name):
    (tmp_path / name).write_text(FILES[name])
    camera = read_calibration(tmp_path / name).for_size(SIZE)
    assert camera.to_floor(project(OTHERS)) == pytest.approx(OTHERS, abs=1e-4)
    assert not camera.is_mirrored
    assert camera.flipped().is_mirrored


@given(
    name=st.sampled_from(list(FILES)), at=st.floats(0, 1), cut=st.integers(0, 60), noise=st.binary(max_size=3)
)
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, name, at, cut, noise):
    whole, path = FILES[name].encode(), tmp_path_factory.mktemp("damaged") / name
    path.write_bytes(whole[: int(at * len(whole))] + noise + whole[int(at * len(whole)) + cut :])
    with suppress(AlongsideError):
        assert np.isfinite(read_calibration(path).homography).all()


def test_the_stored_form_opens_whole_and_is_written_alike(tmp_path):
    stored = Path(__file__).with_name("calibration_1.json")
    camera = read_calibration(stored)
    assert (camera.size, camera.lens.distortion[0], len(camera.pairs)) == (SIZE, -0.3, 6)
    assert camera.residuals.max() < 1e-4
    write_calibration(camera, tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == json.loads(stored.read_text())
    (tmp_path / "newer.json").write_text('{"version": 2}')
    with pytest.raises(AlongsideError, match="Upgrade"):
        read_calibration(tmp_path / "newer.json")


@pytest.mark.parametrize(
    "points",
    [
        [(0, 0), (1, 1), (2, 2), (3, 3)],
        [(0, 0), (1, 0), (2, 0), (1, 3)],
        [(0, 0), (1, 0.004), (2, 0), (3, -0.004), (1, 3)],
        [(0, 0), (0, 0), (2, 0), (1, 3)],
    ],
)
def test_collinear_points_are_refused(points):
    clicks = project(points) + np.random.default_rng(0).normal(0, 1, (len(points), 2))
    with pytest.raises(AlongsideError, match="collinear"):
        fit_homography(np.hstack([clicks, points]))


def test_a_corridor_on_a_national_grid_is_fitted():
    points = np.array([(0, 0), (2, 0), (2, 25), (0, 25)])
    camera = fit_homography(np.hstack([project(points), np.add(points, (5e5, 5e6))]))
    assert camera.to_floor(project(OTHERS)) - (5e5, 5e6) == pytest.approx(OTHERS, abs=1e-3)


@pytest.mark.parametrize("order", [[1, 0, 2, 3], [0, 1, 2, 3, 5, 4]])
def test_swapped_points_are_refused(order):
    with pytest.raises(AlongsideError, match=r"folded|no flat floor"):
        fit_homography(np.hstack([PAIRS[: len(order), :2], POINTS[order]]))


def test_the_sky_has_no_place():
    assert np.isnan(CAMERA.to_floor(np.array([[160.0, -100]]))).all()


def test_the_camera_is_found_from_its_homography():
    assert CAMERA.viewpoint() == pytest.approx(EYE)
    with pytest.raises(AlongsideError, match="how high"):
        Calibration(np.diag([0.01, -0.01, 1]), size=SIZE).viewpoint()


def test_another_resolution_is_rescaled_or_refused():
    camera = fit_homography(np.hstack([WIDE.distort(project(POINTS)), POINTS]), WIDE).for_size((640, 480))
    assert camera.to_floor(2 * WIDE.distort(project(OTHERS))) == pytest.approx(OTHERS, abs=1e-3)
    with pytest.raises(AlongsideError, match="cropped or turned"):
        camera.for_size((640, 360))
    with pytest.raises(AlongsideError, match="beyond the video"):
        fit_homography(PAIRS).for_size((160, 120))


def test_the_grid_is_drawn_on_whole_metres():
    drawn = draw_grid(np.zeros((480, 640, 3), np.uint8), CAMERA)
    for point, is_on in {(1, -0.5): True, (1.5, -1): True, (1.5, -0.5): False}.items():
        column, row = (2 * project([point])[0]).round().astype(int)
        assert drawn[row, column].any() == is_on


def test_opencv_and_ros_files_give_a_lens(tmp_path):
    storage = cv2.FileStorage(str(tmp_path / "opencv.yml"), cv2.FILE_STORAGE_WRITE)
    storage.write("camera_matrix", MATRIX)
    storage.write("distortion_coefficients", WIDE.distortion[None])
    storage.release()
    ros = (
        f"image_width: 320\nimage_height: 240\nK: {MATRIX.ravel().tolist()}\nD: {WIDE.distortion.tolist()}\n"
    )
    (tmp_path / "ros.yaml").write_text(ros)
    for name in ("opencv.yml", "ros.yaml"):
        lens = read_lens(tmp_path / name)
        assert np.r_[lens.matrix.ravel(), lens.distortion] == pytest.approx(
            np.r_[MATRIX.ravel(), WIDE.distortion]
        )
    (tmp_path / "ros.yaml").write_text(ros + "distortion_model: equidistant")
    with pytest.raises(AlongsideError, match="must have 4 terms"):
        read_lens(tmp_path / "ros.yaml")


FISHEYE = Lens([[165, 0, 160], [0, 165, 120], [0, 0, 1]], [-0.02, 0.01, 0, 0], SIZE, fisheye=True)
K_AND_D = f"K: {FISHEYE.matrix.ravel().tolist()}\nD: [-0.02, 0.01, 0, 0]\n"


@pytest.mark.parametrize(
    "text",
    [
        K_AND_D + "fisheye_model: 1",
        K_AND_D + "distortion_model: equidistant",
        K_AND_D + "model: OPENCV_FISHEYE",
        K_AND_D.replace("D:", "dist_coeff:") + "model_type: KANNALA_BRANDT",
        "cam0:\n camera_model: pinhole\n intrinsics: [165, 165, 160, 120]\n distortion_model: equidistant\n"
        " distortion_coeffs: [-0.02, 0.01, 0, 0]\n resolution: [320, 240]",
    ],
)
def test_a_fisheye_lens_is_used_and_stored(tmp_path, text):
    def seen(points):
        """A ray at the angle θ lands f θ (1 + k1 θ² + k2 θ⁴) from the middle."""
        rays = (project(points) - (160, 120)) / 330
        angle = np.arctan(length := np.linalg.norm(rays, axis=1, keepdims=True))
        return (160, 120) + 165 * rays / length * angle * (1 - 0.02 * angle**2 + 0.01 * angle**4)

    (tmp_path / "lens.yaml").write_text(text)
    lens, far = read_lens(tmp_path / "lens.yaml"), np.array([(-9.0, -4), (8, -5)])
    write_calibration(fit_homography(np.hstack([seen(POINTS), POINTS]), lens), tmp_path / "camera.json")
    camera = read_calibration(tmp_path / "camera.json")
    assert camera.to_floor(seen(far)) == pytest.approx(far, abs=1e-3)
    assert camera.to_pixels(far) == pytest.approx(seen(far), abs=1e-2)
    assert np.isnan(camera.to_floor(np.array([[160.0, 420]]))).all()  # over 90° from the axis


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (K_AND_D, "Four distortion terms"),
        (K_AND_D + "xi: 1.2", "is not read"),
        (K_AND_D + "camera_model: omni\ndistortion_model: radtan", "is not read"),
        (K_AND_D + "distortion_model: ftheta", "is not read"),
        (K_AND_D.replace("D:", "k1: 0.1\n#"), "k1 is not read"),
    ],
)
def test_a_lens_is_not_guessed_at(tmp_path, text, problem):
    (tmp_path / "lens.yaml").write_text(text)
    with pytest.raises(AlongsideError, match=problem):
        read_lens(tmp_path / "lens.yaml")


def test_our_own_pinhole_lens_of_four_terms_opens(tmp_path):
    write_calibration(Lens(MATRIX, [-0.3, 0.08, 0, 0], SIZE), tmp_path / "lens.json")
    assert not read_lens(tmp_path / "lens.json").fisheye


@pytest.mark.parametrize(
    "right",
    [
        CAMERA.homography,
        CAMERA.flipped().homography,
        np.array([[0, 0.03, 0], [0.02, 0, 0], [0, 0, 1]]),
        np.array([[0.02, 0, 0], [0, -0.02, 0], [0, 3e-4, 1]]),
    ],
    ids=["slanting", "mirrored", "affine", "steep"],
)
def test_a_matrix_that_takes_the_row_first_is_noticed(tmp_path, alongside, right):
    np.savetxt(tmp_path / "right.txt", right)
    np.savetxt(tmp_path / "swapped.txt", right[:, [1, 0, 2]])
    with pytest.raises(AlongsideError, match="Row and column seem to be swapped"):
        read_calibration(tmp_path / "swapped.txt")
    line = f"capture calibrate --matrix {tmp_path}/swapped.txt --force --pixel-order"
    assert alongside(f"{line} row,column")[0] == 0
    for path in ("camera.json", tmp_path / "right.txt"):
        assert read_calibration(path).homography == pytest.approx(right)
    assert alongside(f"{line} column,row")[0] == 0
    assert read_calibration("camera.json").homography == pytest.approx(right[:, [1, 0, 2]])


def test_pairs_that_have_the_row_first_are_noticed(tmp_path):
    np.savetxt(path := tmp_path / "pairs.txt", PAIRS[:, [1, 0, 2, 3]])
    with pytest.raises(AlongsideError, match="swapped"):
        read_calibration(path)
    assert read_calibration(path, pixel_order="row,column").pairs == pytest.approx(PAIRS)


def board_video(path, tilt, lens=WIDE, distance=15):
    """Each pixel's ray is traced to a board of 7 by 6 squares."""
    rng, pictures = np.random.default_rng(1), []
    pixels = (np.mgrid[:480, :640][::-1].reshape(2, -1).T - 0.5) / 2
    rays = np.column_stack([lens.undistort(pixels), np.ones(len(pixels))]) @ np.linalg.inv(lens.matrix).T
    for _ in range(10):
        turn = Rotation.from_rotvec(rng.uniform(-1, 1, 3) * (tilt, tilt, 0.3)).as_matrix()
        plane = np.column_stack([turn[:, :2], [*rng.uniform(-1, 1, 2) * (2.5, 1.2), distance]])
        x, y, w = np.linalg.inv(plane) @ np.nan_to_num(rays, nan=1).T
        x, y = x / w + 3.5, y / w + 3
        is_dark = (x > 0) & (x < 7) & (y > 0) & (y < 6) & ((x.astype(int) + y.astype(int)) % 2 == 0)
        grey = np.where(is_dark, np.uint8(20), np.uint8(230)).reshape(480, 640)
        pictures.append(
            cv2.cvtColor(cv2.resize(grey, SIZE, interpolation=cv2.INTER_AREA), cv2.COLOR_GRAY2RGB)
        )
    return write_video(path, pictures, np.arange(10) / 10)


def test_a_checkerboard_gives_the_lens(tmp_path):
    lens = fit_lens(board_video(tmp_path / "board.mp4", 0.6), (6, 5))
    assert lens.matrix == pytest.approx(MATRIX, abs=4)
    assert lens.distortion[0] == pytest.approx(-0.3, abs=0.05)
    assert lens.residual < 0.3
    assert not lens.fisheye
    with pytest.raises(AlongsideError, match="inner corners in 0 poses"):
        fit_lens(tmp_path / "board.mp4", (7, 6))


def test_a_checkerboard_gives_a_fisheye_lens(tmp_path):
    wider = replace(FISHEYE, matrix=[[110, 0, 160], [0, 110, 120], [0, 0, 1]])
    lens = fit_lens(board_video(tmp_path / "board.mp4", 0.5, wider, 2.7), (6, 5))
    assert lens.fisheye
    assert lens.matrix == pytest.approx(wider.matrix, abs=4)


def test_a_board_that_is_never_tilted_is_refused(tmp_path):
    with pytest.raises(AlongsideError, match="one angle"):
        fit_lens(board_video(tmp_path / "flat.mp4", 0), (6, 5))
