import numpy as np
import polars as pl
import pytest

from alongside import AlongsideError, read_scene


@pytest.fixture
def read(tmp_path):
    def read(rows, **options):
        np.savetxt(tmp_path / "walk.txt", rows)
        return read_scene(tmp_path / "walk.txt", **options)

    return read


def eth_ucy(step=10, scale=1):
    return [(step * i, 7, 0.5 * i * scale, 2 * scale) for i in range(1, 4)]


def obsmat(step=6, speed=1.25):
    return [(step * i, 7, 0.5 * i, 0, 2, speed, 0, 0) for i in range(1, 4)]


@pytest.mark.parametrize(
    ("rows", "options", "recorded"),
    [
        (eth_ucy(), {}, ("eth_ucy", 25, "m")),
        (eth_ucy()[::-1], {}, ("eth_ucy", 25, "m")),
        (eth_ucy(step=1), {"fps": 2.5}, ("eth_ucy", 2.5, "m")),
        (eth_ucy(scale=100), {"unit": "cm"}, ("eth_ucy", 25, "cm")),
        (eth_ucy(scale=1000), {"unit": "mm"}, ("eth_ucy", 25, "mm")),
        (obsmat(), {}, ("obsmat", 15, "m")),
        (obsmat(step=10), {}, ("obsmat", 25, "m")),
        (obsmat(speed=0), {"fps": 15}, ("obsmat", 15, "m")),
    ],
)
def test_seconds_and_metres(read, rows, options, recorded):
    scene = read(rows, **options)
    np.testing.assert_allclose(
        scene.tracks.select("time", "x", "y"), [(0.4, 0.5, 2), (0.8, 1, 2), (1.2, 1.5, 2)]
    )
    assert scene.agents.select("agent", "kind").rows() == [("7", "person")]
    assert scene.meta.source == "walk.txt"
    assert scene.meta.steps[0].arguments == dict(zip(("format", "fps", "unit"), recorded, strict=True))


def test_a_given_rate_overrides_the_usual_one(read):
    assert read(eth_ucy(), fps=10).tracks["time"].to_list() == [1, 2, 3]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (eth_ucy(step=1), "Give --fps.*--fps 2.5"),
        (eth_ucy(step=6), "Give --fps.*--fps 15"),
        (eth_ucy()[:1], "Give --fps"),
        (obsmat(speed=2), "Give --fps"),  # its velocities put the rows 0.25 s apart
        (obsmat(speed=0), "Give --fps"),
        (eth_ucy(scale=100), "125 m/s.*--unit"),
        ([*eth_ucy(), (20, 7, 9, 9)], "lines 2 and 4: Agent '7' has two positions at 0.8 s"),
        ([*eth_ucy(), (0.4, 7, 9, 9)], "line 4.*whole number"),
        ([*eth_ucy(), (10, 2**53 + 1, 9, 9)], "line 4.*whole number"),  # would merge with its neighbour
        ([*obsmat(), (24, 7, 2, 2, 0, 1.25, 0, 0)], "line 4: the fourth column is not 0"),
    ],
)
def test_it_asks_rather_than_guesses(read, rows, message):
    with pytest.raises(AlongsideError, match=f"walk.txt.*{message}"):
        read(rows)


def test_the_original_eth_sequence_has_its_known_statistics(data):
    tracks = read_scene(data / "eth_original/seq_eth/obsmat.txt").tracks
    time, x, y = (pl.col(name) for name in ("time", "x", "y"))
    durations = tracks.group_by("agent").agg(time.max() - time.min())["time"].to_numpy()
    speeds = tracks.select(((x.diff() ** 2 + y.diff() ** 2).sqrt() / time.diff()).over("agent")).to_series()
    assert len(durations) == 360
    assert speeds.median() == pytest.approx(1.471, abs=5e-4)
    assert (durations.mean(), durations.std()) == pytest.approx((9.50, 5.43), abs=5e-3)


@pytest.mark.parametrize(
    ("pattern", "y_column"),
    [("eth_ucy/[a-z]*.txt", 3), ("eth_original/seq_hotel/obsmat.txt", 4), ("ucy_original/*/obsmat.txt", 4)],
)
def test_real_files_agree_with_numpy(data, pattern, y_column):
    files = sorted(data.glob(pattern))
    assert files
    for file in files:
        expected = np.loadtxt(file, usecols=(0, 1, 2, y_column)) / [25, 1, 1, 1]
        found = read_scene(file, fps=25 if file.stem == "biwi_eth" else None).tracks.select(
            "time", pl.col("agent").cast(float), "x", "y"
        )
        np.testing.assert_allclose(found.sort("time", "agent"), sorted(expected.tolist()), rtol=1e-14)


@pytest.mark.parametrize("part", [slice(None), slice(-1000, None)])
def test_the_benchmarks_eth_file_has_its_true_rate_under_any_name(data, read, part):
    rows = np.loadtxt(data / "eth_ucy/biwi_eth.txt")[part]
    assert read(rows).packed.usual_step == pytest.approx(10 / 15)
