import gc
import os
import signal
import sys

import pytest
from ros_loopback import Loopback
from ros_messages import ROBOT, TOPICS, Rig

from alongside.ros import node, watchdog
from alongside.ros.start import drive

# Those tests start ROS, and so run only where `make test-ros` has cut off the network.
collect_ignore = [] if os.environ.get("ALONGSIDE_ROS_CONFINED") else ["live"]


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs the whole node over a `Loopback`. A script may be a dict, from ticks to messages or to a function
    of the connection, and then the node ends at its last tick.
    """

    def go(script, out=None, text=ROBOT + TOPICS, **attributes):
        def by_tick(tick):
            if tick == max(script):
                os.kill(os.getpid(), signal.SIGINT)
            entry = script.get(tick, [])
            return (entry(connection) if callable(entry) else entry) or []

        rig = go.rig = Rig(tmp_path, text)
        connection = go.connection = Loopback(rig.config, script if callable(script) else by_tick)
        vars(connection).update(attributes)
        monkeypatch.setattr(node, "monotonic", connection.now)
        drive(connection, rig.config, rig.arguments, rig.controller, out)
        return connection

    monkeypatch.setattr(watchdog, "WATCH_PERIOD", 0.002)
    monkeypatch.setattr(watchdog, "COMMAND_TIMEOUT", 60)  # of wall clock, which a busy computer might exceed
    interval = sys.getswitchinterval()
    yield go
    gc.unfreeze()
    sys.setswitchinterval(interval)
