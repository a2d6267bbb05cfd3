"""Risk over modes, reactive rollouts, and what the planner concludes about people's responses."""

import numpy as np
import pytest
from driving import CONTACT, DIFFERENTIAL, HOLONOMIC, drive, sample_costs

from alongside import AlongsideError, Crowd, Forecast, Planner, Robot, Workspace
from alongside.forces import ForceModel, load_forces
from alongside.forces.bodies import NOBODY, new_bodies, new_walkers
from alongside.forces.engine import Engine
from alongside.plan import PRESETS, Collision, Detour, Settings
from alongside.plan.people.responses import KINDS, ResponseEstimator

TIMES = 0.4 * np.arange(1, 13)[:, None]
REACTIVE = Settings(reactive=True)


class Fixed:
    """One person, who takes one of these velocities."""

    def __init__(self, velocities, weights):
        self._ahead, self._weights = np.array(velocities)[:, None, None] * TIMES, np.array(weights)[:, None]

    def predict(self, history):
        now = history.positions[:, -1]
        return Forecast(now[:, None] + self._ahead, self._weights, origin=now)


def sampled(predictor, settings=Settings(), person=(2.0, 1.5), robot=HOLONOMIC):  # noqa: B008
    """The rollouts, and the kernel's costs of them."""
    seen = []
    spy = lambda rollouts: seen.append(rollouts) or np.zeros(len(rollouts.positions))  # noqa: E731
    planner = Planner(robot, predictor, samples=256, preset=settings, costs=[spy])
    planner.step(0, (0, 0, 0), (30, 0), {"a": person})
    return seen[0], sample_costs(planner)


def test_the_cost_of_several_modes_is_the_weighted_sum_of_each_ones():
    wary, velocities = Settings(collision=Collision(wary_for=10)), [(0, -1), (-1, -0.6), (0.8, 0)]
    each = [sampled(Fixed([one], [1]), wary)[1] for one in velocities]
    together = sampled(Fixed(velocities, [0.1, 0.3, 0.6]), wary)[1]
    for name in ("collision", "personal_space"):
        assert min(costs[name].max() for costs in each[:2]) > 0.1
        np.testing.assert_allclose(
            together[name], [0.1, 0.3, 0.6] @ np.array([c[name] for c in each]), 1e-4, 1e-3
        )


def test_someone_who_already_touches_the_robot_blocks_it_however_many_modes_they_have():
    ways = [(np.cos(angle), np.sin(angle)) for angle in range(6)]
    plan = Planner(HOLONOMIC, Fixed(ways, [1 / 6] * 6)).step(0, (0, 0, 0), (6, 0), {"a": (0.3, 0)})
    assert plan.reason.startswith("every rollout collides")


def test_splitting_a_mode_changes_nothing():
    whole, split = (sampled(Fixed([(0, -1)] * n, [1 / n] * n))[1] for n in (1, 20))
    for name in ("collision", "personal_space", "contacts"):
        np.testing.assert_allclose(split[name], whole[name], 1e-3, 1e-4)


@pytest.mark.parametrize(("all_modes", "safe"), [(True, True), (False, False)])
def test_it_keeps_clear_of_a_less_likely_mode(all_modes, safe):
    planner = Planner(
        DIFFERENTIAL, Fixed([(0, 1), (0, -1)], [0.7, 0.3]), preset=Settings(all_modes=all_modes)
    )
    plan = planner.step(0, (0, 0, 0), (6, 0), {"a": (1.2, 1.2)}, velocity=(1, 0))
    assert (np.linalg.norm(plan.path[1:] - plan.forecast.positions[1, 0], axis=1).min() > CONTACT) == safe
    assert plan.status == "moving"


def known_to_be(monkeypatch, kind):
    monkeypatch.setattr(ResponseEstimator, "update", lambda *_: np.eye(len(KINDS))[[KINDS.index(kind)]])


@pytest.mark.parametrize("kind", ["avoidance", "neutral"])
def test_people_stray_in_a_rollout_as_the_force_engine_moves_them(kind, monkeypatch):
    known_to_be(monkeypatch, kind)
    space = {
        "personal_space.standing_speed": 9,
        "personal_space.standing": 1.0,
        "personal_space.offset": 0,
        "straight_on": 0,
        "caution": 0,
    }
    start, velocity = np.array([[4.0, 1.0]]), np.array([[-1.0, 0.0]])
    rollouts, costs = sampled(Fixed(velocity, [1]), REACTIVE.changed(space), start[0])
    checked, engine, unmoved = 0, Engine(load_forces("srfm"), None), []
    for sample, (path, controls) in enumerate(zip(rollouts.positions, rollouts.controls, strict=True)):
        walker, walked = new_walkers(start, velocity, start + 1e4 * velocity, np.ones(1)), []
        walker["response"], walker["radius"] = KINDS.index(kind), 0.25
        for at, control in zip([(0, 0), *path[:-1]], controls, strict=True):
            engine.step(walker, 0.4, NOBODY, new_bodies(np.array([at], float), control[None], 0.3))
            walked.append((walker["x"][0], walker["y"][0]))
        distances = np.linalg.norm(path - walked, axis=1)
        if 0.7 < distances.min() < 1.5:  # the engine's forces also act inside a body
            assert costs["personal_space"][sample] == pytest.approx(
                0.2 * np.exp(-(distances**2)).sum(), rel=0.02
            )
            unmoved.append(0.2 * np.exp(-((path - start - velocity * TIMES) ** 2).sum(axis=1)).sum())
            checked += abs(unmoved[-1] / costs["personal_space"][sample] - 1) > 0.04
    assert checked > 10  # in which the reaction made a difference


def test_the_detour_of_someone_who_stands_is_the_way_that_a_steady_force_pushes_them(monkeypatch):
    known_to_be(monkeypatch, "avoidance")
    _, costs = sampled("static", Settings(detour=Detour(weight=1)), (0, 3.55))
    model = load_forces("srfm").parameters
    strength, reach, relaxation = (
        model[k] for k in ("standing_robot_strength", "standing_robot_reach", "relaxation")
    )
    # Sample 0 stands. d' = relaxation · strength · exp(-(gap + d) / reach), solved for 4.8 s.
    expected = reach * np.log1p(4.8 * relaxation * strength / reach * np.exp(-3 / reach))
    assert costs["detour"][0] == pytest.approx(expected, rel=0.08)


def test_nobody_is_counted_on_to_give_way_before_they_have():
    plain, reactive = (sampled("cv", settings, (2.0, 0.2))[1] for settings in (Settings(), REACTIVE))
    np.testing.assert_allclose(reactive["collision"], plain["collision"], 1e-4, 1e-4)
    assert not plain["detour"].any()
    assert reactive["detour"].min() > 0


def test_a_predictor_that_expects_room_to_be_made_is_not_believed():
    class Hopeful:
        reactive = True

        def predict(self, history):
            now = history.positions[:, -1]
            return Forecast(now[None, :, None] + TIMES * (-1.2, 2.0), origin=now)

    run = drive(Planner(DIFFERENTIAL, Hopeful()), (7, 0), lambda time: {"a": (9 - 1.2 * time, 0.0)})
    assert run.arrived
    assert run.nearest > CONTACT + 0.1


def watched(kind, noise=0.0):
    """The chances, after someone has come past a standing robot."""
    planner, random = Planner(HOLONOMIC, "cv", samples=8, preset=REACTIVE), np.random.default_rng(0)
    crowd = Crowd([(5, 1.0)], [(-20, 1.0)], model="srfm", responses=["neutral" if kind == "none" else kind])
    for tick in range(45):
        crowd.step(0.1, **({} if kind == "none" else {"robot": (0, 0)}))
        planner.step(0.1 * tick, (0, 0, 0), (0, 0), {"a": crowd.positions[0] + random.normal(0, noise, 2)})
    return planner.responses["a"]


@pytest.mark.parametrize("kind", ["avoidance", "attraction"])
def test_it_recognises_a_response(kind):
    assert watched(kind)[kind] > 0.9


@pytest.mark.parametrize("noise", [0, 0.05])
def test_someone_who_walks_straight_past_has_shown_nothing(noise):
    chances = watched("none", noise)
    assert chances["avoidance"] < 0.1
    assert chances["none"] > 0.3


def test_someone_who_takes_over_a_track_starts_without_a_record():
    planner = Planner(HOLONOMIC, "cv", samples=8, preset=REACTIVE)
    for tick in range(30):
        planner.step(0.1 * tick, (0, 0, 0), (0, 0), {n: (1.0, 0.1 * n) for n in range(15)})
    known = planner.responses[0]
    planner.step(9, (0, 0, 0), (0, 0), {"new": (5, 5)})
    assert known["avoidance"] < 0.01 < 0.1 < planner.responses["new"]["avoidance"]


@pytest.mark.parametrize(
    ("predictor", "options", "reactive"),
    [
        *((name, {}, False) for name in ("none", "cv", "cohan", "stride", "srfm")),
        ("stride", {"preset": REACTIVE}, True),
        (Fixed([(0, 0)], [1]), {}, False),
        ("stride", {"preset": "bi3"}, False),
        ("cv", {"preset": REACTIVE}, True),
        ("cv", {"costs": [Detour()]}, True),
        ("cv", {"preset": Settings(detour=Detour(weight=1))}, True),
    ],
)
def test_when_rollouts_are_reactive(predictor, options, reactive):
    plan = Planner(HOLONOMIC, predictor, **options).step(0, (0, 0, 0), (5, 0), {"a": (1, 1)})
    assert (plan.costs["detour"] > 0) == reactive


@pytest.mark.parametrize("change", [{"detour.weight": 1}, {"forces": "my.safetensors"}])
def test_settings_of_reactions_are_refused_without_them(change):
    with pytest.raises(AlongsideError, match="reactive"):
        PRESETS["bi3"].changed(change)


def test_own_forces_are_used_and_those_without_a_robot_force_are_refused(tmp_path):
    ForceModel.published(moving_robot_strength=0, standing_robot_strength=0, obstacle_strength=0).save(
        tmp_path / "a"
    )
    assert sampled("cv", Settings(forces=str(tmp_path / "a")))[1]["detour"].max() < 1e-5
    with pytest.raises(AlongsideError, match="must be srfm"):
        Planner(HOLONOMIC, preset=Settings(forces="neurosfm"))


def test_a_sluggish_robot_keeps_a_wider_margin_unless_told_otherwise():
    sluggish = Robot("differential", 0.3, 1.0, max_acceleration=1.0, delay=0.2)
    margins = [
        Planner(robot, "cv").settings.collision.margin for robot in (HOLONOMIC, DIFFERENTIAL, sluggish)
    ]
    assert margins == pytest.approx(0.16 * np.sqrt(np.array([0.4, 0.3 + np.pi / 4, 1 + np.pi / 4]) / 0.4))
    assert Planner(sluggish, "cv", costs=[Collision(margin=0.1)]).settings.collision.margin == 0.1


def test_the_default_passes_someone_in_a_corridor_who_does_not_give_way():
    planner = Planner(DIFFERENTIAL, workspace=Workspace.box(-1, -1.2, 10, 1.2))
    run = drive(planner, (7, 0), lambda time: {"a": (9 - 1.2 * time, 0.1)})
    assert run.arrived
    assert run.nearest > CONTACT + 0.2


def test_threads_change_nothing():
    def commands(threads):
        planner = Planner(DIFFERENTIAL, "cv", samples=20_000, preset=REACTIVE, threads=threads)
        return drive(planner, (7, 0), lambda time: {"a": (3 - time, 0.1)}, seconds=1).commands

    np.testing.assert_array_equal(commands(1), commands(None))
