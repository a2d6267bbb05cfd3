"""One iteration of MPPI: sample and roll out, blend, check the blend, adopt."""

import random
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from alongside.plan import custom, sampling, update
from alongside.plan.batch import Batch, Staged
from alongside.plan.block import PAIR, Array, aligned
from alongside.plan.custom import CostTerm, Rollouts
from alongside.plan.foresight import Outlook
from alongside.plan.scan import Surfaces
from alongside.plan.settings import NAMES, Settings
from alongside.plan.staging import State, stage
from alongside.plan.ways.leg import Way
from alongside.world.arrays import Floats

if TYPE_CHECKING:
    from alongside.plan.cuda import CudaBatch


class Surroundings(NamedTuple):
    outlook: Outlook
    chances: Floats  # (people, kinds of response), or of nobody
    edges: Floats
    surfaces: Surfaces
    way: Way


class Choice(NamedTuple):
    path: Floats
    costs: dict[str, float]
    all_collide: bool
    distance: float  # m to the goal, by the way that it follows
    gain: float  # m of that which the path covers


class Mppi:
    def __init__(
        self,
        problem: Array,
        settings: Settings,
        terms: Mapping[str, CostTerm],
        seed: int,
        threads: int,
        device: str,
    ) -> None:
        self._problem, self._settings, self._terms, self._seed = problem, settings, terms, seed
        problem["now"]["slack"] = 0 if terms else update.WEIGHTLESS * settings.temperature
        robot = problem["robot"][0]
        speed, turn_rate = float(robot["max_speed"]), float(robot["max_turn_rate"])
        self.limits = (speed, speed if robot["holonomic"] else turn_rate)  # of the two controls
        samples, steps, rng = settings.samples, settings.horizon, np.random.default_rng(seed)
        recipes, noise = (
            sampling.mixed(samples, steps, self.limits, rng)
            if settings.noise is None
            else sampling.gaussian(samples, steps, settings.noise, rng)
        )
        self._draws = len(noise) - len(recipes) + 1  # places in the bank at which a step's noise can start
        self._samples: Batch | CudaBatch
        if device == "cuda":
            from alongside.plan import cuda

            self._samples = cuda.CudaBatch(recipes, noise, samples, bool(terms))
        else:
            self._samples = Batch(recipes, noise, samples, bool(terms), threads)
        self._finalists = Batch(
            sampling.as_given(steps), aligned((1, steps), PAIR), len(update.FINALISTS), True
        )
        self.plan = np.zeros((steps, 2), np.float32)
        self.reset()

    def reset(self) -> None:
        self.plan[:] = 0
        self._random = random.Random(self._seed)

    def shift(self, seconds: float) -> None:
        update.shift(self.plan, seconds / self._settings.dt)

    def improve(self, state: State, around: Surroundings) -> Choice:
        """Replace the plan by the best that sampling around it finds."""
        samples, finalists, coldness = self._samples, self._finalists, 1 / self._settings.temperature
        staged, drawn = self._stage(state, around), int(self._random.random() * self._draws)
        shares = samples.roll_out(staged, drawn, None if self._terms else coldness)
        if self._terms:
            self._custom_costs = self._evaluate(samples, state, around.outlook)
            shares = samples.sum_up(coldness, False)
        if all_collide := update.merge(shares, coldness, finalists.noise):
            update.merge(samples.sum_up(coldness, True), coldness, finalists.noise)

        finalists.roll_out(staged, 0)
        own = self._evaluate(finalists, state, around.outlook) if self._terms else {}
        path = np.empty((len(self.plan) + 1, 2))
        results = finalists.controls, finalists.positions, finalists.costs
        lane, distance, gain, built_in = update.adopt(
            self._problem, *results, all_collide, state, self.plan, path
        )
        costs = dict(zip(NAMES, built_in, strict=True))
        for name, values in own.items():
            costs[name] = float(values[lane])
        return Choice(path, costs, all_collide, distance, gain)

    def obstruction(self, choice: Choice) -> str | None:
        """The term that most opposes the most direct of the last samples, if any does."""
        costs = self._samples.read("costs")
        direct = int(costs["goal"].argmin())
        extra = {
            name: float((self._custom_costs if name in self._terms else costs)[name][direct]) - cost
            for name, cost in choice.costs.items()
            if name != "smoothness"
        }
        worst = max(extra, key=extra.__getitem__)
        return worst if extra[worst] > 1e-4 else None

    def _stage(self, state: State, around: Surroundings) -> Staged:
        (present, futures, weights, *_), chances, edges, surfaces, way = around
        if probes := len(surfaces.probes):
            self._problem["grid"] = surfaces.layout
        if on_field := len(way.field) > 0:
            self._problem["way"] = way.layout
        lists = stage(self._problem, state, present, futures, weights, chances, edges, probes, on_field)
        return self._problem, self.plan, *lists, surfaces.nearest, surfaces.probes, way.field

    def _evaluate(self, batch: "Batch | CudaBatch", state: State, outlook: Outlook) -> dict[str, Floats]:
        """The user's terms, which are also added to the batch's costs."""
        positions, controls = (
            batch.read(name)[..., None].view(np.float32).astype(np.float64)
            for name in ("positions", "controls")
        )
        people, forecast = outlook.likeliest(), outlook.forecast
        rollouts = Rollouts(
            outlook.times.copy(), positions + state[:2], controls, people, state[5:7], forecast
        )
        costs = {name: custom.evaluate(name, term, rollouts) for name, term in self._terms.items()}
        batch.add_custom(np.sum(list(costs.values()), axis=0))
        return costs
