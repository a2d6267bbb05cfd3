import json

import laspy
import numpy as np
import pytest
import trimesh
from damage import check_damaged
from scanning import anywhere
from scipy.spatial.transform import Rotation

from alongside.capture.scans import Cloud, read_cloud, read_estimates, write_cloud
from alongside.errors import AlongsideError

POINTS = np.array([[0.5, 1.25, -2], [3, 4.5, 5], [6, 7, 8.75]])
ROWS = "".join(f"{x} {y} {z}\n" for x, y, z in POINTS)
MIXED = np.rec.fromarrays([POINTS[:, 2], [1, 2, 3], *POINTS.T[:2]], dtype=">f8,u1,>f4,>f4")
MIXED_HEAD = "element vertex 3\nproperty double z\nproperty uchar i\nproperty float x\nproperty float32 y\n"
FACES = "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
PCD = "# .PCD v0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nPOINTS 3\nDATA "
CLOUDS = {
    "big.ply": f"ply\nformat binary_big_endian 1.0\n{MIXED_HEAD}{FACES}".encode() + MIXED.tobytes() + b"\0",
    "text.ply": (
        "ply\nformat ascii 1.0\ncomment end_header é\nelement camera 1\nproperty float f\n"
        + f"{MIXED_HEAD}{FACES}9\n"
        + "".join(f"{z} 7 {x} {y} \n\n" for x, y, z in POINTS)
        + "3 0 1 2\n"
    )
    .replace("\n", "\r\n")
    .encode("utf-8-sig"),
    "text.pcd": f"{PCD}ascii\n{ROWS}".encode(),
    "binary.pcd": f"{PCD}binary\n".encode() + POINTS.astype("<f4").tobytes(),
    "plain.xyz": ROWS.encode(),
    "leica.pts": f"3\n{ROWS}".encode(),
    "named.csv": ("Z;X;Y\n" + "".join(f"{z};{x};{y}\n" for x, y, z in POINTS)).replace(".", ",").encode(),
}
MATRICES = np.array([anywhere(np.random.default_rng(seed)) for seed in range(4)])


def lines(rows, separator=" ", start=""):
    return "".join(
        start.format(number) + separator.join(f"{x:.6f}" for x in row) + "\n"
        for number, row in enumerate(rows)
    )


ESTIMATES = {
    "list.json": json.dumps(MATRICES.tolist()),
    "flat.json": json.dumps({"estimates": MATRICES.reshape(-1, 16).tolist(), "seed": 3}),
    "named.json": json.dumps(
        {f"{n}.jpg": {"K": np.eye(3).tolist(), "T": m.tolist()} for n, m in enumerate(MATRICES)}
    ),
    "lines.jsonl": "".join(
        json.dumps({"R": m[:3, :3].tolist(), "t": m[:3, 3].tolist()}) + "\n" for m in MATRICES
    ),
    "list.yaml": "".join(f"- {m.tolist()}\n" for m in MATRICES),
    "poses.csv": "image,qw,qx,qy,qz,tx,ty,tz\n"
    + lines(
        [[*Rotation.from_matrix(m[:3, :3]).as_quat(scalar_first=True), *m[:3, 3]] for m in MATRICES],
        ",",
        "{}.jpg,",
    ),
    "16.txt": lines(MATRICES.reshape(-1, 16)),
    "12.csv": lines(MATRICES[:, :3].reshape(-1, 12), ","),
    "named.txt": "# image, matrix\n" + lines(MATRICES.reshape(-1, 16), start="view{}.jpg "),
    "numbered.txt": lines(MATRICES[:, :3].reshape(-1, 12), start="{} "),
    "blocks.txt": "\n".join(map(lines, MATRICES)),
    "short blocks.txt": lines(MATRICES[:, :3].reshape(-1, 4)),
}


@pytest.mark.parametrize("name", CLOUDS)
def test_clouds_in_each_form(tmp_path, name):
    (tmp_path / name).write_bytes(CLOUDS[name])
    np.testing.assert_array_equal(read_cloud(tmp_path / name).points, POINTS)


def test_clouds_that_libraries_write(tmp_path):
    np.save(tmp_path / "a.npy", POINTS)
    scan = laspy.create()
    scan.x, scan.y, scan.z = POINTS.T
    scan.write(tmp_path / "a.laz")
    for name in ("a.obj", "a.ply", "a.glb"):
        trimesh.Trimesh(POINTS, [[0, 1, 2]]).export(tmp_path / name)
    for path in tmp_path.iterdir():
        np.testing.assert_allclose(read_cloud(path).points, POINTS)


def test_a_written_cloud_keeps_its_digits_and_colours(tmp_path):
    write_cloud(Cloud(POINTS + 5e6, np.eye(3) * 200), tmp_path / "a.ply")
    theirs = trimesh.load(tmp_path / "a.ply")
    np.testing.assert_array_equal(theirs.vertices, POINTS + 5e6)
    np.testing.assert_array_equal(theirs.colors[:, :3], read_cloud(tmp_path / "a.ply").colours)


@pytest.mark.parametrize("name", [*ESTIMATES, "array.npy", "arrays.npz"])
def test_estimates_in_each_form(tmp_path, name):
    np.save(tmp_path / "array.npy", MATRICES)
    np.savez(tmp_path / "arrays.npz", scores=np.ones(4), estimates=MATRICES)
    if name in ESTIMATES:
        (tmp_path / name).write_text(ESTIMATES[name], "utf-8-sig")
    np.testing.assert_allclose(read_estimates(tmp_path / name), MATRICES, atol=1e-5)


@pytest.mark.parametrize(
    ("read", "content", "problem"),
    [
        (read_cloud, b"", "no points"),
        (read_cloud, CLOUDS["big.ply"].replace(b"vertex 3", b"vertex 0"), "no points"),
        (read_cloud, b"x,y,z\n", "no points"),
        (read_cloud, CLOUDS["big.ply"][:-9], "cut off"),
        (read_cloud, CLOUDS["text.pcd"][:-14], "cut off"),
        (read_cloud, CLOUDS["big.ply"].replace(b"vertex 3", b"vertex 99999999999"), "cut off"),
        (read_estimates, b"[]", "no estimates"),
        (
            read_estimates,
            json.dumps(MATRICES.swapaxes(1, 2).tolist()).encode(),
            "estimate 1 is not a rotation",
        ),
        (read_estimates, json.dumps([np.eye(4).tolist(), [[1, 0, 0, 0], [0, 1, 0]]]).encode(), "no 4 by 4"),
        (read_estimates, lines(MATRICES.reshape(-1, 4)[:-1]).encode(), "3 rows of 4"),
        (read_estimates, lines(np.ones((2, 7))).encode(), "7 numbers in a row"),
    ],
)
def test_mistakes_are_named(tmp_path, read, content, problem):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(AlongsideError, match=problem):
        read(tmp_path / "file")


def test_estimates_that_are_no_rigid_motions_count_as_wild(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([[np.nan] * 16, [7] * 16, *MATRICES.tolist()]))
    np.testing.assert_allclose(read_estimates(tmp_path / "a.json"), [*np.full((2, 4, 4), np.nan), *MATRICES])


@pytest.mark.parametrize("name", [*CLOUDS, *ESTIMATES])
def test_damage_gives_a_result_or_a_message(tmp_path, name):
    (path := tmp_path / name).write_bytes(CLOUDS.get(name) or ESTIMATES[name].encode())
    check_damaged(path, lambda: (read_cloud if name in CLOUDS else read_estimates)(path), 8)
