"""The kinds of value in a scenario file, which the ROS node's and a study's share."""

from dataclasses import MISSING, fields
from typing import Annotated, Any

from pydantic import BeforeValidator, PlainValidator, ValidationInfo

from alongside.checks import check_number
from alongside.errors import AlongsideError, suggestion
from alongside.files.toml_table import UnknownKeyError
from alongside.files.validation import FORMS
from alongside.routes.routes import spell
from alongside.simulate.scenario import Goal
from alongside.world.robot import Point, Robot

FARTHEST = 1e7  # m from the origin
FULL_TURN = 6.3  # rad, rounded up. A larger yaw is probably in degrees


def _pair(given: Any, form: str, low: float, high: float) -> Point:
    if not isinstance(given, list) or len(given) != 2:
        raise AlongsideError(f"Write {form}, not {given!r}.")
    for number in given:
        check_number("Each value", number, low, high)
    return float(given[0]), float(given[1])


def _point(given: Any) -> Point:
    return _pair(given, "a point as [x, y]", -FARTHEST, FARTHEST)


def _place(given: Any, info: ValidationInfo) -> Point:
    places = info.context["places"] if info.context else {}
    if isinstance(given, str) and given not in places:
        raise AlongsideError(f"There is no place {given!r} in [places]. {suggestion(given, places)}")
    return _point(places[given] if isinstance(given, str) else given)


def _goal(given: Any, info: ValidationInfo) -> Goal:
    """A place, or one with a heading: [x, y, yaw] or [name, yaw]."""
    if not (isinstance(given, list) and given and len(given) == (2 if isinstance(given[0], str) else 3)):
        return _place(given, info)
    *place, yaw = given
    check_number("The goal's yaw, in radians,", yaw, -FULL_TURN, FULL_TURN)
    return *_place(place[0] if len(place) == 1 else place, info), float(yaw)


def _places(given: Any) -> Any:
    if isinstance(given, str) or (isinstance(given, list) and given and isinstance(given[0], int | float)):
        raise AlongsideError(f"Write a list of places, as in [{given!r}].")
    return given


def as_span(given: Any, low: float, high: float) -> Point:
    """A number, or [least, most], between which one is drawn."""
    least, most = _pair(
        given if isinstance(given, list) else [given, given], "a number or [least, most]", low, high
    )
    if least > most:
        raise AlongsideError(f"Write the lesser number first, as in {spell((most, least))}.")
    return least, most


def span(low: float, high: float) -> PlainValidator:
    return PlainValidator(lambda given: as_span(given, low, high))


def _jitter(given: Any) -> Point:
    return _pair(given if isinstance(given, list) else [given, given], "a number or [x, y]", 0, 10_000)


def _robot(given: Any) -> Robot:
    required = {field.name: field.default is MISSING for field in fields(Robot)}
    if not isinstance(given, dict):
        raise AlongsideError(FORMS["model_type"])
    for key in sorted(given.keys() - required):
        raise UnknownKeyError(key, required)
    for key in (key for key in required if required[key] and key not in given):
        raise AlongsideError(f"{key} is missing.")
    given["drive"] = str(given["drive"]).lower()
    return Robot(**given)


Corner = Annotated[Point, PlainValidator(_point)]
Place = Annotated[Point, PlainValidator(_place)]  # [x, y], or a name from [places]
Places = Annotated[list[Place], BeforeValidator(_places)]
Target = Annotated[Goal, PlainValidator(_goal)]
Targets = Annotated[list[Target], BeforeValidator(_places)]
Jitter = Annotated[Point, PlainValidator(_jitter)]  # m either way, along x and y
StatedRobot = Annotated[Robot, PlainValidator(_robot)]  # a table of Robot's own arguments
Word = BeforeValidator(lambda given: given.lower() if isinstance(given, str) else given)
