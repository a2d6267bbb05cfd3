"""The causal rules, which label a step from the past alone. Recorded scenes and live robots both run them."""

from alongside.analysis.responses.person_state import (
    dot,
    forget_course,
    keep_course,
    length,
    on_course,
    passing_distance,
    smooth,
    start,
)
from alongside.analysis.robot_positions import NOBODY
from alongside.jit import Record, inline

# Labels, in the order in which one overrides another in a track.
UNSEEN, NEUTRAL, AVOIDANCE, ATTRACTION = range(4)
NAMES = (None, "neutral", "avoidance", "attraction")

ROBOT_SPEED = 0.2  # m/s; a slower robot stands. Four standard deviations of its velocity at 5 cm jitter


@inline
def observe(person: Record, cone: Record, time: float, point: complex, robot_id: int, robot: complex) -> int:
    """The label of a person's next step. `robot` is where the robot is, unless `robot_id` is NOBODY."""
    step = time - person.time
    if person.seen and step <= cone.longest_step:
        smooth(person.own, point, step, cone.window)
    else:
        step = person.standing = 0.0
        start(person.own, point)
        forget_course(person)
        person.seen, person.robot_id = True, NOBODY
    if time - person.robot_time > cone.longest_step:
        person.robot_id = NOBODY
    person.time, speed = time, length(person.own.velocity)
    person.standing = _lasting(speed < cone.min_speed, person.standing, step)
    if robot_id == NOBODY:
        if person.robot_id == NOBODY:  # until then, the encounter waits for the robot's next position
            keep_course(person, cone, speed, 2 * (cone.zone + cone.lead))
        return UNSEEN

    step = _follow_robot(person, cone, robot_id, robot)
    distance = length(robot - point)
    keep_course(person, cone, speed, distance)
    person.response = max(person.response, NEUTRAL)
    # Headings lag, so whoever turns back just inside the zone has left it before the turn shows.
    person.grace = cone.window + cone.hold if distance <= cone.zone else person.grace - step
    if person.grace <= 0:
        _leave(person)
        return NEUTRAL
    label = (
        _stand(person, step) if speed < cone.min_speed else _walk(person, cone, step, robot - point, speed)
    )
    if distance > cone.zone:
        _lose_interest(person)
        label = NEUTRAL
    # Whoever passes behind a moving robot heads for it for a moment, so that approach must last longer.
    approach = cone.hold if person.robot.velocity == 0 else cone.pause
    if person.approaching >= approach or person.staying >= cone.pause or person.following >= cone.company:
        person.response = ATTRACTION
    elif person.swerving >= cone.hold:
        person.response = max(person.response, AVOIDANCE)
    return label


@inline
def track_label(person: Record, cone: Record) -> int:
    """Heading for the robot is attraction only until the person swerves or passes."""
    return ATTRACTION if person.response == NEUTRAL and person.facing >= cone.hold else int(person.response)


@inline
def _follow_robot(person: Record, cone: Record, robot_id: int, robot: complex) -> float:
    """Take in the robot's position, and return the time since its last."""
    step = float(person.time - person.robot_time)
    if robot_id == person.robot_id:
        smooth(person.robot, robot, step, cone.window)
    else:
        step = person.grace = 0.0
        start(person.robot, robot)
        _leave(person)
    if dot(person.robot.velocity, person.robot.velocity) < ROBOT_SPEED**2:
        person.robot.velocity = 0j
    person.robot_time, person.robot_id = person.time, robot_id
    return step


@inline
def _walk(person: Record, cone: Record, step: float, offset: complex, speed: float) -> int:
    velocity, distance = person.own.velocity, length(offset)
    relative = velocity - person.robot.velocity
    in_cone = dot(offset, velocity) >= cone.cos_epsilon * distance * speed
    aim = passing_distance(offset, velocity)
    aimed = in_cone or aim < cone.sidestep
    pacing = length(relative) < cone.min_speed and person.robot.velocity != 0

    swerving = approaching = False
    old_offset, old_relative = on_course(person, speed)
    if person.baseline > 0 and not pacing and dot(old_offset, old_relative) > 0:
        # Both passing distances use the robot's present velocity, so its own swerve is not the person's.
        planned = passing_distance(old_offset, old_relative)
        passing = passing_distance(person.robot.place - person.own.place, relative)
        gain = passing - planned
        turned = dot(velocity, person.course) < cone.cos_phi * speed
        aside = length(person.robot.place - old_offset - person.own.place)
        sidestepped = planned < cone.near and min(gain, aside) > cone.sidestep
        swerving = sidestepped or (turned and gain > cone.sidestep / 2)
        # A moving robot is met where it will be, but someone who sets off may just be crossing its path.
        meeting = aimed or (passing < cone.sidestep and person.course != 0)
        approaching = turned and meeting and planned >= cone.near and gain < -cone.sidestep
    following = pacing and (aimed or distance <= cone.near)

    person.swerving = _lasting(swerving, person.swerving, step)
    person.approaching = _lasting(approaching, person.approaching, step)
    person.following = _lasting(following, person.following, step)
    # At arm's length the cone is narrower than the robot, and than the jitter.
    facing = in_cone or (person.facing > 0 and aim < cone.sidestep / 2)
    person.facing = _lasting(facing, person.facing, step)
    # The last, slow steps before a stop have a noisy heading, so they need only keep roughly to it.
    towards = person.facing >= cone.hold or (person.walked_up and aim < cone.near)
    person.walked_up, person.staying = towards or distance <= cone.near, 0.0
    if swerving:
        return AVOIDANCE
    return ATTRACTION if facing or approaching or following else NEUTRAL


@inline
def _stand(person: Record, step: float) -> int:
    offset, velocity = person.robot.place - person.own.place, person.robot.velocity
    if -dot(offset, velocity) > ROBOT_SPEED * length(offset):  # the robot comes to them, and they wait
        _leave(person)
    staying = person.walked_up and velocity == 0
    person.staying = _lasting(staying, person.staying, step)
    person.swerving = person.approaching = person.following = 0.0
    return ATTRACTION if staying else NEUTRAL


@inline
def _leave(person: Record) -> None:
    person.swerving = 0.0
    _lose_interest(person)


@inline
def _lose_interest(person: Record) -> None:
    person.facing = person.approaching = person.staying = person.following = 0.0
    person.walked_up = False


@inline
def _lasting(holds: bool, so_far: float, step: float) -> float:
    """For how long something has held without a break."""
    return so_far + step if holds else 0.0
