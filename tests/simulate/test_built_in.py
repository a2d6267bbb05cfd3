from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import tomli

from alongside import AlongsideError
from alongside.cli.run import BUILT_IN
from alongside.formats.readers.bi3_study import SITES
from alongside.plan import PRESETS
from alongside.simulate import WithPlanner, load_scenario, run_experiment
from alongside.simulate.episode import play, watch
from alongside.simulate.scenarios import built_in_names, scenario_text
from alongside.simulate.simulation import Simulation

ALL = [
    (name, variant)
    for name in built_in_names()
    for variant in ((), *tomli.loads(scenario_text(name)).get("variants", ()))
    if variant != "empty"
]
NEXT = {0: {3, 4, 5}, 1: {3, 4, 5}, 2: {4, 5}, 3: {0, 1}, 4: {0, 1, 2}, 5: {0, 1, 2}}  # Bi³'s released code


def test_the_help_names_them_all():
    assert sorted(BUILT_IN.split(", ")) == built_in_names()


@pytest.mark.parametrize(("name", "variant"), ALL)
def test_each_can_be_solved_and_has_an_encounter(name, variant):
    scenario = load_scenario(name, variant=variant, episodes=5)
    if scenario.steered:
        assert scenario.cases[0].sensing.name == "field"
        scenario = load_scenario(name, variant=variant, episodes=5, sensing="exact", ignore_robot=0)
        episodes = (play(case, WithPlanner().start(case)) for case in scenario.cases)
        played = next(one for one in episodes if one.outcome == "success")
    else:
        played = watch(scenario.cases[0])
    middle = [np.nan_to_num(moment.pose[:2]) for moment in played.moments]
    offsets = [moment.positions - at for moment, at in zip(played.moments, middle, strict=True)]
    assert np.nanmin(np.linalg.norm(offsets, axis=2)) < 3


@pytest.mark.parametrize(("variant", "site"), [((), SITES["um"]), ("pr2", SITES["laas"])])
def test_towers_has_the_studys_geometry(variant, site):
    case = load_scenario("towers", variant=variant).cases[0]
    assert (case.robot_type, case.robot.radius, case.robot.max_speed) == (
        site.robot_type,
        site.robot_radius,
        0.3,
    )
    assert case.workspace.boundary.equals(site.workspace.boundary)
    assert case.start[:2] == site.workspace.boundary.centroid.coords[0]
    assert tuple(case.places[f"goal{index}"] for index in range(6)) == site.robot_goals
    inside = np.clip(site.stations, np.add(site.bounds[:2], 0.35), np.subtract(site.bounds[2:], 0.35))
    np.testing.assert_allclose([case.places[f"station{index}"] for index in range(6)], inside)


def test_towers_draws_the_studys_sequences_and_mirrors_every_second():
    cases = load_scenario("towers", episodes=400).cases
    tours = [[SITES["um"].robot_goals.index(goal) for goal in case.goals] for case in cases]
    assert tours[1::2] == [[5 - goal for goal in tour] for tour in tours[::2]]
    legs = Counter(leg for tour in tours[::2] for leg in pairwise(tour))
    assert set(legs) == {(here, there) for here in NEXT for there in NEXT[here]}


def test_bi3s_controller_turns_on_the_spot_and_does_not_stop_short_of_a_goal_by_a_wall(written):
    case = written("""
        workspace.boundary = [[-2, -2], [2, -2], [2, 2], [-2, 2]]
        robot = { start = [0, 0], goals = [[1.9, 0], [-1.9, 0]], goal_tolerance = 0.5, radius = 0.25 }
    """).cases[0]
    played = play(case, WithPlanner(settings=PRESETS["bi3"]).start(case))
    assert played.outcome == "success"
    assert any("turning on the spot" in cycle.reason for cycle in played.cycles)


@pytest.mark.parametrize("variant", [(), "pr2"])
def test_a_trial_of_towers_goes_on_though_bi3s_controller_drives_along_the_edge(variant):
    case = load_scenario("towers", variant=variant).cases[1]
    played = play(case, WithPlanner("static", PRESETS["bi3"]).start(case))
    assert case.open_boundary
    assert played.outcome != "collision"
    assert case.workspace.clearance([moment.pose[:2] for moment in played.moments]).min() < case.robot.radius


def test_the_planner_finds_its_way_out_of_a_dead_end(written):
    case = written("""
        workspace.obstacles = [[[-4, 2], [1, 2]], [[1, 2], [1, -2]], [[1, -2], [-4, -2]]]
        robot = { start = [0, 0], goal = [3, 0] }
    """).cases[0]
    assert play(case, WithPlanner().start(case)).outcome == "success"


def test_plazas_conditions_have_the_same_people():
    cases = [load_scenario("plaza", variant=name).cases[0] for name in ("no-robot", "standing", "moving")]
    assert [case.condition for case in cases] == ["no robot", "standing robot", "moving robot"]
    assert cases[0].people().ids == cases[1].people().ids == cases[2].people().ids


@pytest.mark.parametrize("variants", [("moving", "standing"), ("standing", "moving"), ("hsr", "no-robot")])
def test_plazas_last_condition_holds(variants):
    condition = load_scenario("plaza", variant=variants).cases[0].condition
    assert condition.split()[0] == variants[-1].split("-")[0]


def test_a_file_states_a_footprint_and_its_corners_count(written):
    case = written("""
        workspace.obstacles = [[[2, 0.4], [2, 5]], [[2, -0.4], [2, -5]]]
        robot = { start = [0, 1], goal = [4, 0], footprint = [1, 0.5] }
        people = [{ start = [-0.3, -3], model = "sfm" }]
    """).cases[0]
    played = play(case, WithPlanner().start(case))
    assert played.outcome == "success"
    assert len(played.cycles) < 60
    for start, touching in {
        (2, 0, 0): False,
        (2, 0, 1): True,
        (-0.3, -2.4, 0): False,
        (-0.3, -2.4, 1.6): True,
    }.items():
        now = Simulation(replace(case, start=start, people=lambda: Standing((-0.3, -3))))
        now.step((0, 0))
        assert now.touching == touching


class Standing:
    def __init__(self, position):
        self.positions, self.counts = np.array([position]), np.array([True])
        self.ids, self.traits = ["p"], {}

    def advance(self, robot_from, robot_to):
        return False


def test_a_footprint_that_starts_in_a_wall_is_refused(written):
    with pytest.raises(AlongsideError, match="the footprint touches a wall"):
        written("""
            workspace.boundary = [[-0.4, -1], [5, -1], [5, 1], [-0.4, 1]]
            robot = { start = [0, 0], goal = [4, 0], footprint = [1, 0.5] }
        """)


def test_commands_take_effect_after_the_files_delay(written):
    now = Simulation(written("robot = { start = [0, 0], goal = [4, 0], delay = 0.25 }").cases[0])
    travelled = []
    for speed in (1, 1, 0, 0, 0, 0):
        now.step((speed, 0))
        travelled.append(now.pose[0])
    assert travelled == pytest.approx([0, 0, 0.05, 0.15, 0.2, 0.2])


def test_a_run_keeps_the_footprint_and_the_delay(written, tmp_path):
    scenario = written(
        "episodes = 1\nrobot = { start = [0, 0], goal = [2, 0], delay = 0.2, footprint = [1, 0.5] }"
    )
    run = run_experiment(scenario, {"cv": WithPlanner()}, tmp_path / "run", workers=1)
    assert run.info.robot == scenario.cases[0].robot
