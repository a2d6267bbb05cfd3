import numpy as np
import pytest

from alongside import AlongsideError, read_scene


def day(mm=1):
    return "".join(
        f"1351038300.{101 + 40 * i},9450100,{(-4000 + 50 * i) * mm},{2000 * mm},1650.5,1250.0,0.01,-0.5\n"
        for i in range(4)
    )


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "atc.csv").write_text(text)
        return read_scene(tmp_path / "atc.csv", **options)

    return read


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (day(), {}),
        (day().replace(",", ";").replace(".", ","), {}),
        ("time,person_id,x,y,z,velocity,motion_angle,facing_angle\n" + day(), {}),
        (day(mm=0.001), {"unit": "m"}),
    ],
)
def test_the_clock_is_exact_and_positions_are_in_metres(read, text, options):
    scene = read(text, **options)
    assert scene.meta.steps[0].arguments["format"] == "atc"
    assert scene.start_ns == 1351038300_101_000_000
    np.testing.assert_allclose(scene.tracks["time"], [0, 0.04, 0.08, 0.12], rtol=1e-15)
    np.testing.assert_allclose(
        scene.tracks.select("x", "y", "yaw"), [(-4 + i / 20, 2, -0.5) for i in range(4)]
    )
    assert scene.agents["agent"].to_list() == ["9450100"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (day(), {"unit": "m"}, "1250 m/s.*--unit"),
        (day(mm=0.001), {}, "read in mm.*--unit"),
        (day()[:-22], {}, "line 4.*cut off"),
        (day().replace(".141", ".101"), {}, "lines 1 and 2"),
        (day().replace("1351038300.141", "1351038300141"), {}, "line 2.*no Unix time"),
    ],
)
def test_mistakes_are_named(read, text, options, message):
    with pytest.raises(AlongsideError, match=f"atc.csv.*{message}"):
        read(text, **options)
