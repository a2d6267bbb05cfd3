import itertools
import math

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alongside import read_scene
from alongside.analysis.groups import Grouping, companions, detect_groups, group_agreement
from alongside.errors import AlongsideError
from alongside.world.scene import Scene

# Where each starts, as a complex number; their velocity; and when.
STREET = {
    "pair 1": (0, 1.3, 0),
    "pair 2": (0.7j, 1.3, 0),
    "oncoming": (13 - 0.6j, -1.3, 0),
    "overtaking": (-3 + 1.4j, 2.0, 0),
    "later": (0, 1.3, 20),
    "trio 1": (10j, 1, 3),
    "trio 2": (11j, 1, 3),
    "trio 3": (12j, 1, 3),
    "aloof": (14.2j, 1, 3),
    "waiting 1": (30j, 0, 0),
    "waiting 2": (30.6j, 0, 0),
}
GROUPS = {("pair 1", "pair 2"), ("trio 1", "trio 2", "trio 3")}


def tracks(walkers, rate=10, seconds=10):
    """Nobody's clock ticks with anybody else's."""
    frames = []
    for index, (agent, (start, velocity, when)) in enumerate(walkers.items()):
        time = np.arange(index * 0.37 % 1 / rate, seconds, 1 / rate)
        place = start + velocity * time + 0j
        frames.append(pl.DataFrame({"agent": agent, "time": when + time, "x": place.real, "y": place.imag}))
    return pl.concat(frames)


def members(scene, column="detected_group"):
    return {tuple(names) for names in scene.agents.drop_nulls(column).group_by(column).agg("agent")["agent"]}


@given(
    st.floats(2.5, 120), st.floats(0, math.tau), st.complex_numbers(max_magnitude=1e6), st.floats(-1e9, 2e9)
)
def test_groups_do_not_depend_on_rate_origin_orientation_or_jitter(rate, turn, origin, clock):
    street = tracks(STREET, rate)
    jitter = np.random.default_rng(0).normal(0, 0.05, (len(street), 2))
    place = (street.select("x", "y").to_numpy() + jitter) @ [1, 1j] * np.exp(1j * turn) + origin
    moved = street.with_columns(pl.col("time") + clock, x=place.real, y=place.imag)
    assert members(detect_groups(Scene(moved))) == GROUPS


def test_batches_do_not_change_the_result(monkeypatch):
    monkeypatch.setattr(companions, "BATCH", 3)
    assert members(detect_groups(Scene(tracks(STREET)))) == GROUPS


@pytest.mark.parametrize(
    ("settings", "sizes"),
    [
        (Grouping(max_distance=0.8), [2]),
        (Grouping(max_distance=2.5), [2, 4]),
        (Grouping(min_time=11), []),
        (Grouping(max_velocity_difference=1, min_share=0.2), [3, 3]),
        (Grouping(max_velocity_difference=1), [2, 3]),
        (Grouping(max_company=2), [2]),
    ],
)
def test_each_setting_counts(settings, sizes):
    assert sorted(map(len, members(detect_groups(Scene(tracks(STREET)), settings)))) == sizes


def test_a_second_run_replaces_the_first():
    once = detect_groups(Scene(tracks(STREET)))
    assert members(once, "group") == GROUPS
    assert once.agents["group_origin"].to_list() == [g and "detected" for g in once.agents["group"]]
    assert detect_groups(once).agents.equals(once.agents)
    assert group_agreement(once) is None
    assert members(detect_groups(once, Grouping(max_distance=0.8)), "group") == {("pair 1", "pair 2")}


def test_the_datas_groups_are_kept_and_scored():
    names = ["pair 1", "pair 2", "never seen", "trio 1", "trio 2", "waiting 1", "waiting 2"]
    scene = Scene(tracks(STREET), pl.DataFrame({"agent": names, "group": list("aaabbcc")}))
    with pytest.raises(AlongsideError, match="detect_groups"):
        group_agreement(scene)
    twice = detect_groups(detect_groups(scene))
    assert twice.agents["group"].equals(scene.agents["group"])
    assert twice.agents["group_origin"].to_list() == [g and "data" for g in scene.agents["group"]]
    assert members(twice) == GROUPS
    assert group_agreement(twice) == pytest.approx((2 / 4, 2 / 3, 4 / 7))
    assert group_agreement(detect_groups(scene, Grouping(min_time=99))) == (None, 0, 0)


def test_a_robot_is_nobodys_companion():
    scene = Scene(tracks(STREET), pl.DataFrame({"agent": ["pair 2"], "kind": ["robot"]}))
    assert members(detect_groups(scene)) == {("trio 1", "trio 2", "trio 3")}


def test_nobody_keeps_company_while_out_of_view():
    unseen = (pl.col("agent") == "pair 2") & pl.col("time").is_between(1, 9)
    assert members(detect_groups(Scene(tracks(STREET).filter(~unseen)))) == {("trio 1", "trio 2", "trio 3")}


def test_a_marching_crowd_is_no_group():
    crowd = {f"{x} {y}": (0.8 * (x + 1j * y), 1, 0) for x, y in itertools.product(range(20), range(5))}
    assert members(detect_groups(Scene(tracks(crowd)))) == set()


@pytest.mark.parametrize("rows", [0, 1])
def test_a_scene_without_a_walk(rows):
    scene = detect_groups(Scene(tracks(STREET).head(rows)))
    assert scene.agents["detected_group"].to_list() == [None] * rows


@pytest.mark.parametrize("wrong", [{"max_distance": 0}, {"min_share": 1.1}, {"max_company": 2.5}])
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(AlongsideError, match=next(iter(wrong))):
        Grouping(**wrong)


@pytest.mark.parametrize("sequence", ["seq_eth", "seq_hotel"])
def test_agreement_with_eths_groups(data, sequence):
    scene = detect_groups(read_scene(data / "eth_original" / sequence / "obsmat.txt"))
    found, true = (
        {pair for group in members(scene, column) for pair in itertools.combinations(group, 2)}
        for column in ("detected_group", "group")
    )
    assert group_agreement(scene).f1 == pytest.approx(2 * len(found & true) / (len(found) + len(true)))
    assert group_agreement(scene).f1 >= 0.8
