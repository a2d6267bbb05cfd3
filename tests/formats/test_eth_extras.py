import numpy as np
import pytest

from alongside import AlongsideError, read_scene

MAP = """<Trial xmlns="urn:maps"><Lines>
<Line x1="0" y1="5" x2="2" y2="5"/><Line x1="2" y1="5" x2="2" y2="7"/><Line x1="2" y1="7" x2="0" y2="5"/>
<Line x1="-3" y1="0" x2="-3" y2="9"/></Lines><Circles><Circle x="9" y="0" radius="0.5"/></Circles></Trial>"""


@pytest.fixture
def read(tmp_path):
    def read(name, text, **options):
        metre = 100 if options.get("unit") == "cm" else 1
        rows = [
            (6 * i, agent, 0.5 * i * metre, 0, agent * metre, 1.25 * metre, 0, 0)
            for i in range(3)
            for agent in range(1, 8)
        ]
        np.savetxt(tmp_path / "obsmat.txt", rows)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_scene(tmp_path / "obsmat.txt", **options)

    return read


@pytest.mark.parametrize("start", ["", "\ufeff", "4\n"])
def test_lines_that_share_an_id_are_one_group(read, start):
    scene = read("groups.txt", start + " 2 1\r\n \r\n5 3\r\n5 2 2\r\n6 99\r\n")
    assert scene.agents["group"].to_list() == ["1", "1", "1", None, "1", None, None]
    assert scene.meta.left_out == {"group member without a track": 1}


def test_destinations_are_places_and_not_goals(read):
    scene = read("destinations.txt", "0 -2.7e+05\n 1.5e+01 5.5\n")
    assert scene.meta.places == {"destination 2": (15, 5.5)}
    assert scene.meta.left_out == {"destination that is only a direction": 1}
    assert scene.agents["goal"].is_null().all()


@pytest.mark.parametrize(("unit", "scale"), [("m", 1), ("cm", 0.01)])
def test_closed_lines_are_solid(read, unit, scale):
    points = np.array([(1.5, 5.5), (-2, 1), (7, 0)]) * scale
    clearance = read("map.xml", MAP, unit=unit).workspace.clearance(points)
    np.testing.assert_allclose(clearance, np.array([0, 1, 1.5]) * scale, atol=2e-3)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("groups.txt", "1 2\n3 four\n", "groups.txt, line 2"),
        ("destinations.txt", "1 2\n3 4\n5 x\n", "destinations.txt, line 3"),
        ("map.xml", MAP[:90], "map.xml is cut off.*line 2"),
        ("map.xml", MAP.replace('radius="0.5"', ""), "map.xml: Circle 1 needs"),
    ],
)
def test_a_damaged_file_is_named(read, name, text, message):
    with pytest.raises(AlongsideError, match=message):
        read(name, text)


@pytest.mark.parametrize("folder", ["eth_original/seq_eth", "eth_original/seq_hotel", "ucy_original/zara02"])
def test_real_groups_and_walls_fit_the_tracks(data, folder):
    scene = read_scene(data / folder / "obsmat.txt")
    groups = dict(scene.agents.select("agent", "group").drop_nulls().rows())
    lines = [line.split() for line in (data / folder / "groups.txt").read_text().splitlines() if line.strip()]
    assert groups.keys() == {member for line in lines for member in line}
    assert all(len({groups[member] for member in line}) == 1 for line in lines)
    clearance = scene.workspace.clearance(scene.tracks.select("x", "y").to_numpy())
    assert np.quantile(clearance, 0.005) > 0.1
    assert clearance.min() < 0.5
