"""The one trajectory type: a dataset, a simulation and a robot's log are all a `Scene`."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from typing_extensions import Self

from alongside.checks import check_count
from alongside.errors import AlongsideError
from alongside.world.arrays import Floats, Ints
from alongside.world.meta import Meta, Step
from alongside.world.scene_tables import checked
from alongside.world.workspace import Workspace

LONGEST_STEP, GAP_IN_STEPS = 2.0, 3  # s, and usual steps: a pause that is longer than both is a gap
SAMPLE = np.sort(np.random.default_rng(0).random(2001))  # the rows to sample, as fractions of all rows


class Packed(NamedTuple):
    """A scene's tracks as read-only arrays. Agent i of `agents` has the rows bounds[i] to bounds[i + 1]."""

    bounds: Ints  # (agents + 1,)
    time: Floats
    x: Floats
    y: Floats
    usual_step: float  # s, the median; 0 if nobody has two points
    longest_step: float  # s; anything longer is a gap, across which nothing is interpolated or differenced

    def sample_steps(self) -> Ints:
        """Rows that follow another of the same agent: all of them, or a fixed random sample of many."""
        count = len(self.time)
        rows = np.arange(count) if count <= len(SAMPLE) else (SAMPLE * count).astype(np.intp)
        return np.compress(self.bounds[self.bounds.searchsorted(rows)] != rows, rows)


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Scene:
    """Who was where, when. In metres, seconds and radians.

    `tracks` needs time, agent, x and y, and may have kind, yaw and columns of your own. It comes out sorted
    by agent and time. `agents` needs agent; it comes out with one row for each, and every usual column.
    """

    points: pl.DataFrame  # `tracks` without agent and kind, which take more room than the rest
    agents: pl.DataFrame
    start_ns: int  # the instant at which `time` is 0; Unix time where the source has a clock
    meta: Meta
    workspace: Workspace | None
    _counts: Ints  # of each agent's points

    def __init__(
        self,
        tracks: pl.DataFrame,
        agents: pl.DataFrame | None = None,
        *,
        start_ns: int = 0,
        meta: Meta | None = None,
        workspace: Workspace | None = None,
    ) -> None:
        check_count("start_ns", start_ns, -(2**63), 2**63 - 1)
        for name, value, wanted in (("meta", meta, Meta), ("workspace", workspace, Workspace)):
            if value is not None and not isinstance(value, wanted):
                raise AlongsideError(f"{name} must be a {wanted.__name__}, not a {type(value).__name__}.")
        points, agents, counts = checked(tracks, agents)
        self.__dict__.update(points=points, agents=agents, _counts=counts)
        self.__dict__.update(start_ns=int(start_ns), meta=meta or Meta(), workspace=workspace)

    def __repr__(self) -> str:
        return f"<Scene of {len(self.agents)} agents and {len(self.points)} points from {self.meta.source}>"

    @cached_property
    def tracks(self) -> pl.DataFrame:
        owners = self.agents["agent", "kind"][pl.Series(self.owners())]
        first = dict.fromkeys(("time", "agent", "kind", "x", "y"))
        return pl.DataFrame(first | self.points.to_dict() | owners.to_dict())

    def is_a(self, kind: str) -> NDArray[np.bool_]:
        """For each agent, whether it is of this kind."""
        return (self.agents["kind"] == kind).to_numpy()

    def owners(self) -> Ints:
        """For each point, its agent's row."""
        return np.arange(len(self.agents), dtype=np.uint32).repeat(self._counts)

    @cached_property
    def packed(self) -> Packed:
        time, x, y = (self.points[name].to_numpy() for name in ("time", "x", "y"))
        packed = Packed(np.append(0, self._counts.cumsum()), time, x, y, 0.0, 0.0)
        for array in (packed.bounds, time, x, y):
            array.flags.writeable = False  # one type, so that each kernel is compiled once
        rows = packed.sample_steps()
        usual = float(np.median(time[rows] - time[rows - 1])) if len(rows) else 0.0
        return packed._replace(usual_step=usual, longest_step=max(LONGEST_STEP, GAP_IN_STEPS * usual))

    def with_columns(
        self, step: Step, *, points: dict[str, Any] | None = None, agents: dict[str, Any] | None = None
    ) -> Self:
        """A copy with these columns, and `step` in its record. They are not checked or sorted."""
        changed = self.points.with_columns(**points or {})
        return self._after(step, points=changed, agents=self.agents.with_columns(**agents or {}))

    def with_points(self, step: Step, points: pl.DataFrame, agents: pl.DataFrame, counts: Ints) -> Self:
        """A copy with other `points`, which must be sorted. `counts` has their number for each agent."""
        return self._after(step, points=points, agents=agents, _counts=counts)

    def within(self, workspace: Workspace) -> Self:
        return self._after(Step(name="set workspace"), workspace=workspace)

    def _after(self, step: Step, **changes: Any) -> Self:
        scene = object.__new__(type(self))
        kept = {field.name: getattr(self, field.name) for field in fields(self)}
        scene.__dict__.update(kept, meta=self.meta.after(step), **changes)
        return scene
