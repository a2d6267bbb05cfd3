"""Whether a class name, such as "child" or "mobile robot", means a person, a robot or something else."""

import re

import polars as pl

from alongside.formats.common.names import PEOPLE, THINGS

HUMANS = {
    *PEOPLE,
    *("persons", "pedestrians", "humans", "adult", "adults", "child", "children", "kid", "toddler", "teen"),
    *("teenager", "man", "men", "woman", "women", "male", "female", "boy", "girl", "elderly", "senior"),
    *("walker", "runner", "jogger", "visitor", "participant", "subject", "student", "teacher", "parent"),
    *("customer", "shopper", "passenger", "bystander", "staff", "worker", "operator", "experimenter"),
    *("nurse", "doctor", "patient", "player", "user", "carrier"),
}
ROBOTS = {"amr", "agv", "ugv", "turtlebot", "tiago", "pepper", "nao", "jackal", "husky", "hsr", "spot"}
NOT = r"(^| )(no|non|not|with|without) ?(a |the )?"


def kinds_of(classes: pl.Series, *, may_be_roles: bool = False) -> pl.Series:
    """The kind for each agent's class. An unknown class is "other".

    With `may_be_roles`, an unknown class is taken for a person's role and gives "person". That does not apply
    if the data also has a class such as "person".
    """
    names = {*classes} - {None}
    are_roles = may_be_roles and not any(name.lower() in PEOPLE for name in names)
    kinds = {name: _kind(name) or ("person" if are_roles else "other") for name in names}
    return pl.Series("kind", [kinds.get(name) for name in classes], pl.String)


def names_a_robot(name: str) -> bool:
    """True for "robot2", but not for "no robot", "robotics" or "robot operator"."""
    text = " ".join(words := _words(name))
    is_mentioned = "robot" in text and not re.search(f"{NOT}robot|robotics", text)
    return is_mentioned and words[-1] not in HUMANS


def _kind(name: str) -> str | None:
    text = " ".join(words := _words(name))
    if names_a_robot(name) or (words and {*words} <= ROBOTS):
        return "robot"
    if re.search(rf"{NOT}(person|human|pedestrian)\b| on (a )?({'|'.join(THINGS)})\b", text):
        return "other"  # such as "person on vehicle"
    if HUMANS & {*words}:
        return "person"
    return "other" if words and words[-1] in THINGS else None


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", name.lower())
