import gc
import os
import signal
import sys

import pytest
from ros_link import Loopback
from ros_messages import ROBOT, TOPICS, Rig

from alongside.ros import node, watchdog
from alongside.ros.launch import drive

# Those tests start ROS, and so run only where `make test-ros` has cut off the network.
collect_ignore = [] if os.environ.get("ALONGSIDE_ROS_CONFINED") else ["live"]


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs the whole node over a `Loopback`. A script may be a dict, from ticks to messages or to a function
    of the link, and then the node ends at its last tick.
    """

    def go(script, out=None, text=ROBOT + TOPICS, **attributes):
        def by_tick(tick):
            if tick == max(script):
                os.kill(os.getpid(), signal.SIGINT)
            entry = script.get(tick, [])
            return (entry(link) if callable(entry) else entry) or []

        rig = go.rig = Rig(tmp_path, text)
        link = go.link = Loopback(rig.config, script if callable(script) else by_tick)
        vars(link).update(attributes)
        monkeypatch.setattr(node, "monotonic", link.now)
        drive(link, rig.config, rig.arguments, rig.pilot, out)
        return link

    monkeypatch.setattr(watchdog, "WATCH_EVERY", 0.002)
    monkeypatch.setattr(watchdog, "PATIENCE", 60)  # of wall clock, which a busy computer might exceed
    interval = sys.getswitchinterval()
    yield go
    gc.unfreeze()
    sys.setswitchinterval(interval)
