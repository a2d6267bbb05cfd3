import math
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from PIL import ImageColor
from scripted import WALKER, recording, standing

from alongside import AlongsideError
from alongside.simulate import PolicyController, WithController, load_scenario, replay
from alongside.simulate.environment import NavigationEnv
from alongside.simulate.episode import play
from alongside.simulate.scenarios import built_in_names
from alongside.web.colours import COLOURS

ID = "alongside.simulate.environment:Alongside-v0"


def recorded(**others):
    return NavigationEnv(replay({"s": recording(w=WALKER, **others)}), render_mode="rgb_array")


def drive(env, action):
    """The sum of each part of the reward, the number of steps, terminated and truncated."""
    env.reset(seed=0)
    parts, ends = [], ()
    while not any(ends):
        _, reward, *ends, info = env.step(action)
        assert reward == sum(info["rewards"].values())
        parts.append(info["rewards"])
    return {name: sum(one[name] for one in parts) for name in parts[0]}, len(parts), *ends


@pytest.mark.parametrize("name", [*built_in_names(), "crossing"])
def test_gymnasiums_checker_passes_without_a_warning(name):
    check_env(gymnasium.make(ID, scenario=name, render_mode="rgb_array").unwrapped)


def test_success_and_collision_terminate_and_the_time_limit_truncates():
    rewards, *rest = drive(recorded(), (1, 0))
    assert rewards == pytest.approx({"progress": 7.8, "goal": 5, "contact": 0, "intrusion": 0})
    assert rest == [78, True, False]
    rewards, *rest = drive(recorded(p=standing(4.05, 0)), (1, 0))
    assert (rewards["contact"], rewards["goal"], *rest) == (-10, 0, 36, True, False)
    assert rewards["intrusion"] == pytest.approx(-0.2 * (0.1 + 0.3 + 0.5 + 0.7 + 0.9 + 1))
    assert drive(recorded(), (0, 0))[1:] == (211, False, True)


def test_the_observation_is_in_the_robots_frame(written):
    env = NavigationEnv(
        written("""
            workspace.boundary = [[-2, -1], [3, -1], [3, 30], [-2, 30]]
            robot = { start = [0, 0], goal = [0, 25] }
            people = [{ start = [-1, 6] }, { start = [2, 1] }, { start = [0, 20] }]
        """)
    )
    seen = env.reset(seed=0)[0]
    assert seen[:7] == pytest.approx([1, 0, 1, 0, 0, 0, 0], abs=1e-6)
    assert seen[7:22] == pytest.approx([0.1, -0.2, 0, 0, 1, 0.6, 0.1, 0, 0, 1, 0, 0, 0, 0, 0], abs=1e-6)
    assert seen[47::2] == pytest.approx(np.array([10, 8**0.5, 2, 2**0.5, 1, 2**0.5, 3, 18**0.5]) / 10)
    assert env.step((0.6, -0.15))[0][4:7] == pytest.approx((0.6 / 3, 0, -0.3 / 3), abs=0.005)


def test_a_scanners_ranges_end_the_observation(written):
    env = NavigationEnv(
        written("""
            workspace.boundary = [[-2, -1], [3, -1], [3, 30], [-2, 30]]
            robot = { start = [0, 0], goal = [0, 25] }
            sensing = { beam_spacing = 0.0174533, field_of_view = 3.1416, walls_hide = true }
        """)
    )
    ranges = 10 * env.reset(seed=0)[0][63:]
    assert env.observation_space.shape == (63 + 180,)
    assert ranges[[0, 45, 90, 135]] == pytest.approx([3, 18**0.5, 10, 8**0.5], abs=0.01)


def test_peoples_velocities_are_over_the_ground():
    env = recorded(p=[(0, 3, 3), (10, 3, -12)])
    env.reset(seed=0)
    assert env.step((1, 0))[0][7:12] == pytest.approx((0.29, 0.285, 0, -0.5, 1))


def test_seeds_choose_cases_that_runs_do_not_score_on():
    env = NavigationEnv("crossing")
    names = [env.reset(seed=seed)[1]["case"] for seed in (1, 2, 1)]
    assert names[0] == names[2] != names[1]
    assert min(map(int, names)) >= 1_000_000


@pytest.mark.parametrize(("name", "sensing"), [("doorway", None), ("doorway", "laser"), ("crossing", None)])
def test_a_policy_drives_in_a_run_as_it_did_in_the_environment(name, sensing):
    def policy(seen):
        return 0.8 + 0.2 * seen[47:].mean(), math.atan2(seen[3], seen[2]) - seen[8] + 0.1 * seen[
            [4, 6, 10]
        ].sum()

    scenario = load_scenario(name, episodes=3, sensing=sensing)
    env, case = NavigationEnv(scenario), scenario.cases[2]
    (seen, info), poses = env.reset(options={"case": 2}), [case.start]
    while "outcome" not in info:
        seen, *_, info = env.step(policy(seen))
        poses.append(env.simulation.pose)
    played = play(case, WithController(PolicyController(policy)).start(case))
    assert ([moment.pose for moment in played.moments], played.outcome) == (poses, info["outcome"])
    assert math.dist(poses[-1][:2], case.start[:2]) > 1


def test_the_image_is_to_scale_with_y_up():
    env = recorded(p=standing(4, 2))
    env.reset(seed=0)
    row, column = np.nonzero((env.render() == ImageColor.getrgb(COLOURS["person"])).all(axis=2))
    assert np.array([column.mean(), 240 - row.mean()]) * 11.05 / 480 == pytest.approx((5.5, 2), abs=0.05)


def test_mistakes():
    with pytest.raises(AlongsideError, match="no robot to steer"):
        NavigationEnv("plaza", variant="standing")
    env = recorded()
    env.reset(seed=0)
    with pytest.raises(AlongsideError, match="An action must be"):
        env.step((math.nan, 0))
    drive(env, (1, 0))
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step((1, 0))


def test_only_the_environment_needs_gymnasium():
    code = "import sys; sys.modules['gymnasium'] = None; import alongside.simulate; print('fine', flush=True)"
    line = [sys.executable, "-c", f"{code}; import alongside.simulate.environment"]
    done = subprocess.run(line, capture_output=True, text=True)
    assert (done.stdout, "needs the `sim` extra" in done.stderr) == ("fine\n", True)


def test_a_list_of_scenarios_and_a_number_of_people():
    env = NavigationEnv(["corridor", "doorway"])
    assert {env.reset(seed=seed) and env.scenario.name for seed in range(8)} == {"corridor", "doorway"}
    env = NavigationEnv("crossing", people=3)
    env.reset()
    assert len(env.simulation.people.ids) == 3
    for wrong in ({"scenario": []}, {"scenario": [7]}, {"people": 3}):
        with pytest.raises(AlongsideError):
            NavigationEnv(**wrong)
