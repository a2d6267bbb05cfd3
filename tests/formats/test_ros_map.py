import numpy as np
import pytest
import shapely
import yaml
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from alongside.errors import AlongsideError
from alongside.formats.readers.ros_map import read_map

USUAL = {"resolution": 0.5, "origin": [0, 0, 0], "negate": 0, "occupied_thresh": 0.65, "free_thresh": 0.196}


def write_map(folder, pixels, image="map.pgm", dtype=np.uint8, **fields):
    Image.fromarray(np.array(pixels, dtype)).save(folder / image)
    (folder / "map.yaml").write_text(yaml.safe_dump(USUAL | {"image": image} | fields))
    return folder / "map.yaml"


def floor_of(workspace):
    return workspace.boundary.difference(shapely.union_all(workspace.obstacles))


def free_cells(workspace, shape, resolution=0.5, origin=(0, 0, 0)):
    row, column = np.indices(shape)
    centres = (column + 0.5 + 1j * (shape[0] - row - 0.5)) * resolution * np.exp(1j * origin[2])
    return shapely.contains_xy(floor_of(workspace), centres.real + origin[0], centres.imag + origin[1])


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12), fill=st.nothing()), st.floats(-4, 4))
def test_any_pattern_is_exact_to_the_cell(tmp_path_factory, free, yaw):
    free[0, 0] = True
    workspace = read_map(write_map(tmp_path_factory.mktemp("map"), free * 254, origin=[3, -2, yaw]))
    assert (free_cells(workspace, free.shape, origin=(3, -2, yaw)) == free).all()
    assert floor_of(workspace).area == pytest.approx(free.sum() * 0.25)


def test_a_room_with_a_pillar_has_eight_edges(tmp_path):
    pixels = np.pad(np.full((20, 30), 254), 3, constant_values=205)
    pixels[8:12, 9:11] = 0
    workspace = read_map(write_map(tmp_path, pixels))
    assert len(workspace.edges) == 8
    assert workspace.boundary.bounds == (1.5, 1.5, 16.5, 11.5)
    assert [obstacle.bounds for obstacle in workspace.obstacles] == [(4.5, 7, 5.5, 9)]


@pytest.mark.parametrize(
    ("pixels", "fields", "free"),
    [
        ([0, 205, 206, 255], {}, [0, 0, 1, 1]),
        ([0, 49, 50, 255], {"negate": 1}, [1, 1, 0, 0]),
        ([0, 205, 254], {"free_thresh": 0.25, "mode": "trinary"}, [0, 0, 1]),  # as Nav2 saves a map
        ([190, 205, 254], {"free_thresh": 0.25, "mode": "Scale"}, [0, 1, 1]),
        ([0, 1, 100, 255], {"mode": "raw"}, [1, 0, 0, 0]),
        ([300, 50_000, 65_000], {"dtype": np.uint16}, [0, 0, 1]),
        ([300, 50_000, 65_000], {"dtype": np.uint16, "image": "map.png"}, [0, 0, 1]),
        ([[255] * 4, [255, 255, 255, 0], [255, 255, 0, 255]], {"image": "map.png"}, [1, 0, 0]),
    ],
)
def test_which_shades_are_free(tmp_path, pixels, fields, free):
    workspace = read_map(write_map(tmp_path, [pixels], **fields))
    assert free_cells(workspace, (1, len(free)))[0].tolist() == free


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"resolution": 0}, "map.yaml, resolution"),
        ({"origin": [1, 2]}, "map.yaml, origin"),
        ({"mode": "binary"}, "map.yaml, mode"),
        ({"negate": 1}, "no cell .* is free"),
    ],
)
def test_a_wrong_field_is_named(tmp_path, fields, message):
    with pytest.raises(AlongsideError, match=message):
        read_map(write_map(tmp_path, [[254]], **fields))


@pytest.mark.parametrize("image", ["map.pgm", "map.png"])
def test_broken_files_are_named(tmp_path, image):
    path = write_map(tmp_path, np.random.default_rng(0).integers(256, size=(40, 40)), image)
    with pytest.raises(AlongsideError, match="Give the YAML file"):
        read_map(tmp_path / image)
    (tmp_path / image).write_bytes((tmp_path / image).read_bytes()[:500])
    with pytest.raises(AlongsideError, match=f"{image} is missing, cut off"):
        read_map(path)
    path.write_text("image: a\norigin: [1, 2\nnegate: 0")
    with pytest.raises(AlongsideError, match="line 3"):
        read_map(path)


@pytest.mark.parametrize("name", ["laas", "tb3_sandbox"])
def test_real_maps_match_their_pixels(data, name):
    path = data / "ros_maps" / f"{name}.yaml"
    fields = yaml.safe_load(path.read_text())
    with Image.open(path.with_name(fields["image"])) as image:
        free = (255 - np.asarray(image)) / 255 < 0.196
    assert (free_cells(read_map(path), free.shape, 0.05, fields["origin"]) == free).all()
