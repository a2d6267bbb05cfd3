import numpy as np
import polars as pl
import pytest
from scanning import box_points
from scipy.spatial.transform import Rotation
from wearing import CAMERA, facing

from alongside.capture.aria.attention import shared_gaze
from alongside.capture.aria.lifting import lift_box
from alongside.capture.aria.session import read_session
from alongside.capture.aria.wearer import Rays
from alongside.world.transforms.matrices import inverse, moved, rigid, unit

TIMES = np.arange(20) / 10


def looking(place, target, *, depth=True, times=TIMES):
    way = np.tile(np.subtract(target, place, dtype=float), (len(times), 1))
    depths = np.linalg.norm(way, axis=1) * (1 if depth else np.nan)
    return Rays(times, np.tile(place, (len(times), 1)), unit(way), depths)


@pytest.mark.parametrize(
    ("one", "other", "count"),
    [
        (looking((0, 0, 1.6), (0.5, 1, 1)), looking((1, 0, 1.7), (0.5, 1, 1.05), times=TIMES + 0.03), 1),
        (looking((0, 0, 1.6), (0, 1, 1), depth=False), looking((0, 2, 1.6), (0, 1, 1), depth=False), 1),
        (looking((0, 0, 1.6), (0.5, 1, 1)), looking((1, 0, 1.6), (0.5, 1, 1.5)), 0),
        (looking((0, 0, 1.6), (2, 2, 1)), looking((1, 0, 1.6), (-1, 2, 1)), 0),
        (looking((0, 0, 1.6), (0.02, 1, 1.6)), looking((0, 1, 1.6), (0.02, 0, 1.6), depth=False), 0),
        (looking((0, 0, 1.6), (-1, 1, 1)), looking((1, 0, 1.6), (2, 1, 1)), 0),
        (looking((0, 0, 1.6), (0, 1, 1)), looking((1, 0, 1.6), (1, 1, 1)), 0),
        (looking((0, 0, 1.6), (0.5, 1, 1)), looking((1, 0, 1.6), (0.5, 1, 1), times=TIMES[:3]), 0),
    ],
    ids=["one thing", "across", "skew", "crossing on the way", "each other", "apart", "parallel", "a glance"],
)
def test_gaze_is_shared_only_on_one_thing(one, other, count):
    assert len(shared_gaze(one, other)) == count


def lifted(density, gap, *, with_object=True):
    rng, pose = np.random.default_rng(0), facing((0.2, 0, 1.5), (0, 1.1, 1))
    thing = box_points(rng, (-0.12, 1, 0.9), (0.12, 1.2, 1.15), density)
    table, wall = ((-1, 0.6, 0.9), (1, 1.2 + gap, 0.901)), ((-2, 1.2 + gap, 0), (2, 1.201 + gap, 2.5))
    parts = [
        box_points(rng, *table, 1500),
        box_points(rng, *wall, 3000),
        box_points(rng, (-1, 3, -1), (1, 4, 1), 500),
    ]
    cloud = np.vstack(parts + [thing] * with_object)
    corners = CAMERA.project(moved(inverse(pose), thing))
    box = np.append(corners.min(0) - 0.01, np.ptp(corners, axis=0) + 0.02)
    return lift_box(box, CAMERA, pose, cloud + rng.normal(0, 0.004, cloud.shape))


@pytest.mark.parametrize(("density", "gap"), [(3000, 0.06), (3000, 1), (300, 0.15)])
def test_a_lifted_box_leaves_out_the_wall_and_the_table(density, gap):
    box = lifted(density, gap)
    assert box.centre == pytest.approx((0, 1.1, 1.03), abs=0.02)
    assert box.size == pytest.approx((0.24, 0.2, 0.24), abs=0.04)


def test_an_object_that_is_not_in_the_cloud_is_told_from_one_that_is():
    box = lifted(3000, 0.3, with_object=False)
    assert (box.flush, lifted(3000, 0.3).flush) == (True, False)
    assert box.centre[1] < 1.55  # on the table or the wall, and not in the next room


def test_real_boxes_of_a_kitchen_are_seen_and_lifted_where_they_are(data):
    """The clip has no cloud, so the faces of all its 3D boxes stand in for one."""
    folder, rng = data / "aria_adt_clip", np.random.default_rng(0)
    session = read_session(folder, names=["a"])
    wearer, objects, cloud = session.wearers["a"], {}, []
    shapes = pl.read_csv(folder / "3d_bounding_box.csv").drop("timestamp[ns]")
    places = (
        pl.read_csv(folder / "scene_objects.csv").sort("timestamp[ns]").unique("object_uid", keep="first")
    )
    for uid, _, *row in places.join(shapes, "object_uid").sort("object_uid").rows():
        pose = rigid(Rotation.from_quat(row[3:7], scalar_first=True).as_matrix(), row[:3])
        low, high = np.array(row[7::2]), np.array(row[8::2]) + 1e-3
        objects[uid] = pose, low, high
        cloud.append(moved(pose, box_points(rng, low, high, min(6000, 2000 / np.linalg.norm(high - low)))))
    cloud = np.vstack(cloud)
    cloud = cloud[
        np.isfinite(wearer.camera.project(moved(inverse(wearer.camera_poses(np.zeros(1))[0]), cloud))[:, 0])
    ]
    boxes = pl.read_csv(folder / "2d_bounding_box.csv").filter(stream_id="214-1")
    boxes = boxes.filter(pl.nth(2) == pl.nth(2).min(), pl.nth(7) > 0.9, pl.nth(4) - pl.nth(3) > 25)
    seen, errors = [], []
    for _, uid, _, x0, x1, y0, y1, _ in boxes.rows():
        pose, low, high = objects[uid]
        box = np.array([1407 - y1, x0, y1 - y0 + 1, x1 - x0 + 1]) / 1408
        middle = moved(inverse(wearer.camera_poses(np.zeros(1))[0]) @ pose, (low + high)[None] / 2)
        seen.append((np.abs((wearer.camera.project(middle)[0] - box[:2]) / box[2:] - 0.5) < 0.25).all())
        if found := session.lift("a", 0, box, cloud):
            centre = moved(inverse(pose), found.centre)
            errors.append((np.linalg.norm(centre - np.clip(centre, low, high)), found.flush))
    assert np.mean(seen) > 0.9
    assert len(errors) > 0.9 * len(seen)
    assert max(error for error, flush in errors if not flush) < 0.03
    assert np.median([error for error, flush in errors if flush]) < 0.03
