"""The causal rules, which label a step from the past alone. Recorded scenes and live robots both run them."""

from alongside.analysis.responses.walker import (
    dot,
    forget_course,
    keep_course,
    length,
    passing_distance,
    smooth,
    start,
    unswerved,
)
from alongside.analysis.sightings import NOBODY
from alongside.jit import Record, inline

# Labels, in the order in which one overrides another in a track.
UNSEEN, NEUTRAL, AVOIDANCE, ATTRACTION = range(4)
NAMES = (None, "neutral", "avoidance", "attraction")

ROBOT_SPEED = 0.2  # m/s; a slower robot stands. Four standard deviations of its velocity at 5 cm jitter


@inline
def observe(walker: Record, cone: Record, time: float, point: complex, robot_id: int, robot: complex) -> int:
    """The label of a person's next step. `robot` is where the robot is, unless `robot_id` is NOBODY."""
    step = time - walker.time
    if walker.seen and step <= cone.longest_step:
        smooth(walker.own, point, step, cone.window)
    else:
        step = walker.standing = 0.0
        start(walker.own, point)
        forget_course(walker)
        walker.seen, walker.robot_id = True, NOBODY
    if time - walker.robot_time > cone.longest_step:
        walker.robot_id = NOBODY
    walker.time, speed = time, length(walker.own.velocity)
    walker.standing = _lasting(speed < cone.min_speed, walker.standing, step)
    if robot_id == NOBODY:
        if walker.robot_id == NOBODY:  # until then, the encounter waits for the robot's next position
            keep_course(walker, cone, speed, 2 * (cone.zone + cone.lead))
        return UNSEEN

    step = _follow_robot(walker, cone, robot_id, robot)
    distance = length(robot - point)
    keep_course(walker, cone, speed, distance)
    walker.verdict = max(walker.verdict, NEUTRAL)
    # Headings lag, so whoever turns back just inside the zone has left it before the turn shows.
    walker.grace = cone.window + cone.hold if distance <= cone.zone else walker.grace - step
    if walker.grace <= 0:
        _leave(walker)
        return NEUTRAL
    label = (
        _stand(walker, step) if speed < cone.min_speed else _walk(walker, cone, step, robot - point, speed)
    )
    if distance > cone.zone:
        _lose_interest(walker)
        label = NEUTRAL
    # Whoever passes behind a moving robot heads for it for a moment, so that approach must last longer.
    approach = cone.hold if walker.robot.velocity == 0 else cone.pause
    if walker.drawn >= approach or walker.staying >= cone.pause or walker.escorting >= cone.company:
        walker.verdict = ATTRACTION
    elif walker.swerving >= cone.hold:
        walker.verdict = max(walker.verdict, AVOIDANCE)
    return label


@inline
def track_label(walker: Record, cone: Record) -> int:
    """Heading for the robot is attraction only until the person swerves or passes."""
    return ATTRACTION if walker.verdict == NEUTRAL and walker.facing >= cone.hold else int(walker.verdict)


@inline
def _follow_robot(walker: Record, cone: Record, robot_id: int, robot: complex) -> float:
    """Take in the robot's position, and return the time since its last."""
    step = float(walker.time - walker.robot_time)
    if robot_id == walker.robot_id:
        smooth(walker.robot, robot, step, cone.window)
    else:
        step = walker.grace = 0.0
        start(walker.robot, robot)
        _leave(walker)
    if dot(walker.robot.velocity, walker.robot.velocity) < ROBOT_SPEED**2:
        walker.robot.velocity = 0j
    walker.robot_time, walker.robot_id = walker.time, robot_id
    return step


@inline
def _walk(walker: Record, cone: Record, step: float, offset: complex, speed: float) -> int:
    velocity, distance = walker.own.velocity, length(offset)
    relative = velocity - walker.robot.velocity
    in_cone = dot(offset, velocity) >= cone.cos_epsilon * distance * speed
    aim = passing_distance(offset, velocity)
    aimed = in_cone or aim < cone.sidestep
    pacing = length(relative) < cone.min_speed and walker.robot.velocity != 0

    swerving = drawn = False
    old_offset, old_relative = unswerved(walker, speed)
    if walker.baseline > 0 and not pacing and dot(old_offset, old_relative) > 0:
        # Both passing distances use the robot's present velocity, so its own swerve is not the person's.
        planned = passing_distance(old_offset, old_relative)
        passing = passing_distance(walker.robot.place - walker.own.place, relative)
        gain = passing - planned
        turned = dot(velocity, walker.course) < cone.cos_phi * speed
        aside = length(walker.robot.place - old_offset - walker.own.place)
        sidestepped = planned < cone.near and min(gain, aside) > cone.sidestep
        swerving = sidestepped or (turned and gain > cone.sidestep / 2)
        # A moving robot is met where it will be, but someone who sets off may just be crossing its path.
        meeting = aimed or (passing < cone.sidestep and walker.course != 0)
        drawn = turned and meeting and planned >= cone.near and gain < -cone.sidestep
    escorting = pacing and (aimed or distance <= cone.near)

    walker.swerving = _lasting(swerving, walker.swerving, step)
    walker.drawn = _lasting(drawn, walker.drawn, step)
    walker.escorting = _lasting(escorting, walker.escorting, step)
    # At arm's length the cone is narrower than the robot, and than the jitter.
    facing = in_cone or (walker.facing > 0 and aim < cone.sidestep / 2)
    walker.facing = _lasting(facing, walker.facing, step)
    # The last, slow steps before a stop have a noisy heading, so they need only keep roughly to it.
    towards = walker.facing >= cone.hold or (walker.walked_up and aim < cone.near)
    walker.walked_up, walker.staying = towards or distance <= cone.near, 0.0
    if swerving:
        return AVOIDANCE
    return ATTRACTION if facing or drawn or escorting else NEUTRAL


@inline
def _stand(walker: Record, step: float) -> int:
    offset, velocity = walker.robot.place - walker.own.place, walker.robot.velocity
    if -dot(offset, velocity) > ROBOT_SPEED * length(offset):  # the robot comes to them, and they wait
        _leave(walker)
    staying = walker.walked_up and velocity == 0
    walker.staying = _lasting(staying, walker.staying, step)
    walker.swerving = walker.drawn = walker.escorting = 0.0
    return ATTRACTION if staying else NEUTRAL


@inline
def _leave(walker: Record) -> None:
    walker.swerving = 0.0
    _lose_interest(walker)


@inline
def _lose_interest(walker: Record) -> None:
    walker.facing = walker.drawn = walker.staying = walker.escorting = 0.0
    walker.walked_up = False


@inline
def _lasting(holds: bool, so_far: float, step: float) -> float:
    """For how long something has held without a break."""
    return so_far + step if holds else 0.0
