"""The node's side of the run log. Another process writes it, so that neither a slow or full disk nor the
work of writing holds up a command, and so that the log is finished even if the node is killed.
"""

import math
import pickle
import queue
import subprocess
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import numpy as np

from alongside.errors import AlongsideError
from alongside.predict.forecast import STEPS
from alongside.processes import python_command
from alongside.ros.decision import STILL, Decision
from alongside.ros.log_writer import LONGEST_EPISODE, LogEntry
from alongside.runs import Cycle, Outcome, RunInfo
from alongside.world.robot import Pose
from alongside.world.workspace import Workspace

LOG_PERIOD = 0.095  # s between logged cycles: 10 Hz, with room for jitter
QUEUE_SIZE = 600  # cycles; more are dropped
CLOSE_TIMEOUT = 30  # s that the writer gets at the end


def check_log_folder(path: Path) -> None:
    if path.exists() and not (path.is_dir() and not any(path.iterdir())):
        raise AlongsideError(f"{path} exists, and a robot's log is never replaced. Choose a new folder.")


class RunLog:
    """An episode lasts from a goal until the robot has none, whether it has arrived or not."""

    def __init__(self, path: Path, info: RunInfo, person_radius: float) -> None:
        self.problem = ""
        self._queue = queue.Queue[LogEntry | None](QUEUE_SIZE)
        self._episode, self._start, self._time = 0, math.inf, -math.inf
        self._pose: Pose | None = None  # the last that was known in this episode
        self._held: LogEntry | None = None  # the latest cycle, which is logged if it turns out to be the last
        self._writer = subprocess.Popen(
            python_command("from alongside.ros.log_writer import main; main()"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self._threads = [
            threading.Thread(
                target=self._feed, args=(self._writer.stdin, (path, info, person_radius)), daemon=True
            ),
            threading.Thread(target=self._listen, args=(self._writer.stdout,), daemon=True),
        ]
        for thread in self._threads:
            thread.start()

    def add(self, decision: Decision, workspace: Workspace | None) -> None:
        location, plan, goal = decision.location, decision.plan, decision.goal
        if goal is None or decision.time - self._start > LONGEST_EPISODE:
            self._end_episode("cancelled" if goal is None else "timeout")
        if goal is None or not (pose := location.pose if location else self._pose):
            return
        time = min(location.stamp, decision.time) if location else decision.time
        self._pose, self._start = pose, min(self._start, time)
        path, ids, predictions = np.empty((0, 2)), list[str](), np.empty((0, STEPS, 2))
        if plan:
            path, ids = plan.path, list(map(str, plan.ids))
            predictions = plan.forecast.most_likely().positions[0]
        command = plan.command if plan else STILL[:2]
        cycle = Cycle(
            time,
            pose,
            (goal[0], goal[1]),
            command,
            decision.status,
            decision.reason,
            decision.planning_s,
            path,
            ids,
            predictions,
            costs=plan.costs if plan else None,
        )
        heading = goal[2] if len(goal) > 2 else None
        self._held = LogEntry(self._episode, cycle, decision.people or {}, workspace, heading)
        if time - self._time >= LOG_PERIOD:
            self._time = time
            self._put(self._held)

    def close(self) -> None:
        self._end_episode("cancelled")
        with suppress(queue.Full):
            self._queue.put(None, timeout=CLOSE_TIMEOUT)
        with suppress(subprocess.TimeoutExpired):  # it then finishes by itself
            self._writer.wait(CLOSE_TIMEOUT)
            for thread in self._threads:
                thread.join()

    def _end_episode(self, ending: Outcome) -> None:
        if self._held:
            self._put(self._held._replace(ending=ending))
            self._episode += 1
        self._start, self._time, self._pose, self._held = math.inf, -math.inf, None, None

    def _put(self, entry: LogEntry) -> None:
        try:
            self._queue.put_nowait(entry)
        except queue.Full:
            self.problem = self.problem or "the log has gaps, as the disk does not keep up"

    def _feed(self, pipe: IO[bytes], opening: Any) -> None:
        with suppress(BrokenPipeError), pipe:
            pickle.dump(opening, pipe)
            sent = None
            while entry := self._queue.get():
                pickle.dump(entry._replace(workspace=None) if entry.workspace is sent else entry, pipe)
                pipe.flush()
                sent = entry.workspace

    def _listen(self, pipe: IO[bytes]) -> None:
        with pipe:
            for line in pipe:
                self.problem = line.decode(errors="replace").strip()
        if self._writer.wait():
            self.problem = "the log has ended, as the process that wrote it has failed"
            while self._queue.get():
                pass
