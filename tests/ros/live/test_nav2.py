"""The whole node as the controller server, called as Nav2's manager and stock tree call it."""

import subprocess

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rclpy.action import ActionClient
from ros_trial import ALONGSIDE, EXAMPLE, SETTINGS, START_UP, case_of

pytest.importorskip("nav2_msgs", reason="There is no wheel of Nav2's messages")


def test_it_is_started_follows_replanned_paths_past_someone_in_its_scans_and_ends(ros, trial):
    from bond.msg import Status
    from nav2_msgs.action import FollowPath
    from nav2_msgs.msg import Costmap
    from nav2_msgs.srv import ClearEntireCostmap

    robot = trial.robot = EXAMPLE["SimulatedRobot"](ros, case_of("frontal-approach"))
    settings = SETTINGS.replace('people = "people"', 'command = "cmd_vel"') + "[nav2]"
    (trial.folder / "robot.toml").write_text(settings)
    command = [*ALONGSIDE, "ros", "robot.toml", "--json", "--out", "run"]
    trial.node = subprocess.Popen(command, cwd=trial.folder, stdout=subprocess.PIPE)
    beats, costmaps, feedback = [], [], []
    ros.listen("bond", Status, beats.append)
    ros.listen("local_costmap/costmap_raw", Costmap, costmaps.append)
    change = ros._node.create_client(ChangeState, "controller_server/change_state")
    clear = ros._node.create_client(ClearEntireCostmap, "local_costmap/clear_entirely_local_costmap")
    client = ActionClient(ros._node, FollowPath, "follow_path")

    def answer(future):
        assert robot.run(10, future.done)
        return future.result()

    def send():
        goal = FollowPath.Goal(controller_id="FollowPath")
        goal.path.header.frame_id = "map"
        for x, y in np.linspace(robot.world.pose[:2], robot.world.goal, 200).tolist():
            goal.path.poses.append(pose := PoseStamped())
            pose.pose.position.x, pose.pose.position.y = x, y
        return answer(client.send_goal_async(goal, feedback.append))

    robot.step = lambda: None
    assert robot.run(START_UP, lambda: trial.status == "waiting" and client.server_is_ready())
    assert not send().accepted
    for transition in (Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE):
        assert answer(change.call_async(ChangeState.Request(transition=Transition(id=transition)))).success
    answer(clear.call_async(ClearEntireCostmap.Request()))
    del robot.step
    results = [send().get_result_async()]
    while not robot.run(1, results[-1].done):
        assert len(results) < 40
        results.append(send().get_result_async())
        if trial.status == "arrived":
            break
    ends = [answer(one).status for one in results]
    assert (ends[0], GoalStatus.STATUS_SUCCEEDED in ends[-2:]) == (GoalStatus.STATUS_ABORTED, True)
    assert robot.world.outcome == "success"
    assert any(status.values[2].value == "1" for status in trial.statuses), "it has seen the person"
    assert (beats[0].id, beats[0].active, len(feedback) > 50) == ("controller_server", True, True)
    assert {0, 254} == {cost for costmap in costmaps for cost in costmap.data}
    assert trial.end() == "run"
    assert robot.run(2, lambda: not beats[-1].active)
