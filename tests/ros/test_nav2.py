"""The node as Nav2's controller server, with stand-ins that have the fields of each version's messages."""

import math
from itertools import pairwise
from types import SimpleNamespace as Fields

import numpy as np
import pytest
from ros_loopback import TICK, Message, command
from ros_messages import ROBOT, START, TOPICS, header, people, pose, scan, tf

from alongside.ros.connection import Received
from alongside.ros.nav2.feedback import PathTracking

NAV2 = ROBOT + "max_acceleration = 1\n" + TOPICS + "[nav2]\nautostart = true\ncostmap_frame = 'map'\n"
TRACKING = (
    "position_tracking_error heading_tracking_error current_path_index distance_to_goal speed "
    "remaining_path_length header robot_pose"
)


def with_only(fields, *nested):
    """Like a real message, it refuses other fields."""

    def start(self):
        for name in fields.split():
            setattr(self, name, Message() if name in nested else 0)

    return type("Slotted", (), {"__slots__": fields.split(), "__init__": start})


Tracking = with_only(TRACKING, "header", "robot_pose")
HUMBLE = Fields(Result=with_only("result"), Feedback=with_only("distance_to_goal speed"))
JAZZY = Fields(Result=with_only("result error_code error_msg"), Feedback=HUMBLE.Feedback)
LYRICAL = Fields(Result=JAZZY.Result, Feedback=lambda: Fields(tracking_feedback=Tracking()))


class Goal:
    def __init__(self, *corners, yaw=0.0, frame="map", controller="FollowPath"):
        poses = [Fields(header=header(0, ""), pose=pose(x, y, yaw)) for x, y in corners]
        self.request = Fields(path=Fields(header=header(0, frame), poses=poses), controller_id=controller)
        self.is_cancel_requested, self.feedback, self.ending = False, [], None

    def __call__(self, connection):
        assert connection.served["follow_path"]()
        self.connection = connection
        connection.goals.append(self)

    def cancel(self, connection):
        self.is_cancel_requested = True

    def send_feedback(self, feedback):
        self.feedback.append(feedback)

    def finish(self, ending, result):
        assert self.ending is None
        self.ending, self.result, self.tick = ending, result, self.connection.tick


def line(length, y=-2.0):
    return [(0.0, 0.0), *((x, y * min(x, 2) / 2) for x in np.arange(0.05, length + 0.01, 0.05).tolist())]


@pytest.fixture
def serve(run):
    def go(script, text=NAV2, version=JAZZY, **attributes):
        return run(script, text=text, classes={"nav2_msgs/action/FollowPath": version}, **attributes)

    return go


def change(transition):
    def ask(connection):
        asked = (
            Fields(id=0, label=transition) if isinstance(transition, str) else Fields(id=transition, label="")
        )
        connection.served["controller_server/change_state"](Fields(transition=asked), changed := Message())
        connection.served["controller_server/get_state"](None, told := Message())
        connection.changes.append(
            (changed.success, told.current_state.id, connection.served["follow_path"]())
        )

    return ask


@pytest.mark.parametrize("version", [HUMBLE, JAZZY, LYRICAL])
def test_it_follows_a_path_to_its_last_pose_and_gives_feedback(serve, version):
    goal = Goal(*line(2, y=-1.0))
    connection = serve({2: goal, 130: []}, version=version)
    assert (goal.ending, getattr(goal.result, "error_code", 0)) == ("succeed", 0)
    assert math.dist(connection.pose[:2], (2, -1)) < 0.2
    assert abs(connection.pose[2]) < 0.2, "a yaw of 0 counts too"
    told = [getattr(one, "tracking_feedback", one) for one in goal.feedback]
    assert told[0].distance_to_goal == pytest.approx(math.sqrt(5), abs=0.01)
    assert told[-1].distance_to_goal < 0.2
    assert 0.5 < max(one.speed for one in told) <= 1
    assert len(connection.sent["cmd_vel_nav"]) <= goal.tick + 13, (
        "it leaves the topic to Nav2's other servers"
    )
    assert "goal_pose" not in connection.subscribed


def test_a_new_path_replaces_the_old_without_a_stop_and_cancelling_stops(serve):
    first, second = Goal(*line(8)), Goal(*line(9))
    connection = serve({1: first, 25: second, 35: second.cancel, 45: []})
    assert (first.ending, first.result.error_code, first.tick) == ("abort", 0, 25)
    assert min(speed for speed, _ in connection.commands[20:34]) > 0.5
    assert (second.ending, second.tick, set(connection.commands[34:])) == ("canceled", 35, {(0, 0)})
    assert connection.cancelled == []


def test_a_round_trip_does_not_end_at_its_start(serve):
    goal = Goal((0, 0), (2, -1), (2, -3), (0, -2), (0, 0))
    assert serve({1: goal, 30: []}).pose[0] > 0.3
    assert goal.tick == 30


@pytest.mark.parametrize(
    ("bad", "code", "reason"),
    [
        (Goal(), 103, "the path is empty"),
        (Goal((0, 0), (math.nan, 0)), 103, "not finite"),
        (Goal((0, 0), (1e6, 0)), 103, "over 20,000 m"),
        (Goal((0, 0), (1, 0), frame="utm"), 102, "no transform relates the frame 'utm'"),
        (Goal((0, 0), (1, 0), controller="Precise"), 101, "'Precise' is not in nav2.controllers"),
    ],
)
def test_a_bad_goal_is_aborted_and_ends_the_one_before(serve, bad, code, reason):
    good = Goal(*line(8))
    connection = serve({1: good, 5: bad, 8: []})
    assert (good.ending, bad.ending, bad.result.error_code) == ("abort", "abort", code)
    assert reason in bad.result.error_msg
    assert reason in connection.said[-1]
    assert set(connection.commands[4:]) == {(0, 0)}


@pytest.mark.parametrize(("silent", "code", "stale_after"), [("odom", 102, 0.3), ("people", 107, 0.5)])
def test_a_silent_input_ends_the_goal_with_a_code_that_starts_no_recovery(serve, silent, code, stale_after):
    goal = Goal(*line(8))
    connection = serve(
        {1: goal, 5: lambda connection: connection.hidden.append(silent), 50: []}, NAV2 + "patience = 1"
    )
    assert (goal.ending, goal.result.error_code) == ("abort", code)
    assert goal.tick * TICK == pytest.approx(0.25 + stale_after + 1, abs=0.11)
    assert set(connection.sent["local_costmap/costmap_raw"][-1].data) == {254}, (
        "nor may Humble's recoveries move"
    )


def test_the_progress_timer_runs_on_through_new_paths(serve):
    goals = {tick: Goal(*line(8)) for tick in (1, 21, 41)}
    limit = Received("speed_limit", "nav2_msgs/SpeedLimit", Fields(speed_limit=5.0, percentage=True))
    connection = serve({**goals, 2: [limit], 60: []}, NAV2 + "progress_timeout = 2.5")
    assert max(speed for speed, _ in connection.commands) == pytest.approx(0.05)
    assert goals[41].tick == pytest.approx(52, abs=1)
    assert goals[41].result.error_code in (105, 106), "either starts the recoveries"


def test_after_commands_without_effect_the_next_path_is_tried(serve):
    first, second = Goal(*line(8)), Goal(*line(8))
    connection = serve({1: first, 50: second, 55: []}, NAV2 + "patience = 0.5", obeys=False)
    assert (first.result.error_code, "no effect" in first.result.error_msg) == (105, True)
    assert connection.said[-1].startswith("moving")


@pytest.mark.parametrize(
    "message", [Received("alongside/cancel", "std_msgs/Empty", None), command(0.123, topic="cmd_vel_nav")]
)
def test_a_stop_from_outside_nav2_also_cancels_the_navigation(serve, message):
    goal = Goal(*line(8))
    connection = serve({1: goal, 20: [message], 30: []})
    assert (goal.ending, goal.tick, set(connection.commands[19:])) == ("abort", 20, {(0, 0)})
    assert connection.cancelled.index("follow_waypoints") < connection.cancelled.index("navigate_to_pose")


def test_choosing_someone_to_accompany_cancels_a_navigation_that_is_in_its_recoveries(serve):
    connection = serve(
        {5: [Received("alongside/accompany", "std_msgs/String", Fields(data="robot"))], 15: []}
    )
    assert "navigate_to_pose" in connection.cancelled
    assert any(status.startswith("moving") for status in connection.said)


def test_the_managers_startup_pause_resume_and_shutdown(serve):
    goal = Goal(*line(8))
    steps = {2: 3, 3: 1, 4: 3, 20: 4, 25: "activate", 30: 4, 31: 2, 32: 5}
    script = {tick: change(transition) for tick, transition in steps.items()} | {6: goal, 35: []}
    connection = serve(script, NAV2.replace("autostart = true", ""), changes=[])
    assert connection.changes[0] == (False, 1, False)
    assert connection.changes[1:] == [(True, state, state == 3) for state in (2, 3, 2, 3, 2, 1, 4)]
    assert "the node is unconfigured" in connection.said[0]
    assert (goal.ending, goal.tick, set(connection.commands[19:])) == ("abort", 20, {(0, 0)})
    beats = "".join("+" if one.active else "-" for one in connection.sent["bond"])
    assert [len(run) >= 2 for run in beats.split("-")] == [True, True, False]
    assert {one.id for one in connection.sent["bond"]} == {"controller_server"}


def test_the_stock_trees_clearing_service_makes_the_planner_forget(serve, run, monkeypatch):
    def clear(connection):
        monkeypatch.setattr(
            run.rig.controller.builder.current.planner,
            "reset",
            lambda keep_site: resets.append(connection.tick),
        )
        connection.served["local_costmap/clear_entirely_local_costmap"](None, with_only("response")())

    resets = []
    serve({5: clear, 9: []})
    assert resets == [5]


def test_the_costmap_shows_scans_and_people_in_the_frame_of_the_recoveries(serve):
    def sense(connection):
        now = connection.now()
        return [
            tf(now, "map", "odom", 1, 0, math.pi / 2),
            scan(now, [1.02, math.inf]),
            people(now, a=(-1, 0)),
        ]

    text = ROBOT + "footprint = [0.6, 0.4]\n" + TOPICS + "scan = 'scan'\n[nav2]\nautostart = true"
    connection = serve(dict.fromkeys(range(1, 4), sense), text)
    grid = connection.sent["local_costmap/costmap_raw"][-1]
    about, origin = grid.metadata, grid.metadata.origin.position
    rows, columns = np.nonzero(np.reshape(grid.data, (about.size_y, about.size_x)))
    lethal = origin.x + 1j * origin.y + (columns + 0.5 + 1j * (rows + 0.5)) * about.resolution
    on_person = abs(abs(lethal - 2j) - 0.25) < 0.05  # the map's (x, y) is odom's (y, 1 − x)
    assert (grid.header.frame_id, on_person.sum() > 20) == ("odom", True)
    assert lethal[~on_person] == pytest.approx([-0.02j], abs=0.05)
    corners = connection.sent["local_costmap/published_footprint"][-1].polygon.points
    assert {(abs(one.x), abs(one.y)) for one in corners} == {(0.3, 0.2)}


def test_tracking_errors_have_nav2s_signs_and_a_crossing_is_no_short_cut():
    corners = np.array([(0, 0), (4, 0), (4, 3), (2, 3), (2, -3)], float)
    points = np.vstack([np.linspace(a, b, 20, endpoint=False) for a, b in pairwise(corners)])
    tracking, feedback = PathTracking(points, "map"), LYRICAL.Feedback()
    for x in (0.0, 1.0, 2.0):
        tracking.fill(feedback, (x, 0.3, -0.2), 0.4, START)
    told = feedback.tracking_feedback
    assert (told.position_tracking_error, told.heading_tracking_error) == pytest.approx((0.3, 0.2))
    assert (told.current_path_index, told.remaining_path_length) == (10, pytest.approx(2 + 3 + 2 + 5.7))
