"""The first stage: a map from the glasses' pictures and poses, and the scanner's pictures placed in it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from alongside.capture.scans.views import PosedImage
from alongside.errors import AlongsideError
from alongside.extras import needing
from alongside.world.arrays import Floats, Ints
from alongside.world.transforms.matrices import dots, inverse, rigid, unit

with needing("aria", "Localising images"):
    import pycolmap

MAP_VIEWS, QUERIES = 150, 60  # at most, chosen to be far apart
PARTNERS, SHORTEST_BASE = 5, 0.1  # views that each is matched with, and m between the two
FEATURES, LARGEST_SIDE = 2048, 1280
RAY_ERROR = 0.006  # rad
FEWEST_INLIERS = 15
Descriptors = NDArray[np.float32]  # (n, 128), of length 1


class Features(NamedTuple):
    pixels: Floats
    descriptors: Descriptors


def localise(
    scanner: Sequence[PosedImage], glasses: Sequence[PosedImage], on_view: Callable[[], None] = lambda: None
) -> Floats:
    """Estimate the transform from the scanner's world to the glasses', once for each picture: (n, 4, 4)."""
    options = pycolmap.FeatureExtractionOptions(sift={"max_num_features": FEATURES, "first_octave": 0})
    extractor = pycolmap.FeatureExtractor.create(options, pycolmap.Device.cpu)

    def features_of(view: PosedImage) -> Features:
        bitmap = pycolmap.Bitmap.from_array(view.picture())
        scale = max(max(bitmap.width, bitmap.height) / LARGEST_SIDE, 1)
        if scale > 1:
            bitmap.rescale(round(bitmap.width / scale), round(bitmap.height / scale))
        keypoints, descriptors = extractor.extract(bitmap)
        on_view()
        pixels = scale * np.reshape([(point.x, point.y) for point in keypoints], (-1, 2))
        return Features(
            pixels, unit(descriptors.data.reshape(-1, 128).astype(float) + 1e-6).astype(np.float32)
        )

    mapped = spread_out(glasses, MAP_VIEWS)
    landmarks, descriptors = _build_map(mapped, list(map(features_of, mapped)))
    estimates = []
    for view in spread_out(scanner, QUERIES):
        features = features_of(view)
        own, known = _matches(features.descriptors, descriptors)
        settings = {
            "ransac": {"random_seed": 0, "max_error": 2 * RAY_ERROR * view.camera.mean_focal_length()}
        }
        found = pycolmap.estimate_and_refine_absolute_pose(
            features.pixels[own],
            landmarks[known],
            view.camera,
            pycolmap.AbsolutePoseEstimationOptions(settings),
        )
        if found and found["num_inliers"] >= FEWEST_INLIERS:
            pose = found["cam_from_world"]
            estimates.append(inverse(view.pose @ rigid(pose.rotation.matrix(), pose.translation)))
    if not estimates:
        raise AlongsideError(
            f"None of the scanner's pictures was found among the map's {len(landmarks)} landmarks. Both must "
            "show the same textured surfaces, and the glasses must move. Or give --estimates."
        )
    return np.array(estimates)


def spread_out(views: Sequence[PosedImage], most: int) -> list[PosedImage]:
    """Choose `most` views by farthest-point sampling. A radian of rotation counts as a metre."""
    if len(views) <= most:
        return list(views)
    places = np.array([view.pose[:3, 2:].ravel() for view in views])
    chosen, distances = [0], np.full(len(views), np.inf)
    while len(chosen) < most:
        distances = np.minimum(distances, np.linalg.norm(places - places[chosen[-1]], axis=1))
        chosen.append(int(distances.argmax()))
    return [views[number] for number in sorted(set(chosen))]


def _build_map(views: list[PosedImage], features: list[Features]) -> tuple[Floats, Descriptors]:
    """Triangulate landmarks. Return each one's position, and the mean of its descriptors."""
    if len(views) < 2:
        raise AlongsideError(f"The glasses have {len(views)} pictures with poses. A map needs at least two.")
    owners = np.repeat(np.arange(len(views)), [len(one.pixels) for one in features])
    pixels, descriptors = map(np.concatenate, zip(*features, strict=True))
    links = np.hstack([np.empty((2, 0), int), *_links(views, features)])
    tracks = connected_components(coo_array((np.ones(links.shape[1]), links), (len(owners),) * 2), False)[1]
    poses = [pycolmap.Rigid3d(inverse(view.pose)[:3]) for view in views]
    settings = {"min_tri_angle": np.radians(2), "ransac": {"max_error": RAY_ERROR, "random_seed": 0}}
    options, linked = pycolmap.EstimateTriangulationOptions(settings), np.unique(links)
    linked = linked[np.argsort(tracks[linked], kind="stable")]
    places, mean_descriptors = [], []
    for rows in np.split(linked, np.flatnonzero(np.diff(tracks[linked])) + 1) if len(linked) else ():
        seen_from, cameras = [poses[one] for one in owners[rows]], [views[one].camera for one in owners[rows]]
        if found := pycolmap.estimate_triangulation(pixels[rows], seen_from, cameras, options):
            places.append(found["xyz"])
            mean_descriptors.append(descriptors[rows[found["inliers"]]].mean(0))
    return np.reshape(places, (-1, 3)), unit(np.reshape(mean_descriptors, (-1, 128))).astype(np.float32)


def _links(views: list[PosedImage], features: list[Features]) -> Iterator[Ints]:
    """For each pair of nearby views, yield the matches that obey the epipolar constraint, as (2, n) rows."""
    firsts = np.cumsum([0] + [len(one.pixels) for one in features])
    centres, ahead = (
        np.array([view.pose[:3, 3] for view in views]),
        np.array([view.pose[:3, 2] for view in views]),
    )
    bases = np.linalg.norm(centres[:, None] - centres, axis=2)
    costs = np.where(
        bases < SHORTEST_BASE, np.inf, bases + 2 * np.linalg.norm(ahead[:, None] - ahead, axis=2)
    )
    pairs = {
        (min(a, b), max(a, b))
        for a, row in enumerate(costs)
        for b in row.argsort()[:PARTNERS]
        if row[b] < np.inf
    }
    for a, b in sorted(pairs):
        own, other = _matches(features[a].descriptors, features[b].descriptors)
        across = np.cross(_rays(views[a], features[a].pixels[own]), unit(centres[b] - centres[a]))
        missed = np.abs(dots(across, _rays(views[b], features[b].pixels[other])))
        meet = missed < RAY_ERROR * np.linalg.norm(across, axis=1)
        yield np.array([firsts[a] + own[meet], firsts[b] + other[meet]])


def _rays(view: PosedImage, pixels: Floats) -> Floats:
    flat = np.asarray(view.camera.cam_from_img(pixels)).reshape(-1, 2)
    return unit(np.column_stack([flat, np.ones(len(flat))]) @ view.pose[:3, :3].T)


def _matches(some: Descriptors, others: Descriptors) -> tuple[Ints, Ints]:
    """Match descriptors by Lowe's ratio test. Return the matched rows of each."""
    if len(others) < 2:
        return np.empty(0, int), np.empty(0, int)
    similarity, rows = some @ others.T, np.arange(len(some))
    best = similarity.argmax(1)
    first, similarity[rows, best] = similarity[rows, best], -1
    clear = 1 - first < 0.85**2 * (1 - similarity.max(1))
    return rows[clear], best[clear]
