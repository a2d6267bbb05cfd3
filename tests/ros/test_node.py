"""The whole loop and its log, over a link that stands in for ROS."""

import math
import os
import signal
import threading
import time

import polars as pl
import pytest
from ros_loopback import TICK, command
from ros_messages import (
    ROBOT,
    START,
    TOPICS,
    Rig,
    goal,
)

from alongside.errors import AlongsideError
from alongside.report import score_episodes, write_report
from alongside.ros import log_writer
from alongside.ros.decision import STILL
from alongside.ros.log import RunLog
from alongside.ros.start import describe
from alongside.ros.watchdog import Watchdog
from alongside.runs import read_run


def until(last, number=signal.SIGINT, goals=((1, (4, 0)),)):
    def script(tick):
        if tick == last:
            os.kill(os.getpid(), number)
        return [goal(*place) for at, place in goals if at == tick]

    return script


def test_it_passes_someone_arrives_and_leaves_a_run_that_the_report_opens(run, tmp_path):
    text = (
        "stamped = true\n" + ROBOT + TOPICS + "[workspace]\nboundary = [[-9, -3], [9, -3], [9, 3], [-9, 3]]"
    )
    connection = run(until(240, goals=[(1, (4, 0)), (220, (8, 0))]), tmp_path / "run", text)
    stored = read_run(tmp_path / "run")
    assert [episode.outcome for episode in stored.episodes] == ["success", "cancelled"]
    first, scene = score_episodes(stored).row(0, named=True), stored.scene(stored.episodes[0])
    assert (first["collisions"], first["success"], first["people"]) == (0, True, 1)
    assert 3.8 < first["path_length"] < 5
    assert (scene.start_ns / 1e9, scene.workspace.boundary.area) == (
        pytest.approx(START + TICK, abs=1e-3),
        108,
    )
    walker = scene.tracks.filter(kind="person")
    assert walker.select(((pl.col("x") + pl.col("time")) - 4.95).abs().max()).item() < 1e-5
    assert write_report(stored).stat().st_size > 10_000

    statuses = [status.message for status in connection.sent["alongside/status"]]
    assert [*dict.fromkeys(status for status in statuses if status != "blocked")] == ["moving", "arrived"]
    assert connection.sent["cmd_vel"][0].header.frame_id == "base_link"
    assert len(connection.commands) < 220, "it leaves the topic to others while it has no goal"
    drawn = {marker.ns: len(marker.points) for marker in connection.sent["alongside/markers"][0].markers}
    assert drawn == {"person": 1, "prediction": 4, "plan": 24, "goal": 1}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_the_robot(run, number):
    before = signal.signal(number, signal.SIG_DFL)
    connection = run(until(10, number))
    assert signal.signal(number, before) == signal.SIG_DFL
    assert connection.commands[8][0] > 0
    assert (connection.commands[9:], connection.closed) == ([(0, 0)] * 10, True)


def test_an_error_in_the_link_stops_the_robot(run):
    def script(tick):
        if tick == 10:
            raise AlongsideError("The message type cannot be loaded.")
        return [goal(4, 0)]

    with pytest.raises(AlongsideError):
        run(script)
    assert (run.connection.commands[8][0] > 0, run.connection.commands[-1]) == (True, (0, 0))


@pytest.mark.parametrize("speed", [0.2, 0.0])
def test_a_rivals_command_stops_the_robot_until_the_next_goal(run, speed):
    connection = run({1: [goal(9, 0)], 30: [command(speed)], 60: [goal(9, 0)], 65: []})
    assert connection.commands[28][0] > 0
    assert set(connection.commands[29:45]) == {(0, 0)}
    assert "stopped another node also commands cmd_vel (one of /velocity_smoother)" in " ".join(
        connection.said
    )
    assert len(connection.commands) < 70, "it leaves the topic to the rival"
    assert connection.said[-1].startswith("moving")


def test_teleoperation_before_a_goal_is_no_rival(run):
    connection = run({**{tick: [command(0.2)] for tick in range(1, 25)}, 22: [goal(9, 0)], 60: []})
    assert not any("another node" in status for status in connection.said)
    assert connection.pose[0] > 0.5


def test_commands_without_effect_are_named(run):
    connection = run({1: [goal(9, 0)], 40: []}, obeys=False)
    assert connection.said[-1].startswith("stopped commands have no effect")
    assert "Stretch" in connection.said[-1]


def test_a_topic_without_a_visible_publisher_points_to_the_discovery_server(run):
    connection = run({3: []}, hidden=["odom"])
    assert connection.said[-1].startswith("stopped odom: no message yet")
    assert "discovery server" in connection.said[-1]


def test_a_stated_type_is_subscribed_to_and_must_be_the_publishers(run):
    types = "scan = 'scan'\n[types]\nodom = 'geometry_msgs/msg/PoseStamped'"
    connection = run({3: []}, text=ROBOT + TOPICS + types)
    expected = [connection.subscribed[topic][1] for topic in ("odom", "scan", "people")]
    assert expected == ["geometry_msgs/PoseStamped", "sensor_msgs/LaserScan", None]
    assert "its type is nav_msgs/Odometry, but [types] says geometry_msgs/PoseStamped" in connection.said[-1]


def test_the_watchdog_takes_back_a_command_that_is_not_renewed():
    sent, stopped = [], threading.Event()
    watchdog = Watchdog(lambda twist: (sent.append(twist), twist == STILL and stopped.set()))
    watchdog.command((1.0, 0.0, 0.0))
    assert stopped.wait(10)
    watchdog.stop()
    watchdog.command((1.0, 0.0, 0.0))
    assert (sent[0], set(sent[1:])) == ((1, 0, 0), {STILL})


def wait_for(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    raise TimeoutError


def test_the_log_outlasts_a_failing_disk_and_cuts_long_trips(tmp_path, monkeypatch):
    rig, blocker = Rig(tmp_path).under_way(), tmp_path / "disk"
    monkeypatch.setattr("alongside.ros.log.LONGEST_EPISODE", 12.05)
    blocker.touch()
    log = RunLog(blocker / "run", describe(rig.config, rig.arguments, rig.controller), 0.25)

    def drive_on(steps):
        for step in steps:
            log.add(rig.cycle(START + step / 10, at=(0, math.sin(step / 10), 0)), None)

    drive_on(range(1, 60))
    wait_for(lambda: "the log cannot be written" in log.problem)
    blocker.unlink()
    drive_on(range(60, 110))
    wait_for(lambda: not log.problem)
    stored = read_run(blocker / "run")  # as a power cut would leave it
    assert len(stored.cycles(stored.episodes[0])) == 2 * log_writer.SAVE_EVERY - 1
    drive_on(range(110, 131))
    log.close()
    stored = read_run(blocker / "run")
    assert [len(stored.scene(episode).tracks) for episode in stored.episodes] == [121, 9]
    assert [episode.outcome for episode in stored.episodes] == ["timeout", "cancelled"]
