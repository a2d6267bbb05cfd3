"""Tracks from detections that have no ids, matched from message to message as the ROS node does."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from alongside.formats.common.association import IdAssigner, are_distinct
from alongside.formats.common.ros_types import MARKERS, MOST_BODIES
from alongside.formats.readers.bags.frames import BagFrameTree
from alongside.formats.readers.bags.messages import UNNAMED, Stream


def with_names(streams: list[Stream], tree: BagFrameTree) -> Iterator[Stream]:
    assigners = defaultdict[str, IdAssigner](IdAssigner)  # one for a topic, so that it gives no name twice
    for stream in streams:
        if stream.key.member == UNNAMED:
            assigners[stream.key.topic].forget()
            yield from _matched(stream, tree, assigners[stream.key.topic])
        else:
            yield stream


def _matched(stream: Stream, tree: BagFrameTree, assigner: IdAssigner) -> Iterator[Stream]:
    """Distances are measured in the root frame, since the sensor may move. The poses stay as they came."""
    key, stamps, poses = stream
    places = tree.transform(poses, stamps, key.frame, tree.root(key.frame))[:, :2, 3]
    is_placed = np.isfinite(places).all(axis=1)
    # Those without a place or a stamp of their own keep no name, and are counted or refused later.
    rows_of = defaultdict[str, list[int]](list, {UNNAMED: np.flatnonzero(~is_placed).tolist()})
    placed, is_stamped = np.flatnonzero(is_placed), stamps.any()
    for rows in np.split(placed, np.flatnonzero(np.diff(stamps[placed])) + 1) if len(placed) else ():
        if len(rows) > MOST_BODIES or not is_stamped:
            rows_of[UNNAMED] += rows.tolist()
            continue
        if key.type == MARKERS:
            kept = rows[are_distinct(places[rows])]
        else:  # a message may have been sent twice
            kept = rows[np.sort(np.unique(places[rows], axis=0, return_index=True)[1])]
        names = assigner.name(places[kept], (stamps[kept[0]] - stamps[0]) / 1e9)
        for name, row in zip(names, kept, strict=True):
            rows_of[name].append(row)
    for name, own in rows_of.items():
        if own:
            yield Stream(key._replace(member=name), stamps[np.sort(own)], poses.take(np.sort(own)))
