"""What is remembered of one person: smoothed motion, and the course they held before meeting the robot.

Points and velocities are complex numbers, x + iy. All zeros is a person who has not been seen yet.
"""

import math

import numpy as np

from alongside.jit import Record, inline

BASELINE = 1.5  # m between marks on the path; a course is the chord from the last mark but one
SHORTEST_BASELINE = 1.0  # m; 5 cm of jitter turns such a chord by 3 degrees

_MOTION = [(name, np.complex128) for name in ("half_smoothed", "place", "velocity")]
WALKER = np.dtype(
    [
        ("own", _MOTION),
        ("robot", _MOTION),
        ("older_mark", np.complex128),
        ("newer_mark", np.complex128),
        ("origin", np.complex128),  # a point of the course
        ("course", np.complex128),  # its unit direction, or 0 for someone who stood at `origin`
        ("baseline", np.float64),  # m of path that the course was taken from; 0 if there is no course
        ("time", np.float64),
        ("robot_time", np.float64),  # when the robot was last seen
        ("grace", np.float64),  # s for which a swerve still counts outside the zone
        *((name, np.float64) for name in ("standing", "facing", "swerving", "drawn", "staying", "escorting")),
        ("robot_id", np.int64),
        ("verdict", np.int8),
        ("seen", np.bool_),
        ("walked_up", np.bool_),
    ],
    align=True,
)


@inline
def dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


@inline
def length(a: complex) -> float:
    return math.sqrt(dot(a, a))  # abs() would call hypot, which is several times slower


@inline
def passing_distance(offset: complex, velocity: complex) -> float:
    """How near a walker comes to something at `offset`, at this velocity relative to it."""
    ahead = max(dot(offset, velocity), 0.0)
    return math.sqrt(max(dot(offset, offset) - ahead * ahead / (dot(velocity, velocity) + 1e-12), 0.0))


@inline
def start(motion: Record, point: complex) -> None:
    motion.half_smoothed = motion.place = point
    motion.velocity = 0j


@inline
def smooth(motion: Record, point: complex, step: float, window: float) -> None:
    """Two first-order lags in series. Steady motion comes out half a window late, at any rate."""
    rate = 1 / (step + window / 4)
    motion.half_smoothed += (point - motion.half_smoothed) * (step * rate)
    motion.velocity = (motion.half_smoothed - motion.place) * rate
    motion.place += motion.velocity * step


@inline
def forget_course(walker: Record) -> None:
    walker.older_mark = walker.newer_mark = walker.own.place
    walker.baseline = 0.0


@inline
def unswerved(walker: Record, speed: float) -> tuple[complex, complex]:
    """The robot's offset, and the velocity relative to it, had the person kept to their course."""
    place = walker.origin + walker.course * dot(walker.own.place - walker.origin, walker.course)
    return walker.robot.place - place, walker.course * speed - walker.robot.velocity


@inline
def keep_course(walker: Record, cone: Record, speed: float, distance: float) -> None:
    """Follow the person's straight stretches, but hold the course while it leads towards a nearby robot."""
    place = walker.own.place
    if walker.standing >= cone.pause:
        forget_course(walker)
        walker.origin, walker.course, walker.baseline = place, 0j, BASELINE
    if speed < cone.min_speed:
        return
    stride = place - walker.newer_mark
    if dot(stride, stride) >= BASELINE**2:
        walker.older_mark, walker.newer_mark = walker.newer_mark, place
        if dot(stride, walker.course) <= 0:  # they have set off, or turned back
            walker.baseline = 0.0
    if distance > cone.zone + cone.lead or dot(*unswerved(walker, speed)) <= 0:
        walker.baseline = 0.0
    # A course's error grows with the distance that it is carried, so a far robot needs a longer chord.
    if walker.baseline < max(SHORTEST_BASELINE, distance / 3) and distance <= cone.zone + cone.lead:
        chord = place - walker.older_mark
        baseline = length(chord)
        # A chord across a corner is no course: it must lead where the heading does, at the robot's distance.
        along = dot(chord, walker.own.velocity)
        across = dot(chord * 1j, walker.own.velocity)
        if baseline >= SHORTEST_BASELINE and abs(across) * distance < along * cone.sidestep / 2:
            walker.origin, walker.course, walker.baseline = place, chord * (1 / baseline), baseline
