"""`Forecast`: the output of every predictor."""

import copy
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from typing_extensions import Self

from alongside.errors import AlongsideError
from alongside.jit import inline
from alongside.predict.walls import stop_at_walls
from alongside.world.arrays import Floats, as_array
from alongside.world.workspace import Workspace

STEP = 0.4  # s between predicted points
STEPS = 12


class Forecast:
    """Possible futures: `positions` is (modes, people, 12, 2), at 0.4, 0.8, ... 4.8 s from now.

    `weights` (modes, people) sum to 1 over modes, and are equal by default. `joint` says that a mode is one
    whole scene, rather than one future per person. `origin` (people, 2) is where people are now; by default
    the first predicted step is continued backwards.
    """

    # The planner adds its track filter's uncertainty: see `with_uncertainty`.
    uncertainty: Floats | None = None
    _own_covariances: Floats | None = None  # the predictor's, before that

    def __init__(
        self,
        positions: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        joint: bool = False,
        origin: ArrayLike | None = None,
        covariances: ArrayLike | None = None,
        robot_path: ArrayLike | None = None,
    ) -> None:
        self.positions = as_array("Forecast.positions", positions, ("modes", "people", STEPS, 2))
        modes, people, _, _ = self.positions.shape
        if modes == 0:
            raise AlongsideError("Forecast.positions needs at least one mode.")
        if weights is None:
            self.weights: Floats = np.full((modes, people), 1 / modes)
        else:
            self.weights = as_array("Forecast.weights", weights, (modes, people))
            if not ((self.weights >= 0).all() and (abs(self.weights.sum(axis=0) - 1) < 1e-3).all()):
                raise AlongsideError("Forecast.weights must be 0 or more, and sum to 1 over the modes.")
        self.joint = joint
        self.origin = None if origin is None else as_array("Forecast.origin", origin, (people, 2))
        self.covariances = self.robot_path = None
        if covariances is not None:
            self.covariances = as_array("Forecast.covariances", covariances, (modes, people, STEPS, 2, 2))
        if robot_path is not None:
            self.robot_path = as_array("Forecast.robot_path", robot_path, (STEPS, 2))
        self._held_within: Workspace | None = None

    @classmethod
    def unchecked(
        cls, positions: Floats, weights: Floats, origin: Floats, covariances: Floats | None
    ) -> Self:
        """Build one from float64 arrays, without validating or copying them."""
        forecast = cls.__new__(cls)
        forecast.positions, forecast.weights, forecast.covariances = positions, weights, covariances
        forecast.joint, forecast.origin = len(positions) == 1, origin
        forecast.robot_path = forecast._held_within = None
        return forecast

    @classmethod
    def certain(cls, positions: Floats, origin: Floats, workspace: Workspace | None) -> Self:
        """Build one with a single mode that stops at the walls, without validation or a copy."""
        if workspace is not None:
            stop_at_walls(positions, origin[None], workspace.edges)
        weights = np.empty(positions.shape[:2])
        weights.fill(1)
        forecast = cls.unchecked(positions, weights, origin, None)
        forecast._held_within = workspace
        return forecast

    def __copy__(self) -> Self:
        """`copy.copy`'s own way takes several times as long, at every control step."""
        copied = object.__new__(type(self))
        copied.__dict__.update(self.__dict__)
        return copied

    def at(self, times: ArrayLike) -> Floats:
        """Positions (modes, people, times, 2) at seconds from now. Past 4.8 s the last step continues."""
        steps = np.asarray(times, dtype=np.float64) / STEP
        if not (np.isfinite(steps) & (steps >= 0)).all():
            raise AlongsideError(f"Forecast.at needs finite times of 0 s or more, not {times!r}.")
        points = np.concatenate([self._starts()[:, :, None], self.positions], axis=2)
        before = np.minimum(steps.astype(np.intp), STEPS - 1)
        fraction = (steps - before)[..., None]
        return np.asarray(points[:, :, before] + fraction * (points[:, :, before + 1] - points[:, :, before]))

    def most_likely(self) -> "Forecast":
        """The forecast of one mode: each person's likeliest future, or the likeliest scene if joint."""
        modes, people = self.weights.shape
        if modes == 1:
            return self
        best = self.weights.sum(axis=1).argmax() if self.joint else self.weights.argmax(axis=0)
        chosen = (None, best, np.arange(people))
        likeliest = Forecast(
            self.positions[chosen],
            joint=self.joint,
            origin=self.origin,
            covariances=None if self.covariances is None else self.covariances[chosen],
            robot_path=self.robot_path,
        )
        likeliest.uncertainty = self.uncertainty
        return likeliest

    def with_uncertainty(self, uncertainty: Floats) -> Self:
        """A copy whose covariances also include the uncertainty of each person's track.

        `uncertainty` is (people, 3): the standard deviations on each axis of the present position and of the
        velocity, and the probability that the person is there at all.
        """
        widened = copy.copy(self)
        widened._own_covariances, widened.uncertainty = widened.covariances, uncertainty
        del widened.covariances
        return widened

    @cached_property
    def covariances(self) -> Floats | None:
        """After `with_uncertainty` they are computed on demand, since a control step seldom needs them."""
        assert self.uncertainty is not None
        spread = self.uncertainty[:, :1] + self.uncertainty[:, 1:2] * (STEP * np.arange(1, STEPS + 1))
        own = (
            np.zeros((len(self.positions), 1, 1, 1, 1))
            if self._own_covariances is None
            else self._own_covariances
        )
        return np.asarray(own + np.square(spread)[..., None, None] * np.eye(2))

    def starting_at(self, origin: Floats) -> Self:
        """This forecast, with `origin` as people's present positions if it names none."""
        if self.origin is not None:
            return self
        started = copy.copy(self)
        started.origin = as_array("origin", origin, (self.positions.shape[1], 2))
        return started

    def held_within(self, workspace: Workspace | None) -> Self:
        """Make each path that leaves the workspace hold its last valid point (Bi³, section III-D).

        Someone who is outside it now may walk in.
        """
        if workspace is None or workspace is self._held_within:
            return self
        held = copy.copy(self)
        held._held_within, held.positions = workspace, self.positions.copy()
        stop_at_walls(held.positions, np.ascontiguousarray(self._starts()), workspace.edges)
        return held

    def _starts(self) -> Floats:
        """(modes, people, 2): where each path begins."""
        if self.origin is None:
            return 2 * self.positions[:, :, 0] - self.positions[:, :, 1]
        return self.origin[None].repeat(len(self.positions), axis=0)


@inline
def coordinate_at(path: Floats, origin: Floats, axis: int, time: float) -> float:
    """`Forecast.at` for kernels: x or y of one predicted path (12, 2), `time` seconds from now."""
    steps = time / STEP
    before = min(int(steps), STEPS - 1)
    start = path[np.uintp(before - 1), axis] if before else origin[axis]  # unsigned: no check for wrapping
    return float(start + (steps - before) * (path[np.uintp(before), axis] - start))
