import math

import numpy as np
import polars as pl
import pytest
from dataset_scenes import navwareset_encounters
from encountering import CASES, STANDS, route, staged, track

from alongside.analysis.responses import Cone, label_responses, response_agreement
from alongside.errors import AlongsideError
from alongside.world.scene import Scene

RATES = (2.5, 10, 15, 100)
TIMES = np.arange(0, 14, 0.1)


def response(scene, method="site", **settings):
    return label_responses(scene, Cone(**settings), method=method).agents["response"][0]


def steps(scene):
    return label_responses(scene).tracks.filter(agent="p")


def crowd(cases, **columns):
    """One person for each case, named by its place, around one standing robot."""
    people = [track(str(i), CASES[case][1], TIMES) for i, case in enumerate(cases)]
    agents = pl.DataFrame({"agent": [str(i) for i in range(len(cases))], **columns})
    return Scene(pl.concat([*people, track("r", STANDS, TIMES, "robot")]), agents)


@pytest.mark.parametrize("case", CASES)
def test_analytic_tracks_at_any_rate_mirrored_and_anywhere(case):
    assert [response(staged(case, rate)) for rate in RATES] == [CASES[case][0]] * len(RATES)
    x, y = pl.col("x"), pl.col("y")
    moved = staged(case).tracks.with_columns(
        time=pl.col("time") + 1e5, x=0.6 * x + 0.8 * y + 4e5, y=0.8 * x - 0.6 * y - 5e6
    )
    assert response(Scene(moved)) == CASES[case][0]


@pytest.mark.parametrize("rate", RATES)
def test_jitter_changes_few_labels(rate):
    seeds, kept = 10, []
    for number, (case, (label, *_)) in enumerate(CASES.items()):
        clean = staged(case, rate).tracks
        noise = np.random.default_rng([number, int(rate)]).normal(0, 0.05, (2, seeds * len(clean)))
        # The repeats follow one another in one scene, each with its own person and robot.
        repeats = pl.concat(
            clean.with_columns(pl.col("time") + 100 * i, pl.col("agent") + str(i)) for i in range(seeds)
        )
        noisy = Scene(repeats.with_columns(pl.col("x") + noise[0], pl.col("y") + noise[1]))
        kept.append((label_responses(noisy, method="causal").agents["response"] == label).sum())
    print(f"\n{rate} Hz: {sum(kept)} of {seeds * len(CASES)} labels kept")
    assert min(kept) >= 0.8 * seeds
    assert sum(kept) >= 0.98 * seeds * len(CASES)


def test_steps_follow_the_cone_and_then_the_swerve():
    walked = steps(staged("late swerve"))
    assert walked["step_response"].rle().struct.field("value").unique(maintain_order=True).to_list() == [
        "neutral",
        "attraction",
        "avoidance",
    ]
    assert set(walked.filter(pl.col("x").is_between(-2.9, -1.3))["step_response"]) == {"attraction"}
    assert set(walked.filter(pl.col("x").abs() > 3)["step_response"]) == {"neutral"}
    assert walked["step_response"].to_physical().dtype == pl.UInt8
    assert set(steps(staged("straight past at 0.5 m"))["step_response"]) == {"neutral"}


def test_a_track_that_ends_heading_for_the_robot_is_attracted():
    assert response(Scene(staged("late swerve").tracks.filter(pl.col("time") < 5.8))) == "attraction"


@pytest.mark.parametrize(
    ("case", "settings"),
    [
        ("early swerve", {"zone": 0.8}),
        ("early swerve", {"hold": 5}),
        ("late swerve", {"window": 20}),
        ("swerve, first seen near", {"min_speed": 2}),
        ("swerve before the zone", {"lead": 0.1}),
        ("swerve before the zone", {"sidestep": 1.5}),
        ("walks up, stops, goes round", {"pause": 10}),
        ("walks beside it", {"company": 30}),
        ("walks beside it", {"near": 0.8}),
    ],
)
def test_settings_take_effect(case, settings):
    assert response(staged(case), **settings) != CASES[case][0]


def test_the_angles_take_effect():
    wide = label_responses(staged("straight past at 1 m"), Cone(epsilon=0.5), method="causal").tracks
    last = wide.filter(step_response="attraction")["x"].max()
    assert last == pytest.approx(-1 / math.tan(0.5), abs=0.09)
    veers = track("p", route((-9, 2), (-1.5, 2), (3, 5)), TIMES)
    scene = Scene(pl.concat([veers, track("r", STANDS, TIMES, "robot")]))
    assert (response(scene, "causal"), response(scene, "causal", phi=0.7)) == ("avoidance", "neutral")


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("speed", [0.8, 1.3, 1.8])
def test_turning_back_inside_the_zone_is_avoidance(rate, speed):
    for distance, label in ((2, "avoidance"), (2.6, "avoidance"), (3.3, "neutral")):
        for degrees in (150, 180):
            away = 6 * np.exp(1j * np.radians(degrees)) - distance
            walk = route((-9, 0), (-distance, 0), (away.real, away.imag), speed=speed)
            times = np.arange(0, walk[-1, 0], 1 / rate)
            scene = Scene(pl.concat([track("p", walk, times), track("r", STANDS, times, "robot")]))
            assert response(scene) == label
            outside = steps(scene).filter(pl.col("x") ** 2 + pl.col("y") ** 2 > 9)
            assert set(outside["step_response"]) == {"neutral"}


def test_a_longer_lead_sees_a_detour_that_starts_far_out():
    walk = route((-14, 3), (-7, 3), (-0.5, 0.5), (3, 3))
    scene = Scene(pl.concat([track("p", walk, TIMES), track("r", STANDS, TIMES, "robot")]))
    assert response(scene, lead=6) == "attraction"


@pytest.mark.parametrize("logged", [[0, 14], np.arange(0, 16, 3), [0, 1.9, 4, 5.9, 8, 9.9, 12, 14]])
def test_a_parked_robot_may_be_logged_seldom(logged):
    person = track("p", CASES["early swerve"][1], TIMES)
    sparse, dense = (Scene(pl.concat([person, track("r", STANDS, t, "robot")])) for t in (logged, TIMES))
    assert steps(sparse).equals(steps(dense))
    assert response(sparse) == "avoidance"


def test_no_heading_across_a_gap_or_two_people():
    before = track("p", route((-7, 0), (-2, 0), speed=1.0), TIMES[TIMES < 5])
    after = track("p", route((-1.5, 1), 8, (6, 1)), TIMES[TIMES >= 8])
    robot = track("r", STANDS, TIMES, "robot")
    assert response(Scene(pl.concat([before, after, robot]))) == "neutral"
    at_once = after.with_columns(pl.col("time") - 3)
    assert response(Scene(pl.concat([before, at_once, robot]))) == "avoidance"
    two = label_responses(Scene(pl.concat([before, at_once.with_columns(agent=pl.lit("q")), robot])))
    assert set(two.tracks.filter(agent="q")["step_response"]) == {"neutral"}


def test_nothing_is_labelled_without_a_robot_in_view():
    tracks = staged("straight past at 1 m").tracks
    brief = Scene(tracks.filter((pl.col("kind") == "person") | pl.col("time").is_between(2, 4)))
    labelled = label_responses(brief).tracks
    seen = labelled.select((pl.col("kind") == "person") & pl.col("time").is_between(2, 4)).to_series()
    assert labelled["step_response"].is_not_null().to_list() == seen.to_list()
    alone = label_responses(Scene(tracks.filter(kind="person"))).agents
    assert alone.select("heuristic_response", "response", "response_origin").rows() == [(None, None, None)]
    assert label_responses(Scene(tracks.clear())).agents.is_empty()


def test_given_labels_are_kept_and_heuristic_ones_never_pass_for_them():
    scene = crowd(
        ["early swerve"] * 3, response=["attraction", "neutral", None], response_origin=[None, "model", None]
    )
    once = label_responses(scene)
    twice = label_responses(once, Cone(zone=0.5))
    for labelled, label in ((once, "avoidance"), (twice, "neutral")):
        assert labelled.agents.select("heuristic_response", "response", "response_origin").rows() == [
            (label, "attraction", "data"),
            (label, "neutral", "model"),
            (label, label, "heuristic"),
            (None, None, None),
        ]
    assert [step.arguments["zone"] for step in twice.meta.steps] == [3, 0.5]
    assert response_agreement(twice).tracks == 2


def test_agreement_matches_a_worked_table():
    # 20 + 15 of 50 agree, and chance gives (25 * 30 + 25 * 20) / 50**2 = 0.5, so kappa is 0.4.
    first = crowd(["early swerve"] * 30, response=["avoidance"] * 20 + ["neutral"] * 10)
    second = crowd(["straight past at 1 m"] * 21, response=["avoidance"] * 5 + ["neutral"] * 15 + [None])
    for scenes in ([label_responses(first), second], {"a": first, "b": second}):
        agreement = response_agreement(scenes)
        assert agreement[:3] == pytest.approx((50, 0.7, 0.4))
        assert agreement.confusion.rows() == [
            ("avoidance", 20, 5, 0),
            ("neutral", 10, 15, 0),
            ("attraction", 0, 0, 0),
        ]
    assert response_agreement(crowd(["early swerve"], response=["avoidance"]))[:3] == (1, 1, None)
    assert response_agreement(label_responses(staged("visit"))) is None


@pytest.mark.parametrize("settings", [{"zone": 0}, {"window": math.nan}, {"phi": 15}, {"epsilon": "0.1"}])
def test_bad_settings_are_named(settings):
    with pytest.raises(AlongsideError, match=next(iter(settings))):
        Cone(**settings)


def test_navwareset_people_avoid_a_robot_more_when_it_does_not_give_way(data):
    people = []
    for scene in map(label_responses, navwareset_encounters(data).values()):
        people += [(scene.meta.site, scene.meta.condition, r) for r in scene.agents["response"].drop_nulls()]
    table = pl.DataFrame(people, ["scenario", "driving", "response"], orient="row")
    shares = {name: (pl.col("response") == name).mean() for name in ("avoidance", "neutral", "attraction")}
    summary = table.group_by("scenario", "driving").agg(pl.len(), **shares).sort("scenario", "driving")
    print(summary, table["response"].value_counts())
    for scenario in ("frontal approach", "pedestrian obstruction", "perpendicular crossing"):
        compliant, non_compliant = summary.filter(scenario=scenario)["avoidance"]
        assert non_compliant > compliant
    assert (table["response"] == "attraction").mean() < 0.05  # the scenarios are about getting past
