"""The scenarios as a Gymnasium environment. Importing this module registers it as `Alongside-v0`."""

import math
from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from alongside.checks import check_choice, check_count
from alongside.errors import AlongsideError
from alongside.extras import needing
from alongside.files.atomic import PathLike
from alongside.simulate.policy import Observation, Observer, as_command, sizes_of
from alongside.simulate.scenario import MAX_EPISODES, Case, Scenario
from alongside.simulate.scenarios import load_scenario
from alongside.simulate.sensing import Reading, SensingLike
from alongside.simulate.simulation import Simulation
from alongside.simulate.snapshot import draw

with needing("sim", "The Gymnasium environment"):
    import gymnasium

TRAINING_SEEDS = 1_000_000  # the first, far from those that `alongside run` scores
GOAL, CONTACT, INTRUSION = 5.0, -10.0, -2.0  # per event, per event, and per second at no gap
PERSONAL_SPACE = 0.5  # m between surfaces

Info = dict[str, Any]


class NavigationEnv(gymnasium.Env[Observation, Any]):
    """`scenario` is a `Scenario`, or what `load_scenario` takes, with its options, or a list of those."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012 (Gymnasium's form)

    def __init__(
        self,
        scenario: Scenario | PathLike | Sequence[Scenario | PathLike] = "towers",
        *,
        variant: str | Sequence[str] | None = None,
        model: PathLike | None = None,
        people: int | None = None,
        sensing: SensingLike = None,
        ignore_robot: float | None = None,
        render_mode: str | None = None,
    ) -> None:
        check_choice("render_mode", render_mode, (None, "rgb_array"))
        given = scenario if isinstance(scenario, list | tuple) else [scenario]
        if not given:
            raise AlongsideError("The list of scenarios is empty. Name at least one.")
        options: Info = {"variant": variant or None, "model": model, "people": people}
        self.scenarios = [
            _loaded(one, **options, sensing=sensing, ignore_robot=ignore_robot) for one in given
        ]
        self.scenario, self.render_mode = self.scenarios[0], render_mode  # that of the present episode
        self.metadata = self.metadata | {"render_fps": 1 / self.scenario.cases[0].tick}
        (observed, chosen), *others = {sizes_of(cast(Case, one.cases[0])) for one in self.scenarios}
        if others:
            raise AlongsideError(
                "The scenarios need observations or actions of different sizes. Give a goal's yaw in all of "
                "them or in none, and with a yaw, do not mix holonomic robots with others. "
                "Give them all the same scanner."
            )
        self.observation_space = gymnasium.spaces.Box(-1, 1, (observed,), np.float32)
        self.action_space = gymnasium.spaces.Box(-1, 1, (chosen,), np.float32)
        self._simulation: Simulation | None = None

    @property
    def simulation(self) -> Simulation:
        """The whole state, for an observation or a reward of your own."""
        if self._simulation is None:
            raise gymnasium.error.ResetNeeded("No episode has begun. Call reset().")
        return self._simulation

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observation, Info]:
        """Begin a case. The `options` "scenario" and "case" are indices, by default random."""
        super().reset(seed=seed)
        options = options or {}
        for key in options:
            check_choice("An option", key, ["scenario", "case"])

        def index(name: str, count: int) -> int:
            chosen = options[name] if name in options else self.np_random.integers(count)
            check_count(name, chosen, 0, count - 1)
            return int(chosen)

        self.scenario = self.scenarios[index("scenario", len(self.scenarios))]
        case = self.scenario.cases[index("case", len(self.scenario.cases))]
        assert isinstance(case, Case)
        self._simulation, self._observer = Simulation(case), Observer(case)
        for reading in self._simulation.watched:
            self._observe(reading)
        return self._observe(self._simulation.reading), self._info()

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        now = self.simulation
        if now.outcome is not None:
            raise gymnasium.error.ResetNeeded("The episode is over. Call reset().")
        case, goal, reached, touched = now.case, now.goal, now.goals_reached, now.touching
        before = case.guide.distance(now.pose[:2], goal)
        now.step(as_command(action, case, now.reading.pose[2]))
        progress = before - case.guide.distance(now.pose[:2], goal)

        gap = np.nanmin(now.gaps(), initial=np.inf)
        rewards = {
            "progress": progress if math.isfinite(progress) else 0.0,  # there is no route from inside a wall
            "goal": GOAL * (now.goals_reached - reached),
            "contact": CONTACT * (now.outcome == "collision" or (now.touching and not touched)),
            "intrusion": INTRUSION * case.tick * float(np.clip(1 - gap / PERSONAL_SPACE, 0, 1)),
        }
        ends = now.outcome in ("success", "collision"), now.outcome == "timeout"
        return self._observe(now.reading), sum(rewards.values()), *ends, self._info() | {"rewards": rewards}

    def render(self) -> Any:
        return draw(self.simulation) if self.render_mode else None

    def _observe(self, reading: Reading) -> Observation:
        _, pose, people, seen_at, velocity, *_, scan = reading
        now = self.simulation
        return self._observer.observe(pose, now.goal, people, seen_at, velocity, now.heading, scan)

    def _info(self) -> Info:
        now = self.simulation
        info: Info = {"case": now.case.name, "time": now.time, "goals_reached": now.goals_reached}
        return (
            info | {"outcome": now.outcome, "is_success": now.outcome == "success"} if now.outcome else info
        )


def _loaded(scenario: Any, **options: Any) -> Scenario:
    if not isinstance(scenario, Scenario):
        scenario = load_scenario(scenario, **options, episodes=MAX_EPISODES, seed=TRAINING_SEEDS)
    elif given := [name for name, value in options.items() if value is not None]:
        raise AlongsideError(f"{given[0]} applies to a name or a file. Give it to load_scenario.")
    if not scenario.steered:
        raise AlongsideError(f"The scenario {scenario.name} has no robot to steer. Give its robot a goal.")
    return cast(Scenario, scenario)


gymnasium.register("Alongside-v0", f"{__name__}:NavigationEnv")
