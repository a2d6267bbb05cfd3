"""Checking the people who join a crowd, and drawing the speeds and responses that are not given."""

from collections.abc import Hashable, Mapping, Sequence, Set
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from alongside.checks import check_choice, check_number
from alongside.errors import AlongsideError
from alongside.forces import ForceModel, response_mix
from alongside.forces.bodies import ALONE, Records, new_walkers, number_groups, positions_of
from alongside.forces.neighbours import PEOPLE_RANGE
from alongside.routes import Routes
from alongside.world.arrays import Floats, Ints, as_array
from alongside.world.categories import RESPONSES

Responses = str | Sequence[str | None] | Mapping[str, float] | None

USUAL_SPEED, SPEED_SPREAD = 1.34, 0.2  # m/s; drawn speeds are cut off at two deviations
FASTEST = 10.0  # m/s
FARTHEST = 1e8  # m from the origin
MOST_IN_A_CELL = 1000  # the work grows with the square of this, and 16 m² hold some 100 people


class PersonFactory:
    def __init__(
        self,
        model: ForceModel,
        seed: int,
        routes: Routes,
        responses: Responses,
        robot_type: str | None,
    ) -> None:
        self._model, self._routes = model, routes
        # Streams of their own, so that stating one thing does not change what is drawn for another.
        self._speeds, self._responses, self._noise = np.random.default_rng(seed).spawn(3)
        if robot_type is not None:
            self._require("robot", "robot_type")
            if not isinstance(robot_type, str) or isinstance(responses, str | Mapping):
                raise AlongsideError("robot_type is a name that picks the mix of responses. Give it or them.")
        self._mix = _shares(responses if isinstance(responses, str | Mapping) else response_mix(robot_type))
        self._groups, self._group_speeds = dict[Hashable, int](), dict[int, float]()

    def create(
        self,
        present: Records,
        positions: ArrayLike,
        goals: ArrayLike,
        speeds: ArrayLike | None,
        velocities: ArrayLike | None,
        groups: Sequence[Hashable] | None,
        responses: Responses,
    ) -> tuple[Records, Records]:
        """Return the new people's `WALKER` and `TRIP` records. `present` are those already in the crowd."""
        starts = as_points("positions", positions)
        count = len(starts)
        ends = as_points("goals", goals, count)
        moving = np.zeros((count, 2)) if velocities is None else as_points("velocities", velocities, count)
        _check_speeds("The size of each velocity", np.linalg.norm(moving, axis=1))
        _check_density(np.concatenate([positions_of(present), starts]))
        trips = self.plan_trips(starts, ends, len(present) + np.arange(count))
        if speeds is not None:
            speeds = as_array("speeds", speeds, (count,) if np.iterable(speeds) else ())
            _check_speeds("speeds", speeds)
        numbers = ALONE if groups is None else self._number_groups(groups, count)

        # The responses' checks are the last: nothing is drawn for people who are refused.
        chosen = self._choose_responses(responses, count)
        walkers = new_walkers(starts, moving, ends, draw_speeds(self._speeds, count))
        walkers["radius"], walkers["random"] = self._routes.radius, self._noise.integers(2**63, size=count)
        walkers["response"], walkers["group"] = chosen, numbers
        self._match_speeds(walkers)
        if speeds is not None:
            walkers["speed"] = speeds
        return walkers, trips

    def plan_trips(self, starts: Floats, goals: Floats, rows: Ints) -> Records:
        return self._routes.check(starts, goals, must_fit=False, who=lambda index: f"Person {rows[index]}: ")

    def _choose_responses(self, responses: Responses, count: int) -> Ints:
        if responses is not None:
            self._require("robot", "responses")
        mix = _shares(responses) if isinstance(responses, str | Mapping) else self._mix
        stated = {}
        if not isinstance(responses, str | Mapping | None):
            for row, response in enumerate(_one_each("responses", responses, count)):
                if response is not None:
                    check_choice("A response", response, RESPONSES)
                    stated[row] = RESPONSES.index(response)
        chosen: Ints = self._responses.choice(len(RESPONSES), count, p=mix)
        chosen[list(stated)] = list(stated.values())
        return chosen

    def _number_groups(self, groups: Sequence[Hashable], count: int) -> list[int]:
        numbers = number_groups(_one_each("groups", groups, count), self._groups)
        if any(number != ALONE for number in numbers):
            self._require("group", "groups")
        return numbers

    def _match_speeds(self, walkers: Records) -> None:
        """Give all members of a group the desired speed that was drawn for the first of them."""
        for walker in (walkers[row] for row in np.flatnonzero(walkers["group"] != ALONE)):
            walker["speed"] = self._group_speeds.setdefault(walker["group"], walker["speed"])

    def _require(self, force: str, setting: str) -> None:
        if not self._model.acts(force):
            raise AlongsideError(
                f"{setting} needs the {force} force, which this {self._model.name} model is without. "
                "Leave it out, or use srfm or neurosfm with that force on."
            )


def draw_speeds(random: np.random.Generator, count: int) -> Floats:
    return USUAL_SPEED + SPEED_SPREAD * np.clip(random.standard_normal(count), -2, 2)


def as_points(name: str, values: Any, count: int | None = None, columns: int = 2) -> Floats:
    is_empty = not count and isinstance(values, Sequence) and not len(values)
    shape = ("people" if count is None else count, columns)
    points = np.empty((0, columns)) if is_empty else as_array(name, values, shape)
    for row in np.flatnonzero(~(abs(points) <= FARTHEST).all(axis=1)):
        raise AlongsideError(f"{name}[{row}] must be finite and within ±{FARTHEST:g}, not {points[row]}.")
    return points


def _one_each(name: str, values: Any, count: int) -> Sequence[Any]:
    is_ordered = np.iterable(values) and not isinstance(values, str | Mapping | Set)
    if not is_ordered or len(values := list(values)) != count:
        raise AlongsideError(f"{name} needs one entry for each of the {count} people, not {values!r:.80}.")
    return list(values)


def _shares(mix: str | Mapping[str, float]) -> Floats:
    shares = {mix: 1.0} if isinstance(mix, str) else mix
    for response, share in shares.items():
        check_choice("A response", response, RESPONSES)
        check_number(f"The share of {response}", share, 0, 1)
    if abs((total := sum(shares.values())) - 1) > 0.011:
        raise AlongsideError(f"The shares of the responses must add up to 1, not {total:g}.")
    return np.array([shares.get(response, 0) / total for response in RESPONSES])


def _check_speeds(name: str, speeds: Floats) -> None:
    for speed in speeds[~((speeds >= 0) & (speeds <= FASTEST))]:
        check_number(f"{name}, in m/s,", float(speed), 0, FASTEST)


def _check_density(positions: Floats) -> None:
    if len(positions) > MOST_IN_A_CELL:
        column, row = (positions // PEOPLE_RANGE).astype(np.int64).T
        most = np.unique_counts((column << 32) + row).counts.max()
        if most > MOST_IN_A_CELL:
            raise AlongsideError(
                f"{most:,} people stand in a {PEOPLE_RANGE:g} m square, and {MOST_IN_A_CELL:,} is the limit. "
                "Check that positions are in metres."
            )
