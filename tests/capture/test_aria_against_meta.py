"""Every reader and projection beside projectaria-tools, on Meta's own samples."""

import numpy as np
import pytest
from vrs_writing import write_vrs

from alongside.capture.aria import mps
from alongside.capture.aria.camera import SENSOR_FROM_UPRIGHT, read_online_camera
from alongside.capture.aria.session import read_session
from alongside.capture.aria.vrs import Vrs

core = pytest.importorskip("projectaria_tools.core")
from projectaria_tools.core.mps import utils  # noqa: E402
from projectaria_tools.core.stream_id import StreamId  # noqa: E402

RECORDINGS = ["aria_adt_clip/video.vrs", "aria_mps_sample/aria_unit_test_timecode_sequence_calib.vrs"]


def close(ours, theirs, within=1e-6):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=within)


def seconds(samples):
    return [one.tracking_timestamp.total_seconds() for one in samples]


def provider(path):
    return core.data_provider.create_vrs_data_provider(str(path))


@pytest.mark.parametrize("name", ["closed_loop_trajectory.csv", "closed_loop_trajectory_geo_missing.csv"])
def test_trajectories(data, name):
    path = data / "aria_mps_sample" / name
    ours, theirs = mps.read_trajectory(path), core.mps.read_closed_loop_trajectory(str(path))
    close(ours.time, seconds(theirs))
    close(ours.at(ours.time[::9]), [one.transform_world_device.to_matrix() for one in theirs[::9]])
    assert ours.graphs == (theirs[0].graph_uid,)
    pose = core.sophus.interpolate(*(one.transform_world_device for one in theirs[100:102]), 0.25)
    close(ours.at(ours.time[None, 100:102] @ (0.75, 0.25))[0], pose.to_matrix())


@pytest.mark.parametrize("name", ["general_eye_gaze.csv", "generalized_eye_gaze.csv", "generalized_gaze.csv"])
def test_gaze(data, name):
    path = data / "aria_mps_sample" / name
    ours, theirs = mps.read_gaze(path), core.mps.read_eyegaze(str(path))
    close(ours.time, seconds(theirs))
    close(ours.directions, [core.mps.get_eyegaze_point_at_depth(one.yaw, one.pitch, 1) for one in theirs])
    close(np.nan_to_num(ours.depths), [one.depth for one in theirs], 0.002)


def test_points(data):
    path = data / "aria_mps_sample/global_points.csv.gz"
    theirs = core.mps.read_global_point_cloud(str(path))
    assert len(mps.read_points(path, confident=False)) == len(theirs)
    close(
        mps.read_points(path),
        [one.position_world for one in utils.filter_points_from_confidence(theirs, 0.005, 0.01)],
    )


def test_hands(data):
    path = data / "aria_mps_sample/hand_tracking_results_v2.csv"
    ours, theirs = mps.read_hands(path), core.mps.hand_tracking.read_hand_tracking_results(str(path))
    close(ours.time, seconds(theirs))
    hands = [hand for one in theirs for hand in (one.left_hand, one.right_hand)]
    missing = np.full((21, 3), np.nan)
    close(
        ours.landmarks.reshape(-1, 21, 3),
        [hand.landmark_positions_device if hand else missing for hand in hands],
    )


@pytest.mark.filterwarnings("ignore:WristAndPalmPoses")
def test_wrists_and_palms(data):
    path = data / "aria_mps_sample/wrist_and_palm_poses_v2.csv"
    theirs = core.mps.hand_tracking.read_wrist_and_palm_poses(str(path))
    hands = [hand for one in theirs for hand in (one.left_hand, one.right_hand)]
    missing = np.full((2, 3), np.nan)
    places = [
        (h.wrist_position_device, h.palm_position_device) if h and h.confidence >= 0 else missing
        for h in hands
    ]
    close(mps.read_hands(path).landmarks[:, :, [mps.WRIST, mps.PALM]].reshape(-1, 2, 3), places)


@pytest.mark.parametrize("name", RECORDINGS)
def test_pictures_inertial_samples_and_timecode(data, name):
    ours, theirs = Vrs(data / name), provider(data / name)
    for number, time in enumerate(ours.frame_times):
        picture, about = theirs.get_image_data_by_index(StreamId("214-1"), number)
        close(time, about.capture_timestamp_ns / 1e9)
    assert np.abs(ours.picture(number) - np.rot90(picture.to_numpy_array(), -1).astype(int)).mean() < 0.5
    for side in ("left", "right"):
        stream = theirs.get_stream_id_from_label(f"imu-{side}")
        samples = [theirs.get_imu_data_by_index(stream, row) for row in range(theirs.get_num_data(stream))]
        expected = [(one.capture_timestamp_ns / 1e9, *one.accel_msec2, *one.gyro_radsec) for one in samples]
        close(np.column_stack(ours.imu(side)), expected)
    _, own, common = ours.shared_clock()
    close(common, [theirs.convert_from_device_time_to_timecode_ns(round(one * 1e9)) / 1e9 for one in own])


def same_projection(camera, calibration):
    points = np.random.default_rng(0).uniform((-2, -2, -0.2), (2, 2, 2), (500, 3))
    pixels = [calibration.project(SENSOR_FROM_UPRIGHT[:3, :3] @ point) for point in points]
    seen = [pixel is not None for pixel in pixels]
    u, v = np.array([pixel for pixel in pixels if pixel is not None]).T
    close(camera.project(points)[seen] * 1408 - 0.5, np.column_stack([1407 - v, u]))
    assert np.mean(np.isfinite(camera.project(points)[:, 0]) == seen) > 0.98
    close(
        camera.glasses_from_camera,
        calibration.get_transform_device_camera().to_matrix() @ SENSOR_FROM_UPRIGHT,
    )


@pytest.mark.parametrize("name", RECORDINGS)
def test_the_lens_and_the_eyes_of_both_frame_sizes(data, name):
    ours, theirs = Vrs(data / name), provider(data / name).get_device_calibration()
    same_projection(ours.camera, theirs.get_camera_calib("camera-rgb"))
    close(ours.glasses_from_eyes, theirs.get_transform_device_cpf().to_matrix())


def test_the_online_calibration_is_scaled_to_the_picture(data):
    path = data / "aria_mps_sample/online_calibration.jsonl"
    theirs = core.mps.read_online_calibration(str(path))[0].get_camera_calib("camera-rgb")
    same_projection(read_online_camera(path), theirs.rescale(np.array([1408, 1408]), 0.5, (32, 32)))


def test_gaze_in_the_picture_and_in_the_world(data):
    (wearer,) = read_session(folder := data / "aria_adt_clip").wearers.values()
    device = provider(folder / "video.vrs").get_device_calibration()
    camera, gazes = device.get_camera_calib("camera-rgb"), core.mps.read_eyegaze(str(folder / "eyegaze.csv"))
    u, v = np.transpose(
        [utils.get_gaze_vector_reprojection(g, "camera-rgb", device, camera, g.depth or 1) for g in gazes]
    )
    close(wearer.gaze_in_picture()[:, 1:] * 1408 - 0.5, np.column_stack([1407 - v, u]), 0.01)
    rays, poses = (
        wearer.gaze_rays(),
        core.mps.read_closed_loop_trajectory(str(folder / "aria_trajectory.csv")),
    )
    eyes = (one.transform_world_device @ device.get_transform_device_cpf() for one in poses)
    ends = [
        pose @ core.mps.get_eyegaze_point_at_depth(g.yaw, g.pitch, 1)
        for pose, g in zip(eyes, gazes, strict=True)
    ]
    close(rays.origins + rays.directions, np.reshape(ends, (-1, 3)), 1e-4)


def test_sound_in_a_made_up_recording(tmp_path):
    """Meta's samples have none."""
    sound = np.random.default_rng(0).integers(-(2**23), 2**23, (4096, 7)) << 8
    path = write_vrs(tmp_path / "a.vrs", 50, [np.zeros((1408, 1408, 3), np.uint8)], sound=sound)
    theirs = provider(path)
    blocks = [theirs.get_audio_data_by_index(StreamId("231-1"), number) for number in (0, 1)]
    time, samples = Vrs(path).sound()
    close(samples.ravel() * 2**31, np.concatenate([block.data for block, _ in blocks]))
    close(time, np.concatenate([about.capture_timestamps_ns for _, about in blocks]) / 1e9)
