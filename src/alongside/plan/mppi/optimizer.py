"""One iteration of MPPI: sample and roll out, blend, check the blend, adopt."""

import random
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from alongside.plan.costs import NAMES, custom
from alongside.plan.costs.custom import CostTerm, Rollouts
from alongside.plan.global_path.guidance import STRAIGHT, Guidance
from alongside.plan.mppi import sampling, update
from alongside.plan.mppi.block import Array
from alongside.plan.mppi.cpu import CpuBatch
from alongside.plan.mppi.layout import KernelInputs, State
from alongside.plan.mppi.prepare import new_lists, new_problem, prepare
from alongside.plan.obstacles.live_points import DistanceGrid
from alongside.plan.people.forecasting import Modes
from alongside.plan.people.reactions import NO_REACTIONS, reactions_of
from alongside.plan.settings import Settings
from alongside.predict import Forecast
from alongside.world.arrays import Floats
from alongside.world.robot import Robot

if TYPE_CHECKING:
    from alongside.plan.mppi.cuda import CudaBatch


class Situation(NamedTuple):
    """All that the rollouts of one control step depend on."""

    state: State
    forecast: Forecast
    modes: Modes
    responses: Floats | None  # (people, kinds of response), for reactive rollouts
    edges: Floats
    points: Floats | None
    grid: DistanceGrid
    guidance: Guidance = STRAIGHT
    pairs: Floats | None = None  # (6, pairs), as in `costs.groups`
    formation: tuple[Floats | float, ...] | None = None  # as in `costs.formation`


class Solution(NamedTuple):
    path: Floats
    costs: dict[str, float]
    all_collide: bool


class Optimizer:
    def __init__(
        self,
        robot: Robot,
        person_radius: float,
        settings: Settings,
        terms: Mapping[str, CostTerm],
        seed: int,
        threads: int,
        device: str,
    ) -> None:
        self._settings, self._terms, self._seed = settings, terms, seed
        self.problem = new_problem(robot, person_radius, settings)
        self._slack = self.problem["now"]["slack"] = 0 if terms else update.WEIGHTLESS * settings.temperature
        samples, steps, rng = settings.samples, settings.horizon, np.random.default_rng(seed)
        self._times = robot.delay + settings.dt * np.arange(steps + 1.0)  # s from now: the start, each step
        recipes, noise = (
            sampling.mixed(samples, steps, settings.dt, rng)
            if settings.noise is None
            else sampling.gaussian(samples, steps, settings.noise, rng)
        )
        self._draws = len(noise) - len(recipes) + 1  # places in the bank at which a step's noise can start
        self.samples: CpuBatch | CudaBatch
        if device == "cuda":
            from alongside.plan.mppi import cuda

            self.samples = cuda.CudaBatch(recipes, noise, samples, bool(terms))
        else:
            self.samples = CpuBatch(recipes, noise, samples, bool(terms), threads)
        self._finalists = _batch_of(np.zeros((len(update.FINALISTS), steps, 2)))
        self.plan = np.zeros((steps, 2), np.float32)
        self._layouts: tuple[object, object] = (None, None)  # that are in `problem`
        self._has_company = False  # whether that has pairs or a formation
        self._sizes: tuple[int, ...] = ()  # for which there are lists
        self._custom_costs: dict[str, Floats] = {}  # of the last samples
        self.reset()

    def reset(self) -> None:
        self.plan[:] = 0
        self._random = random.Random(self._seed)

    def shift(self, seconds: float) -> None:
        update.shift(self.plan, seconds / self._settings.dt)

    def improve(self, situation: Situation) -> Solution:
        """Replace the plan by the best that sampling around it finds."""
        samples, finalists, temperature = self.samples, self._finalists, float(self._settings.temperature)
        inputs, drawn = self._inputs(situation), int(self._random.random() * self._draws)
        sums = samples.roll_out(inputs, drawn, None if self._terms else temperature)
        if self._terms:
            self._custom_costs = self._add_custom(samples, situation)
            sums = samples.sum_up(temperature, False)
        _, noise, controls, positions, results = finalists.arrays
        if all_collide := update.merge(sums, temperature, self.problem, noise):
            update.merge(samples.sum_up(temperature, True), temperature, self.problem, noise)

        finalists.roll_out(inputs, 0)
        own = self._add_custom(finalists, situation) if self._terms else {}
        path, built_in, (x, y) = np.empty((len(self.plan) + 1, 2)), np.empty(len(NAMES)), situation.state[:2]
        lane, self._progress = update.adopt(
            self.problem, controls, positions, results, all_collide, x, y, self.plan, path, built_in
        )
        costs = dict(zip(NAMES, built_in.tolist(), strict=True))
        for name, values in own.items():
            costs[name] = float(values[lane])
        return Solution(path, costs, all_collide)

    def evaluate(self, situation: Situation, controls: Floats) -> dict[str, Floats]:
        """Each term's cost of each of `controls`, (samples, steps, 2)."""
        inputs, now = self._inputs(situation), self.problem["now"][0]
        batch = _batch_of(controls / (now["noise_a"], now["noise_b"]))
        now["slack"] = 0
        batch.roll_out(inputs, 0)
        now["slack"] = self._slack
        built_in = dict(zip(NAMES, batch.read("results")["costs"].T.astype(np.float64), strict=True))
        return built_in | (self._add_custom(batch, situation) if self._terms else {})

    def progress(self) -> tuple[float, float, float, float]:
        """The ranges of the two controls, and the metres to the goal before and after the last solution."""
        return self._progress

    def obstruction(self, solution: Solution) -> str | None:
        """The term that most opposes the most direct of the last samples, if any does."""
        table = self.samples.costs
        direct = int(table[:, NAMES.index("goal")].ravel()[: self.samples.samples].argmin())
        block, lane = divmod(direct, table.shape[2])
        costs = dict(zip(NAMES, table[block, :, lane].tolist(), strict=True))
        costs |= {name: float(values[direct]) for name, values in self._custom_costs.items()}
        extra = {name: costs[name] - cost for name, cost in solution.costs.items() if name != "smoothness"}
        worst = max(extra, key=extra.__getitem__)
        return worst if extra[worst] > 1e-4 else None

    def _inputs(self, situation: Situation) -> KernelInputs:
        state, _, modes, responses, edges, _, grid, guidance, pairs, formation = situation
        if pairs is not None or formation or self._has_company:
            self._set_company(pairs, formation)
        if self._layouts != (grid.layout, guidance.layout):
            self.problem["grid"], self.problem["guidance"] = self._layouts = grid.layout, guidance.layout
        reactions = NO_REACTIONS
        if responses is not None and len(responses):
            stride = self._settings.dt * self.problem["robot"]["max_speed"].item()
            reactions = reactions_of(modes, responses, (state.x, state.y), self._times, stride)
        if self._sizes != (sizes := (*modes.weights.shape, len(edges))):
            self._sizes, self._lists = sizes, new_lists(len(self.plan), *sizes)[:]
        (reacting_paths, reacting, yielding), (people, ends, near, _, _) = reactions, self._lists
        steps, count = prepare(
            self.problem, state[:], self._lists, *modes, reacting, yielding, edges, len(grid.probes)
        )
        return KernelInputs(
            self.problem,
            self.plan,
            people[:steps],
            ends,
            reacting_paths,
            near[:count],
            grid.nearest,
            grid.probes,
            guidance.cost_to_go,
            guidance.segments,
        )

    def _set_company(self, pairs: Floats | None, formation: tuple[Floats | float, ...] | None) -> None:
        now, self._has_company = self.problem["now"], pairs is not None or bool(formation)
        now["pairs"], now["accompanies"] = 0 if pairs is None else pairs.shape[1], bool(formation)
        if pairs is not None:
            self.problem["pairs"].view(np.float32).reshape(len(pairs), -1)[:, : pairs.shape[1]] = pairs
        if formation:
            self.problem["companion"] = formation

    def _add_custom(self, batch: "CpuBatch | CudaBatch", situation: Situation) -> dict[str, Floats]:
        """The user's terms, which are also added to the batch's costs."""
        positions, controls = (_as_pairs(batch.read(name)) for name in ("positions", "controls"))
        state, forecast, times = situation.state, situation.forecast, self._times[1:].copy()
        people, goal = forecast.most_likely().at(times)[0], (state.goal_x, state.goal_y)
        rollouts = Rollouts(times, positions + (state.x, state.y), controls, people, goal, forecast)  # noqa: RUF005
        costs = {name: custom.evaluate(name, term, rollouts) for name, term in self._terms.items()}
        batch.add_custom(np.sum(list(costs.values()), axis=0))
        return costs


def _batch_of(controls: Floats) -> CpuBatch:
    return CpuBatch(*sampling.as_given(controls), len(controls), True)


def _as_pairs(records: Array) -> Floats:
    return np.asarray(records[..., None].view(np.float32), np.float64)
