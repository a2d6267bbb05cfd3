"""Alignment from estimates of which 40% are wild, beside small_gicp from the same start.

python benchmarks/alignment.py DATA [--trials 50] [--only sample,kitchen,...]
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import small_gicp

from alongside.capture.aria.mps import read_points
from alongside.capture.scans import Cloud, PoorFitError, align, read_cloud, write_cloud
from alongside.world.transforms.matrices import inverse, moved

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from scanning import anywhere, error_of, estimates_of, kitchen, semi_dense_kitchen

OUTDOORS, INDOORS = (1, 0.5, 0.25, 0.1), (0.2, 0.1, 0.05)  # the peer's voxels
VOXELS = {"sample": OUTDOORS, "thinned": OUTDOORS, "mps": INDOORS, "kitchen": INDOORS}


def cases(data):
    """Each makes a source, a target, the truth, and the place at which the error is taken."""
    source, target = (read_cloud(data / f"small_gicp_pair/{n}.ply").points for n in ("source", "target"))
    reference = np.loadtxt(data / "small_gicp_pair/T_target_source.txt")
    points = read_points(data / "aria_mps_sample/global_points.csv.gz")
    low, high = np.quantile(points[:, 0], (0.25, 0.75))

    def semi_dense(rng):
        one, other = np.array_split(rng.permutation(points), 2)
        one = one[one[:, 0] < high]
        return one + rng.normal(0, 0.01, one.shape), other[other[:, 0] > low], np.eye(4), points.mean(0)

    def made_up(rng):
        scan, sparse = kitchen(rng, 1000), semi_dense_kitchen(rng)
        return scan[scan[:, 0] < 4.5], sparse[sparse[:, 0] > 1], np.eye(4), (2.5, 2, 1)

    def thinned(rng):
        return *(cloud[rng.random(len(cloud)) < 1 / 16] for cloud in (source, target)), reference, (0, 0, 0)

    whole = source, target, reference, (0, 0, 0)
    return {"sample": lambda _: whole, "thinned": thinned, "mps": semi_dense, "kitchen": made_up}


def peer(source, target, start, voxels):
    """Point-to-plane from coarse to fine."""
    for voxel in voxels:
        options = {"downsampling_resolution": voxel, "max_correspondence_distance": 3 * voxel}
        start = small_gicp.align(
            target, source, start, registration_type="PLANE_ICP", **options
        ).T_target_source
    return start


def trial(make, voxels, seed, count, shared):
    """Metres, degrees and CPU seconds, ours and then the peer's."""
    rng = np.random.default_rng(seed)
    source, target, truth, at = make(rng)
    source, truth = moved(away := anywhere(rng), source), truth @ inverse(away)
    estimates, begun = estimates_of(truth, rng, count, shared=shared), time.process_time()
    try:
        found = align(source, target, estimates)
        ours = error_of(found.transform, truth, at)
    except PoorFitError as refusal:
        found, ours = refusal.alignment, (np.inf, np.inf)
    ended = time.process_time()
    theirs = error_of(peer(source, np.array(target, float), found.initial, voxels), truth, at)
    return (*ours, ended - begun), (*theirs, time.process_time() - ended)


def large():
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        write_cloud(Cloud(kitchen(rng, 250_000)), path := Path(folder, "scan.ply"))
        sparse, estimates, begun = semi_dense_kitchen(rng), estimates_of(np.eye(4), rng), time.process_time()
        found = align(scan := read_cloud(path), sparse, estimates)
        metres, degrees = error_of(found.transform, np.eye(4), (2.5, 2, 1))
    seconds = time.process_time() - begun
    print(f"{len(scan.points):,} points: {100 * metres:.2f} cm, {degrees:.3f}°, {seconds:.1f} s with reading")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--trials", type=int, default=50)
    parser.add_argument("--only", default="sample,thinned,mps,kitchen,large")
    options = parser.parse_args()
    print(
        "case, estimates, error of the good ones: within 3 cm and 0.3°, worst cm, worst degrees, median CPU s"
    )
    for name, make in cases(options.data).items():
        kinds = [(20, False), (20, True), (3, False), (3, True)] if name == "sample" else [(20, True)]
        for number, (count, shared) in enumerate(kinds if name in options.only else ()):
            seeds = range(number * options.trials, (number + 1) * options.trials)
            results = np.array([trial(make, VOXELS[name], seed, count, shared) for seed in seeds])
            for who, (metres, degrees, seconds) in zip(
                ("ours", "small_gicp"), results.transpose(1, 2, 0), strict=True
            ):
                print(
                    f"{name}, {count}, {'shared' if shared else 'independent'}, {who}: "
                    f"{np.sum((metres < 0.03) & (degrees < 0.3))} of {options.trials}, "
                    f"{100 * metres.max():.1f}, {degrees.max():.2f}, {np.median(seconds):.3f}",
                    flush=True,
                )
    if "large" in options.only:
        large()


if __name__ == "__main__":
    main()
