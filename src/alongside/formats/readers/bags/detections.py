"""Tracks from detections that have no ids, matched from message to message as the ROS node does."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from alongside.formats.common.matching import Namer, are_distinct
from alongside.formats.common.ros_types import MARKERS, MOST_BODIES
from alongside.formats.readers.bags.frames import Tree
from alongside.formats.readers.bags.messages import UNNAMED, Stream


def with_names(streams: list[Stream], tree: Tree) -> Iterator[Stream]:
    namers = defaultdict[str, Namer](Namer)  # one for a topic, so that it gives no name twice
    for stream in streams:
        if stream.label.member == UNNAMED:
            namers[stream.label.topic].forget()
            yield from _matched(stream, tree, namers[stream.label.topic])
        else:
            yield stream


def _matched(stream: Stream, tree: Tree, namer: Namer) -> Iterator[Stream]:
    """Distances are measured in the root frame, since the sensor may move. The poses stay as they came."""
    label, stamps, poses = stream
    places = tree.carry(poses, stamps, label.frame, tree.root(label.frame))[:, :2, 3]
    is_placed = np.isfinite(places).all(axis=1)
    # Those without a place or a stamp of their own keep no name, and are counted or refused later.
    rows_of = defaultdict[str, list[int]](list, {UNNAMED: np.flatnonzero(~is_placed).tolist()})
    placed, is_stamped = np.flatnonzero(is_placed), stamps.any()
    for rows in np.split(placed, np.flatnonzero(np.diff(stamps[placed])) + 1) if len(placed) else ():
        if len(rows) > MOST_BODIES or not is_stamped:
            rows_of[UNNAMED] += rows.tolist()
            continue
        if label.type == MARKERS:
            kept = rows[are_distinct(places[rows])]
        else:  # a message may have been sent twice
            kept = rows[np.sort(np.unique(places[rows], axis=0, return_index=True)[1])]
        names = namer.name(places[kept], (stamps[kept[0]] - stamps[0]) / 1e9)
        for name, row in zip(names, kept, strict=True):
            rows_of[name].append(row)
    for name, own in rows_of.items():
        if own:
            yield Stream(label._replace(member=name), stamps[np.sort(own)], poses.take(np.sort(own)))
