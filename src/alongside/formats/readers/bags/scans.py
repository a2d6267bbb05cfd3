"""The laser scans that a bag holds."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from alongside.formats.common.ros_fields import header_of
from alongside.formats.readers.bags.messages import Bag
from alongside.world.arrays import Floats

LASER_SCAN = "sensor_msgs/LaserScan"


class BagScan(NamedTuple):
    topic: str
    frame: str
    stamp: int  # ns; when it was logged, if its header has none
    ranges: Floats  # NaN outside the scanner's limits
    angles: Floats


def read_scans(bag: Bag, topics: Collection[str]) -> Iterator[BagScan]:
    """In the order in which they were logged."""
    for topic, logged, scan in bag.messages(topics):
        (frame, stamp), ranges = header_of(scan), np.array(scan.ranges, float)
        ranges[(ranges < scan.range_min) | (ranges >= scan.range_max)] = np.nan
        angles = scan.angle_min + scan.angle_increment * np.arange(len(ranges))
        yield BagScan(topic, frame, stamp or logged, ranges, angles)
