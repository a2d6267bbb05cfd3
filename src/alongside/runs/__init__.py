"""The stored log of a run: what happened, from which every score is computed."""

from alongside.runs.cycles import Cycle
from alongside.runs.store import ControllerInfo, Episode, Outcome, Run, RunInfo, read_run

__all__ = ["ControllerInfo", "Cycle", "Episode", "Outcome", "Run", "RunInfo", "read_run"]
