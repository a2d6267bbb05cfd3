"""The causal rules' state for one person: smoothed motion, and their course before they met the robot.

Points and velocities are complex numbers, x + iy. All zeros is a person who has not been seen yet.
"""

import math

import numpy as np

from alongside.jit import Record, inline

BASELINE = 1.5  # m between marks on the path; a course is the chord from the last mark but one
SHORTEST_BASELINE = 1.0  # m; 5 cm of jitter turns such a chord by 3 degrees

_MOTION = [(name, np.complex128) for name in ("half_smoothed", "place", "velocity")]
PERSON_STATE = np.dtype(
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
        *(
            (name, np.float64)
            for name in ("standing", "facing", "swerving", "approaching", "staying", "following")
        ),
        ("robot_id", np.int64),
        ("response", np.int8),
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
    """How near a person comes to something at `offset`, at this velocity relative to it."""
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
def forget_course(person: Record) -> None:
    person.older_mark = person.newer_mark = person.own.place
    person.baseline = 0.0


@inline
def on_course(person: Record, speed: float) -> tuple[complex, complex]:
    """The robot's offset, and the velocity relative to it, had the person kept to their course."""
    place = person.origin + person.course * dot(person.own.place - person.origin, person.course)
    return person.robot.place - place, person.course * speed - person.robot.velocity


@inline
def keep_course(person: Record, cone: Record, speed: float, distance: float) -> None:
    """Follow the person's straight stretches, but hold the course while it leads towards a nearby robot."""
    place = person.own.place
    if person.standing >= cone.pause:
        forget_course(person)
        person.origin, person.course, person.baseline = place, 0j, BASELINE
    if speed < cone.min_speed:
        return
    stride = place - person.newer_mark
    if dot(stride, stride) >= BASELINE**2:
        person.older_mark, person.newer_mark = person.newer_mark, place
        if dot(stride, person.course) <= 0:  # they have set off, or turned back
            person.baseline = 0.0
    if distance > cone.zone + cone.lead or dot(*on_course(person, speed)) <= 0:
        person.baseline = 0.0
    # A course's error grows with the distance that it is carried, so a far robot needs a longer chord.
    if person.baseline < max(SHORTEST_BASELINE, distance / 3) and distance <= cone.zone + cone.lead:
        chord = place - person.older_mark
        baseline = length(chord)
        # A chord across a corner is no course: it must lead where the heading does, at the robot's distance.
        along = dot(chord, person.own.velocity)
        across = dot(chord * 1j, person.own.velocity)
        if baseline >= SHORTEST_BASELINE and abs(across) * distance < along * cone.sidestep / 2:
            person.origin, person.course, person.baseline = place, chord * (1 / baseline), baseline
