"""Laser scans as the messages of a bag."""

import numpy as np
from bag_writing import header
from laser_scans import legs, ranges_of

ANGLES, TIMES = np.radians(np.arange(-135, 135, 0.5)), np.arange(30) / 10


def scans(topic="/scan", frame="laser", mount=(0.2, 0, 0), sign=1):
    """The robot drives from (-1, 0) along +x at 0.5 m/s. Someone walks from (3, -1) along +y at 1 m/s."""
    beams = {"angle_min": ANGLES[0], "angle_increment": ANGLES[1] - ANGLES[0], "range_max": 20.0}
    for time in TIMES:
        pose = np.add((0.5 * time - 1, 0, 0), mount)
        ranges = ranges_of(legs(3 + 1j * (time - 1), 1j, time), pose, sign * ANGLES)
        yield topic, "sensor_msgs/msg/LaserScan", header(time, frame) | beams | {"ranges": ranges}
