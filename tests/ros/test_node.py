"""The whole loop and its log, over a link that stands in for ROS."""

import gc
import math
import os
import signal
import sys
import threading
import time

import polars as pl
import pytest
from ros_messages import (
    ROBOT,
    START,
    TOPICS,
    Rig,
    goal,
    odometry,
    people,
)

from alongside.errors import AlongsideError
from alongside.report import score_episodes, write_report
from alongside.ros import episodes, node
from alongside.ros.launch import describe, drive
from alongside.ros.link import Publisher
from alongside.ros.log import RunLog
from alongside.ros.pilot import STILL
from alongside.ros.wheel import Wheel
from alongside.runs import read_run

TICK = 0.05


class Message:
    OK, WARN, ERROR, ADD, DELETE = 0, 1, 2, 0, 2

    def __init__(self, **fields):
        vars(self).update(fields)

    def __getattr__(self, name):
        return vars(self).setdefault(name, Message())


class Loopback:
    """A robot and someone who walks towards it, in simulated time. `script` adds to each tick's messages."""

    def __init__(self, robot, script):
        self.robot, self.script, self.tick, self.pose = robot, script, 0, (0.0, 0.0, 0.0)
        self.sent, self.subscribed, self.closed = {}, {}, False

    def now(self):
        return START + TICK * self.tick

    stamp = now

    def message_class(self, name):
        return Message

    def subscribe(self, topic, delivery, expected):
        self.subscribed[topic] = delivery

    def advertise(self, topic, name, *, latched=False):
        return Publisher(self.sent.setdefault(topic, []).append, lambda: 1)

    @property
    def commands(self):
        twists = [vars(one).get("twist", one) for one in self.sent["cmd_vel"]]
        return [(one.linear.x, one.angular.z) for one in twists]

    def receive(self, timeout):
        speed, turn_rate = [(0, 0), *self.commands][-1]
        self.pose = self.robot.move(self.pose, (speed, turn_rate), TICK)
        self.tick += 1
        walker = people(self.now(), robot=(5 - TICK * self.tick, 0.1))
        measured = odometry(self.now(), *self.pose, velocity=(speed, 0, turn_rate))
        return [measured, walker, *self.script(self.tick)]

    def on_shutdown(self, action):
        pass

    def close(self):
        self.closed = True


@pytest.fixture
def run(tmp_path, monkeypatch):
    def go(script, out=None, text=ROBOT + TOPICS):
        rig = Rig(tmp_path, text)
        link = go.link = Loopback(rig.config.robot, script)
        monkeypatch.setattr(node, "monotonic", link.now)
        drive(link, rig.config, rig.arguments, rig.pilot, out)
        return link

    interval = sys.getswitchinterval()
    yield go
    gc.unfreeze()
    sys.setswitchinterval(interval)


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
    link = run(until(240, goals=[(1, (4, 0)), (220, (8, 0))]), tmp_path / "run", text)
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

    statuses = [status.message for status in link.sent["alongside/status"]]
    assert [*dict.fromkeys(status for status in statuses if status != "blocked")] == ["moving", "arrived"]
    assert link.sent["cmd_vel"][0].header.frame_id == "base_link"
    assert len(link.commands) < 220, "it leaves the topic to others while it has no goal"
    drawn = {marker.ns: len(marker.points) for marker in link.sent["alongside/markers"][0].markers}
    assert drawn == {"person": 1, "prediction": 4, "plan": 24, "goal": 1}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_the_robot(run, number):
    before = signal.signal(number, signal.SIG_DFL)
    link = run(until(10, number))
    assert signal.signal(number, before) == signal.SIG_DFL
    assert link.commands[8][0] > 0
    assert (link.commands[9:], link.closed) == ([(0, 0)] * 10, True)


def test_an_error_in_the_link_stops_the_robot(run):
    def script(tick):
        if tick == 10:
            raise AlongsideError("The message type cannot be loaded.")
        return [goal(4, 0)]

    with pytest.raises(AlongsideError):
        run(script)
    assert (run.link.commands[8][0] > 0, run.link.commands[-1]) == (True, (0, 0))


def test_the_watchdog_takes_back_a_command_that_is_not_renewed():
    sent, stopped = [], threading.Event()
    wheel = Wheel(lambda twist: (sent.append(twist), twist == STILL and stopped.set()))
    wheel.command((1.0, 0.0, 0.0))
    assert stopped.wait(10)
    wheel.release()
    wheel.command((1.0, 0.0, 0.0))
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
    log = RunLog(blocker / "run", describe(rig.config, rig.arguments, rig.pilot), 0.25)

    def drive_on(steps):
        for step in steps:
            log.add(rig.cycle(START + step / 10, at=(0, math.sin(step / 10), 0)), None)

    drive_on(range(1, 60))
    wait_for(lambda: "the log cannot be written" in log.problem)
    blocker.unlink()
    drive_on(range(60, 110))
    wait_for(lambda: not log.problem)
    stored = read_run(blocker / "run")  # as a power cut would leave it
    assert len(stored.cycles(stored.episodes[0])) == 2 * episodes.SAVE_EVERY - 1
    drive_on(range(110, 131))
    log.close()
    stored = read_run(blocker / "run")
    assert [len(stored.scene(episode).tracks) for episode in stored.episodes] == [121, 9]
    assert [episode.outcome for episode in stored.episodes] == ["timeout", "cancelled"]
