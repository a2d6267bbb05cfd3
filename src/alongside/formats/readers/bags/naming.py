"""What the name of a topic or frame says about it. ROS has only conventions for this."""

import re

from alongside.formats.common.names import PEOPLE

PERSON = {*PEOPLE, "persons", "humans", "pedestrians", "participant", "subject", "actor", "helmet"}
CROWD = PERSON | {"agent", "agents", "rigid", "tracked", "tracks"}
# A robot's own estimate of where it is.
ESTIMATE = {"robot", "base", "odom", "odometry", "amcl", "ekf", "ukf", "slam", "localization", "groundtruth"}
FILLER = {
    "pose",
    "stamped",
    "current",
    "filtered",
    "combined",
    "global",
    "local",
    "ground",
    "truth",
    "toolbox",
}
ROBOT = ESTIMATE | {"turtlebot", "tb", "stretch", "tiago", "pepper", "jackal", "husky", "hsr", "hsrb", "spot"}
THING = {"tag", "marker", "aruco", "object", "obstacle", "table", "chair", "box", "door", "dock", "cart"}
GOAL_WORDS = {
    "goal",
    "subgoal",
    "initialpose",
    "clicked",
    "waypoint",
    "waypoints",
    "setpoint",
    "carrot",
    "lookahead",
}
GOAL_WORDS |= {"cmd", "command", "desired", "reference", "plan", "predicted", "prediction", "predictions"}
PART = {"camera", "laser", "lidar", "imu", "gps", "wheel", "joint", "link", "gripper", "ee", "tool", "target"}
WORLDS = {"map", "odom", "world", "earth", "utm", "combined", "origin", "vision"}
BASE = re.compile(r"(^|[/_])base(_footprint|_link)?$|(^|/)body$")


def words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def has_word(name: str, vocabulary: set[str]) -> bool:
    return not vocabulary.isdisjoint(words(name))


def kind_of(name: str, otherwise: str = "person") -> str:
    kinds = {"person": PERSON, "robot": ROBOT, "other": THING}
    return next((kind for kind, vocabulary in kinds.items() if has_word(name, vocabulary)), otherwise)


def is_base(frame: str) -> bool:
    return BASE.search(frame) is not None


def is_world(frame: str) -> bool:
    """Such as map, odom and robot1/odom_frame."""
    return not WORLDS.isdisjoint([word for word in words(frame) if word != "frame"][-1:])


def is_body(name: str) -> bool:
    """Whether it may name a whole body: it has no word for a goal, or for a robot's sensor or part."""
    return not has_word(name, GOAL_WORDS) and (has_word(name, PERSON) or not has_word(name, PART))


def is_own_pose(topic: str) -> bool:
    """Whether it is the recording robot's own pose, such as amcl_pose, which names nobody."""
    return set(words(topic)) <= ESTIMATE | FILLER and not re.search(r"\d", topic)


def numbered_owner(topic: str) -> str:
    """The robot2 of robot2/odom."""
    return found[1] if (found := re.match(r"([^/]*\d)/", topic)) else ""
