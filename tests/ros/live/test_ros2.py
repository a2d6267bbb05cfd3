"""What only ROS 2 has: actions, lifecycles and discovery servers."""

import os
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace as Fields

import pytest
from action_msgs.msg import GoalStatus
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rclpy.action import ActionClient
from rclpy.lifecycle import LifecycleNode
from ros_trial import ALONGSIDE, EXAMPLE, EXAMPLES, SETTINGS, START_UP, hall
from std_msgs.msg import Float32
from test_msgs.action import Fibonacci

from alongside.ros.connection import Publisher, import_message
from alongside.ros.nav2.lifecycle import Lifecycle
from alongside.ros.nav2.rclpy_services import RclpyServices


@pytest.fixture
def services(ros):
    made = RclpyServices()
    yield made
    made.close()


def until(ros, condition, seconds=10):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end
        ros.wait(0.01)


def result_of(ros, future):
    until(ros, future.done)
    return future.result()


def test_an_actions_goals_are_rejected_answered_cancelled_and_aborted(ros, services):
    state, feedback = Fields(is_open=False), []
    goals = services.serve_action("fibonacci", Fibonacci, lambda: state.is_open)
    client = ActionClient(ros._node, Fibonacci, "fibonacci")
    cancel_all = services.canceller("fibonacci")
    until(ros, client.server_is_ready)

    def send(order):
        return result_of(ros, client.send_goal_async(Fibonacci.Goal(order=order), feedback.append))

    assert not send(0).accepted
    state.is_open = True
    sent = [send(order) for order in range(4)]
    results = [one.get_result_async() for one in sent]
    until(ros, lambda: len(goals) == 4)
    assert [goal.request.order for goal in goals] == [0, 1, 2, 3]
    until(ros, lambda: goals[0].send_feedback(Fibonacci.Feedback(sequence=[1])) or feedback)
    sent[2].cancel_goal_async()
    until(ros, lambda: goals[2].is_cancel_requested)
    assert not goals[3].is_cancel_requested
    for goal, ending in zip(goals, ("succeed", "abort", "canceled"), strict=False):
        goal.finish(ending, Fibonacci.Result(sequence=[goal.request.order]))
    ended = [result_of(ros, one) for one in results[:3]]
    statuses = GoalStatus.STATUS_SUCCEEDED, GoalStatus.STATUS_ABORTED, GoalStatus.STATUS_CANCELED
    assert [(one.status, *one.result.sequence) for one in ended] == [*zip(statuses, range(3), strict=True)]
    cancel_all()
    until(ros, lambda: goals[3].is_cancel_requested)
    goals[3].finish("canceled", Fibonacci.Result())
    client.destroy()


def test_the_manager_reaches_our_lifecycle_and_not_that_of_nav2s_own_server(ros, services):
    """The rules are those of the launch file, on a lifecycle node that has the server's name."""
    rules = [f"controller_server:~/{name}:=~/unused/{name}" for name in ("change_state", "get_state")]
    stock = LifecycleNode("controller_server", cli_args=["--ros-args", "-r", rules[0], "-r", rules[1]])
    ros._executor.add_node(stock)
    connection = Fields(
        advertise=lambda topic, name: Publisher(print, int),
        message_class=lambda name: Fields if name == "bond/Status" else import_message(name),
    )
    lifecycle = Lifecycle(connection, services, autostart=False)
    change = ros._node.create_client(ChangeState, "controller_server/change_state")
    tell = ros._node.create_client(GetState, "controller_server/get_state")
    theirs = ros._node.create_client(GetState, "controller_server/unused/get_state")
    until(ros, lambda: all(one.service_is_ready() for one in (change, tell, theirs)))
    for name, label in [("CONFIGURE", "inactive"), ("ACTIVATE", "active"), ("ACTIVE_SHUTDOWN", "finalized")]:
        request = ChangeState.Request(transition=Transition(id=getattr(Transition, f"TRANSITION_{name}")))
        assert result_of(ros, change.call_async(request)).success
        state = result_of(ros, tell.call_async(GetState.Request())).current_state
        assert (state.id, lifecycle.state) == (getattr(state, f"PRIMARY_STATE_{label.upper()}"), label)
    assert result_of(ros, theirs.call_async(GetState.Request())).current_state.label == "unconfigured"
    ros._executor.remove_node(stock)
    stock.destroy_node()


def test_a_later_publisher_that_does_not_latch_is_heard(trial):
    def latch(robot):
        robot.send("limit", Float32(data=0.5), "latched")

    trial.start(hall(), SETTINGS + 'speed_limit = "limit"', prepare=latch)
    later = trial.robot._ends["later"] = trial.ros.publisher("limit", Float32, "reliable")
    assert trial.robot.run(5, lambda: later.publish(Float32(data=0.0)) or "limit is 0" in trial.said)


def test_a_subscription_of_the_wrong_type_gives_way_to_the_publishers(trial):
    robot = EXAMPLE["SimulatedRobot"](trial.ros, hall())
    (trial.folder / "robot.toml").write_text(SETTINGS + '[types]\nodom = "geometry_msgs/PoseStamped"')
    with subprocess.Popen(
        [*ALONGSIDE, "ros", "--check", "robot.toml"], cwd=trial.folder, stdout=subprocess.PIPE, text=True
    ) as check:
        assert robot.run(START_UP, lambda: check.poll() is not None)
        print(said := check.stdout.read())
    robot.close()
    assert "odom: its type is nav_msgs/Odometry, but [types] says" in said


@pytest.mark.parametrize(
    ("super_client", "types", "said"),
    [
        (None, "", "moving"),
        ("False", "", "discovery server"),
        ("False", "odom = 'nav_msgs/Odometry'\npeople = 'geometry_msgs/PoseArray'\n{transforms}", "moving"),
    ],
)
def test_under_a_discovery_server(tmp_path, super_client, types, said):
    transforms = "".join(f"'{name}' = 'geometry_msgs/TransformStamped'\n" for name in ("/tf", "/tf_static"))
    (tmp_path / "robot.toml").write_text(f"{SETTINGS}[types]\n{types.format(transforms=transforms)}")
    client = os.environ | {
        "ROS_DISCOVERY_SERVER": "127.0.0.1:11811",
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET",
    }
    own = client | ({"ROS_SUPER_CLIENT": super_client} if super_client else {})
    server = Path(
        sys.prefix, "bin/fast-discovery-server"
    )  # whose wheel does not tell it where its libraries are
    libraries = f"{sys.prefix}/lib:{next(Path(sys.prefix).glob('lib/*/site-packages/ros_fastdds.libs'))}"
    with (tmp_path / "said").open("w") as output:
        processes = [
            subprocess.Popen(
                [server, "42", "-l", "127.0.0.1", "-p", "11811"], env={"LD_LIBRARY_PATH": libraries}
            ),
            subprocess.Popen([sys.executable, EXAMPLES / "ros_robot.py"], env=client),
            subprocess.Popen(
                [*ALONGSIDE, "ros", "robot.toml", "--no-log"], cwd=tmp_path, env=own, stderr=output
            ),
        ]
    try:
        end = time.monotonic() + START_UP
        while said not in (text := (tmp_path / "said").read_text()):
            assert time.monotonic() < end, text
            assert [one.poll() for one in processes] == [None] * 3, text
            time.sleep(0.2)
        if said != "moving":
            time.sleep(5)
            assert "odom: no message yet" in (tmp_path / "said").read_text().splitlines()[-1]
    finally:
        for process in processes:
            process.kill()
            process.wait()
