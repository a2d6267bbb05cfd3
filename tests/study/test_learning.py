import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from studying import WITH_ROSAS, WITH_TRIALS, passing, ratings, write_study, write_trials

from alongside import AlongsideError, Planner, Robot, Scene, Workspace, write_scene
from alongside.plan import Settings
from alongside.plan.settings import BI3
from alongside.plan.settings_file import load_settings, write_settings
from alongside.report.study_tables import weights_table
from alongside.study import analyze, export_study, fit_weights, preference_pairs, read_study, trial_costs
from alongside.study.drives import drives_of
from alongside.study.recorded_costs import FITTED, recorded_costs

ROBOT = Robot("differential", 0.3, 1.0)


def costs_of(scene, settings, robot=ROBOT, workspace=None):
    ((_, drive),) = drives_of(scene, 0.4, holonomic=False)
    return dict(zip(FITTED, recorded_costs(drive, robot, settings, 0.25, workspace).T, strict=True))


def test_a_drives_costs_are_those_of_the_terms_equations():
    space = {"personal_space.standing": 0.45, "personal_space.offset": 0}
    settings = Settings().changed({"dt": 0.4, "horizon": 12, "caution": 0} | space)
    costs = costs_of(passing(speed=0.5, gap=0.8), settings)
    ahead = 0.4 * np.arange(1, 13)
    assert costs["goal"] == pytest.approx(
        np.full(19, (0.5 * ahead).mean()), rel=1e-3
    )  # s behind, at half speed
    assert costs["smoothness"] == pytest.approx(0, abs=1e-6)
    squared = (0.5 * ahead - 2.5) ** 2 + np.array([[0.8], [1.3]]) ** 2
    assert costs["personal_space"][0] == pytest.approx(0.4 * np.exp(-squared / 0.45**2).sum(), rel=0.03)


def test_a_drive_shorter_than_the_look_ahead_counts_if_it_arrives():
    scene = passing(seconds=3.2)
    assert len(costs_of(scene, Settings())["goal"]) == 0
    arriving = Scene(scene.tracks.with_columns(goal_x=1.9, goal_y=0.0))
    assert len(costs_of(arriving, Settings().changed({"goal_tolerance": 0.25}))["goal"]) == 7


@pytest.mark.parametrize("changes", [{"reactive": True}, {"detour.weight": 3}, {"reactive": False}])
def test_recorded_people_do_not_react_a_second_time(changes):
    found, usual = (costs_of(passing(gap=0.7), Settings().changed(one)) for one in (changes, {}))
    np.testing.assert_equal(found, usual)


def test_a_slow_robots_drive_has_its_margins_and_is_not_delayed_again():
    slow, scene = replace(ROBOT, max_acceleration=1.0, delay=0.15), passing(gap=0.75)
    found = costs_of(scene, Settings(), slow)
    np.testing.assert_equal(found, costs_of(scene, Settings().for_robot(slow)))
    assert found["collision"].sum() > costs_of(scene, Settings())["collision"].sum()


def test_moments_without_a_way_to_the_goal_are_passed_over():
    scene = Scene(passing().tracks.with_columns(goal_x=9.0, goal_y=0.0))
    walled = Workspace([(-2, -2), (12, -2), (12, 2), (-2, 2)], [[(7, -2), (7.5, -2), (7.5, 2), (7, 2)]])
    assert len(costs_of(scene, Settings(), workspace=walled)["goal"]) == 0


def test_a_file_of_forces_counts_from_the_settings_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_settings(Settings(forces="models/🚶.safetensors"), "out/a.toml")
    (tmp_path / "out").rename(moved := tmp_path / "moved")
    monkeypatch.chdir(moved)
    assert Path(load_settings("a.toml").forces).resolve() == tmp_path.resolve() / "models/🚶.safetensors"


def test_a_file_in_a_trials_options_counts_from_the_study_file(tmp_path):
    write_scene(passing(), tmp_path / "a.parquet")
    top = (
        'trials = [{ path = "a.parquet", session = "lab-1", condition = "A", options.workspace = "m.yaml" }]'
    )
    with pytest.raises(AlongsideError, match=f"{tmp_path.name}/m.yaml"):
        analyze(read_study(write_study(tmp_path, top=top)))


def test_settings_come_back_from_their_file(tmp_path):
    write_settings(BI3, tmp_path / "a.toml", remarks=["two\nlines"])
    assert Planner(ROBOT, "cv", preset=tmp_path / "a.toml").settings == BI3.for_robot(ROBOT)
    write_settings(Settings(), tmp_path / "c.toml")
    assert load_settings(tmp_path / "c.toml") == Settings()  # whose margins still follow the robot
    (tmp_path / "b.toml").write_text('preset = "bi3"\nspeed_limit = "none"\n[collision]\nweight = 3')
    assert load_settings(str(tmp_path / "b.toml")) == BI3.changed(
        {"speed_limit": None, "collision.weight": 3}
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 3", "Upgrade"),
        ("goal.wait = 1", "no setting 'goal.wait'"),
        ("goal.weight = -1", "goal.weight"),
    ],
)
def test_a_faulty_settings_file_is_named(tmp_path, text, message):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(AlongsideError, match=f"a.toml.*{message}"):
        load_settings(tmp_path / "a.toml")


def test_each_action_leads_from_its_state_to_the_next(tmp_path):
    write_trials(tmp_path, sessions=1)
    study = read_study(
        write_study(tmp_path, ratings(tmp_path, sessions=1), WITH_ROSAS + WITH_TRIALS, sessions=1)
    )
    assert export_study(study, tmp_path / "out", step=0.2)[:2] == (3, 120)
    with np.load(tmp_path / "out/transitions.npz", allow_pickle=False) as file:
        arrays = dict(file)
    states, actions, following, ends = (arrays[name] for name in ("states", "actions", "next_states", "ends"))
    moved = [ROBOT.move(state[:3], action, 0.2) for state, action in zip(states, actions, strict=True)]
    assert np.array(moved) == pytest.approx(following[:, :3], abs=1e-3)
    assert (following[:-1] == states[1:]).all(axis=1).tolist() == (~ends[:-1]).tolist()
    assert arrays["episodes"][ends].tolist() == [0, 1, 2]
    first = dict(zip(arrays["state_names"], states[0], strict=True))
    assert [first[name] for name in ("goal_x", "has_goal", "person1_x", "person2_seen")] == [50, 1, 2.5, 1]


def test_no_transition_spans_a_gap_and_an_absent_person_is_flagged(tmp_path):
    tracks = passing().tracks.filter(~pl.col("time").is_between(4.05, 7.95), pl.col("agent") != "right")
    write_scene(Scene(tracks.drop("yaw")), tmp_path / "one.parquet")
    top = 'trials = [{ path = "one.parquet", session = "lab-1", condition = "b" }]'
    export_study(read_study(write_study(tmp_path, top=top)), tmp_path / "out")
    with np.load(tmp_path / "out/transitions.npz") as arrays:
        assert (arrays["ends"].sum(), arrays["action_names"].tolist()) == (2, ["vx", "vy"])
        assert arrays["actions"] == pytest.approx(np.tile([0.5, 0], (20, 1)))
        assert not arrays["states"][:, -5:].any()


def test_preferences_are_within_a_participant_and_in_the_subscales_direction(tmp_path):
    header = ratings(tmp_path)[0]
    rows = [["lab-1a", name, *[value] * 12] for name, value in zip("ABC", (2, 5, 5), strict=True)]
    pairs = preference_pairs(read_study(write_study(tmp_path, [header, *rows, ["lab-1b", "A", *[9] * 12]])))
    assert pairs["subscale", "preferred_condition", "other_condition", "margin"].rows() == [
        ("discomfort", "A", "B", 3),
        ("discomfort", "A", "C", 3),
        ("competence", "B", "A", 3),
        ("competence", "C", "A", 3),
    ]


def test_a_runs_cases_are_a_sites_sessions(tmp_path, small_run):
    top = 'followed_schedule = true\naliases.none = "NP"\n'
    top += f'trials = [{{ path = "{small_run.path}", site = "lab" }}]'
    motion = analyze(read_study(write_study(tmp_path, top=top, conditions=["NP", "CV"]))).tables["motion"]
    assert motion["session", "trial", "condition"].rows()[2:4] == [("lab-2", 1, "CV"), ("lab-2", 2, "NP")]
    assert len(motion.drop_nulls()) == 8


def test_planted_cost_weights_are_recovered_from_tracks_and_ratings(tmp_path):
    design = {"sessions": 40, "conditions": "ABCD"}
    write_trials(tmp_path, **design)
    costs = trial_costs(read_study(write_study(tmp_path, top=WITH_TRIALS, **design)))
    # Weights at which three terms matter equally. The fit starts five times too low and too high.
    planted = {
        name: costs["goal"].std() / costs[name].std() for name in ("goal", "personal_space", "smoothness")
    }
    start = dict.fromkeys(FITTED, 0) | dict(
        zip(planted, np.multiply([*planted.values()], (1, 0.2, 5)), strict=True)
    )
    total = sum(costs[name] * weight for name, weight in planted.items())
    rng, rows = np.random.default_rng(0), [["participant", "trial", "bother"]]
    for (session, trial), felt in zip(
        costs["session", "trial"].rows(), (total - total.mean()) / total.std(), strict=True
    ):
        rows += [[session + member, trial, round(100 + 15 * felt + rng.normal(0, 6))] for member in "ab"]
    own = 'title = "Own"\npoints = 201\nitems.bother = "Bother"\n'
    (tmp_path / "own.toml").write_text(
        own + 'subscales.all = { label = "All", items = ["bother"], better = "low" }'
    )
    top = WITH_TRIALS + 'questionnaires.own = { file = "own.toml", starts_at = 0 }'
    preset = Settings().changed({f"{name}.weight": weight for name, weight in start.items()})
    fit = fit_weights(read_study(write_study(tmp_path, rows, top, **design)), preset=preset)
    fit.write(tmp_path / "fitted.toml")
    settings = Planner(ROBOT, "cv", preset=str(tmp_path / "fitted.toml")).settings
    found = {name: getattr(settings, name).weight for name in FITTED}
    assert found == pytest.approx(dict.fromkeys(FITTED, 0) | planted, rel=0.25)
    assert fit.agreement.low > fit.agreement_at_start.value
    (space,) = (one.fitted for one in fit.weights if one.term == "personal_space")
    assert space.low < space.value < space.high


def test_a_raised_weight_does_not_drown_the_walls_and_collisions(tmp_path, monkeypatch):
    raised = np.array([{"personal_space": 50, "collision": 2}.get(name, 1) for name in FITTED], float)
    monkeypatch.setattr("alongside.study.fitting.fit_factors", lambda *_: raised)
    write_trials(tmp_path)
    fit = fit_weights(read_study(write_study(tmp_path, ratings(tmp_path), WITH_ROSAS + WITH_TRIALS)))
    for name in ("personal_space", "collision", "workspace"):
        assert getattr(fit.settings, name).weight == 50 * getattr(Settings(), name).weight
    assert (fit.settings.goal, fit.settings.detour) == (Settings().goal, Settings().detour)
    assert fit.sessions < 10  # too few to resample
    assert {one.fitted[1:] for one in fit.weights} == {(None, None)}
    assert {row[3] for row in weights_table(fit).rows} == {"–"}
    assert 0 <= fit.agreement.low <= fit.agreement.high <= 1


def test_logs_in_bi3s_layout_are_joined_by_their_paths(tmp_path):
    cycles = [{"time": t, "robot_state": [t / 4, 0, 0], "agent_states": [[0, 1, 0]]} for t in range(6)]
    for name in ("um/um2/blind", "um/um2/practice", "laas/laas1/cv"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / f"{name}.json").write_text(json.dumps(cycles))
    top = 'sites.um.sessions = 2\nsites.laas.sessions = 1\naliases.blind = "NP"\n'
    top += 'trials = [{ path = "{site}/{session}/{condition}.json" }]'
    motion = analyze(read_study(write_study(tmp_path, top=top, conditions=["NP", "CV"]))).tables["motion"]
    assert motion["session", "trial", "condition", "min_distance", "velocity"].rows() == [
        ("um-2", None, "NP", 1, 0.25),  # no path gives a trial's number
        ("laas-1", None, "CV", 1, 0.25),
    ]
