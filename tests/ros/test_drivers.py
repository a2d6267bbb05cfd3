"""Messages as real drivers fill them, and the ways in which those drivers lose a body."""

import math
from types import SimpleNamespace as Fields

import numpy as np
import pytest
from numpy.testing import assert_allclose
from ros_messages import ROBOT, START, TOPICS, array, header, point, pose, settings, stamped, tf, turn

from alongside.ros import connection
from alongside.ros.connection import GONE, PublisherMonitor, Received
from alongside.ros.inputs import Inputs
from alongside.ros.messages import StopError

OPTICAL = tf(0, "map", "optical", rotation=Fields(x=-0.5, y=0.5, z=-0.5, w=0.5), topic="/tf_static")


def inputs(folder, text=TOPICS):
    return Inputs(settings(folder, ROBOT + text)[0])


def seen(made, *batch, now=START):
    made.receive(batch, now)
    return sorted(made.people(now).positions.values())


def at(x, y, z):
    return Fields(position=point(x, y, z), orientation=turn())


def boxes(centre, size, result):
    results = [Fields(hypothesis=Fields(class_id="15"), pose=Fields(pose=at(*result)))]
    one = Fields(id="15", bbox=Fields(center=at(*centre), size=point(*size)), results=results)
    return array("vision_msgs/Detection3DArray", "detections", [one], frame="optical")


def yolo(frame, *centre):
    in_image = Fields(center=Fields(position=Fields(x=150.0, y=200.0), theta=0.0))
    one = Fields(id="", class_name="person", bbox=in_image, bbox3d=Fields(center=at(*centre), frame_id=frame))
    return array("yolo_msgs/DetectionArray", "detections", [one], frame="optical")


def oak(kind, **fields):
    one = Fields(tracking_id="", bbox=Fields(center=at(150, 200, 0)), **fields)
    return array(f"depthai_ros_msgs/{kind}", "detections", [one], frame="optical")


AHEAD = (-0.5, 0.1, 2)  # 2 m ahead and 0.5 m to the left, in an optical frame


@pytest.mark.parametrize(
    "message",
    [
        boxes((150, 200, 0), (80, 250, 0.01), AHEAD),
        boxes((0.4, 0.5, 0), (0.2, 0.6, 0.01), AHEAD),
        boxes((150, -200, 0), (0.5, 1.7, 0.25), AHEAD),
        boxes(AHEAD, (0.5, 1.7, 0.5), (-0.5, 0.9, 2)),
        yolo("map", 2, 0.5, 1),
        oak("SpatialDetectionArray", position=point(*AHEAD), results=[]),
        oak("TrackDetection2DArray", tracking_status=1, results=[Fields(pose=Fields(pose=at(*AHEAD)))]),
    ],
)
def test_a_cameras_metres_are_read_and_not_its_pixels(tmp_path, message):
    assert_allclose(seen(inputs(tmp_path), OPTICAL, message), [(2, 0.5)], atol=1e-9)


def drawn(*markers):
    shown = [
        Fields(
            header=header(START), ns="", id=n, type=kind, action=0, pose=place, points=[point(*p) for p in ps]
        )
        for n, (kind, place, ps) in enumerate(markers)
    ]
    return Received("people", "visualization_msgs/MarkerArray", Fields(markers=shown))


def wireframe(x, y):
    corners = [(x + a, y + b, z) for a in (-0.25, 0.25) for b in (-0.25, 0.25) for z in (0, 1.7)]
    edges = [(p, q) for p in corners for q in corners if p < q and sum(np.not_equal(p, q)) == 1]
    return [corner for edge in edges for corner in edge]


CIRCLE = [(1 + 0.4 * math.cos(a), 0.4 * math.sin(a), 0) for a in np.linspace(0, math.tau, 17)]
CYLINDER = (3, pose(2, 0), [])


@pytest.mark.parametrize(
    ("markers", "expected"),
    [
        ([(5, pose(), wireframe(2, 0))], [(2, 0)]),
        ([(5, pose(), wireframe(2, 0) + wireframe(2, 0.8))], [(2, 0), (2, 0.8)]),
        ([(4, pose(2, 0, math.pi / 2), CIRCLE)], [(2, 1)]),
        ([(11, pose(2, 0), [(-0.2, 0, 0), (0.2, 0, 0), (0, 0, 1.7)])], [(2, 0)]),
        ([CYLINDER, (5, pose(), wireframe(2, 0)), (5, pose(), wireframe(3, 1))], [(2, 0), (3, 1)]),
        ([(5, pose(), wireframe(2, 0)), (9, pose(2.3, 0.3), [])], [(2, 0)]),
        (
            [CYLINDER, (4, pose(), [(9, 9, 0), (2, 0.1, 0)]), (5, pose(2, 0), [(0, 0, 0), (1, 0, 0)])],
            [(2, 0)],
        ),
        ([(9, pose(2, 0), []), (4, pose(), [(9, 9, 0), (2, 0, 0)])], [(2, 0)]),
    ],
)
def test_lines_and_triangles_are_people_but_their_trails_are_not(tmp_path, markers, expected):
    assert_allclose(seen(inputs(tmp_path), drawn(*markers)), expected, atol=1e-9)


def test_an_ignored_shape_does_not_hide_people_who_are_arrows(tmp_path):
    made = inputs(tmp_path, TOPICS + '[bodies]\nignore = "/0"')
    assert seen(made, drawn(CYLINDER, (0, pose(3, 1), []))) == [(3, 1)]


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (boxes((150, 200, 0), (80, 250, 0.01), (0, 0, 0)), "is lost"),
        (boxes((5, 0, 9), (0.5, 1.7, 0.5), AHEAD), "disagree"),
        (yolo("", 0, 0, 0), "take detections_3d"),
        (
            array("my_msgs/People", "people", [Fields(id=1, position=point(150, 200))]),
            "no positions in a my_",
        ),
        (array("my_msgs/People", "people", []), "no positions in a my_"),
        (Received("people", "my_msgs/Person", stamped("", START).message), "no positions in a my_"),
        (drawn((4, pose(), [(0, 0, 0), (5, 0, 0)])), "/0 is wider than a person"),
        (drawn((13, pose(), [])), "unknown type 13"),
    ],
)
def test_a_position_that_could_only_be_guessed_is_refused(tmp_path, message, reason):
    with pytest.raises(StopError, match=reason):
        seen(inputs(tmp_path), OPTICAL, message)


def optitrack(time, places, invalid=()):
    """Its driver names no frame."""
    members = [
        Fields(
            id=int(name), valid=name not in invalid, pose_stamped=Fields(header=header(time, ""), pose=place)
        )
        for name, place in places.items()
    ]
    return array("mocap_optitrack_interfaces/RigidBodyArray", "rigid_bodies", members, time, "")


def mocap4r2(time, places):
    members = [Fields(rigid_body_name=name, pose=place) for name, place in places.items()]
    return array("mocap4r2_msgs/RigidBodies", "rigidbodies", members, time)


def named(time, places):
    members = [Fields(name=name, pose=place) for name, place in places.items()]
    return array("motion_capture_tracking_interfaces/NamedPoseArray", "poses", members, time)


def vrpn(time, places):
    return Received("people", "geometry_msgs/PoseStamped", Fields(header=header(time), pose=places["2"]))


def by_tf(time, places):
    message = tf(time, "map", "helmet")
    message.message.transforms[0].transform.translation = places["2"].position
    return message


def test_optitracks_array_places_robot_and_people_while_they_are_valid(tmp_path):
    made = inputs(tmp_path, '[topics]\npose = "people"\npeople = "people"\n[bodies]\nrobot = 1\nignore = [3]')
    places = {"1": pose(3, 4, 1), "2": pose(1, 2), "3": pose(9, 9)}
    assert seen(made, optitrack(START, places, ["3"])) == [(1, 2)]
    assert made.location(START).pose == pytest.approx((3, 4, 1))
    with pytest.raises(StopError, match="2 is lost"):
        seen(made, optitrack(START, places, ["1", "2"]))
    with pytest.raises(StopError, match="robot's body 1 is lost"):
        made.location(START)


def reasons(made, driver, places):
    """At 20 Hz."""
    found = []
    for step, now in enumerate(places):
        try:
            seen(made, driver(START + step / 20, now), now=START + step / 20)
            found.append("")
        except StopError as error:
            found.append(str(error))
    return found


@pytest.mark.parametrize("driver", [optitrack, mocap4r2, named, vrpn, by_tf])
@pytest.mark.parametrize(("speed", "noise"), [(1, 0), (1, 2e-4), (0, 2e-4)])
def test_a_frozen_person_is_lost_until_the_pose_changes(tmp_path, driver, speed, noise):
    jitter = np.random.default_rng(0).normal(0, noise, (21, 3))
    live = [{"2": at(*(speed * step / 20, 2, 1.7) + jitter[step])} for step in range(21)]
    made = inputs(tmp_path, '[frames]\npeople = "helmet"' if driver is by_tf else TOPICS)
    found = reasons(made, driver, live[:20] + live[19:20] * 20 + live[20:])
    assert not any(found[:29] + found[40:])
    assert all("is lost, as its pose has been frozen" in reason for reason in found[30:40])


@pytest.mark.parametrize("driver", [mocap4r2, vrpn])
def test_a_simulated_person_may_stand_and_come_to_rest(tmp_path, driver):
    xs = [0] * 20 + [1 - (1 - step / 20) ** 2 for step in range(21)] + [1] * 20
    assert not any(reasons(inputs(tmp_path), driver, [{"2": pose(x, 2)} for x in xs]))


def test_a_body_that_never_changes_beside_a_measured_one_is_lost(tmp_path):
    places = [{"1": at(0, 1, 1 + step % 2 * 1e-4), "2": at(1, 2, 1.7)} for step in range(12)]
    assert "2 is lost" in reasons(inputs(tmp_path), mocap4r2, places)[-1]


@pytest.mark.parametrize("driver", [optitrack, mocap4r2, named])
def test_a_body_that_is_dropped_from_the_list_is_lost_until_it_is_back(tmp_path, driver):
    found = reasons(inputs(tmp_path), driver, [{"2": pose(1, 2)}, *[{}] * 60, {"2": pose(2, 2)}])
    assert found == ["", *["people: 2 is lost, as it is no longer listed"] * 60, ""]


def test_ros4hris_list_holds_until_it_changes_and_people_follow_tf(tmp_path):
    topic = "/humans/persons/tracked"
    made = inputs(tmp_path, f'[topics]\npeople = "{topic}"')

    def listed(*ids):
        return array("hri_msgs/IdsList", "ids", ids, START - 600, "", topic)

    assert seen(made, listed("abc"), tf(START, "map", "person_abc", 1, 2)) == [(1, 2)]
    assert seen(made, tf(START + 9, "map", "person_abc", 3, 2), now=START + 9) == [(3, 2)]
    with pytest.raises(StopError, match="person_abc is stale"):
        made.people(START + 10)
    made.forget_time()
    assert seen(made, tf(5, "map", "person_abc", 4, 2), now=5) == [(4, 2)]
    assert seen(made, listed(), now=6) == seen(made, now=600) == []
    with pytest.raises(StopError, match="publisher has gone"):
        seen(made, Received(topic, GONE, None), now=601)


def test_a_publishers_end_is_told_once(monkeypatch):
    monkeypatch.setattr(connection, "POLL_PERIOD", 0)
    departures = PublisherMonitor()
    departures.counts["list"] = iter([0, 1, 0, 0]).__next__
    assert [departures.departures() for _ in range(4)] == [[], [], [Received("list", GONE, None)], []]
