"""How fast the planner, the predictors and the simulator are on this machine."""

from alongside.bench.timing import Timing, cases, time_case

__all__ = ["Timing", "cases", "time_case"]
