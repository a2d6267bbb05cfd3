"""How people respond to a robot (PeRoI, section IV-A3), and how often each response is seen (Table IV)."""

import numpy as np

from alongside.forces.bodies import Records
from alongside.forces.walls import Walls, is_hidden
from alongside.jit import Record, inline
from alongside.world.categories import RESPONSES

AVOIDANCE, NEUTRAL, ATTRACTION = range(len(RESPONSES))
ROBOT_RANGE = 12.0  # m within which the robot force acts
SOCIAL_ZONE = 3.0  # m within which a robot attracts
ATTRACTION_TIME = 5.0  # s for which someone who is attracted heads for the robot
STAND_OFF = 0.4  # m between surfaces at which the attracted stop
AT_GOAL = 0.5  # m from the goal, within which the heading fades

# Percent attracted and percent avoiding, by robot and whether it moved. The others were neutral.
OBSERVED = {
    ("hsr", False): (4.39, 27.17),
    ("mpo700", False): (1.6, 33.95),
    ("go1", False): (7.82, 26.39),
    ("go1", True): (7.96, 26.1),
}


def response_mix(robot_type: str | None = None, moving: bool = False) -> dict[str, float]:
    """The share of each response: as observed for this robot, or the mean of all rows for any other."""
    name = "".join(filter(str.isalnum, robot_type or "")).lower()
    row = OBSERVED.get((name, moving)) or OBSERVED.get((name, False))
    rows = [row] if row else list(OBSERVED.values())
    attraction, avoidance = (sum(column) / len(rows) / 100 for column in zip(*rows, strict=True))
    return dict(zip(RESPONSES, (avoidance, 1 - avoidance - attraction, attraction), strict=True))


@inline
def aim(
    walker: Record, robots: Records, walls: Walls, seconds: float, blocking: bool, responds: bool
) -> None:
    """Start a step: pick the nearest robot, and head for the goal or, if attracted, for that robot.

    With `blocking`, walls hide robots. Without `responds`, nobody is attracted.
    """
    nearest, walker.robot = np.float64(ROBOT_RANGE), -1
    for row, robot in enumerate(robots):
        x, y = robot.x - walker.x, robot.y - walker.y
        distance = np.sqrt(x * x + y * y)
        if distance < nearest and not (blocking and is_hidden(walls, walker.x, walker.y, x, y)):
            nearest, walker.robot = distance, row

    x, y = walker.target_x - walker.x, walker.target_y - walker.y
    walker.remaining = np.sqrt(x * x + y * y) + walker.beyond
    may_be_drawn = responds and walker.response == ATTRACTION and walker.attracted < ATTRACTION_TIME - 1e-9
    if may_be_drawn and (walker.attracted > 0 or nearest < SOCIAL_ZONE):
        walker.attracted += seconds
        if walker.robot >= 0:
            robot = robots[walker.robot]
            x, y = robot.x - walker.x, robot.y - walker.y
            walker.remaining = max(nearest - walker.radius - robot.radius - STAND_OFF, 0.0)
    scale = min(walker.remaining / AT_GOAL, 1.0) / np.sqrt(x * x + y * y + 1e-18)
    walker.heading_x, walker.heading_y = scale * x, scale * y
    walker.drive_x = walker.drive_y = walker.social_x = walker.social_y = walker.nearest = 0.0
