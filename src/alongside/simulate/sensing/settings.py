"""The faults of a robot's people tracker, localisation and base."""

import math
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, ClassVar

from alongside.errors import AlongsideError, suggestion, within
from alongside.files.settings import CheckedSettings, setting
from alongside.files.toml_file import or_none
from alongside.world.robot import Robot
from alongside.world.timeline import EPSILON

POSE_ERRORS = {"position_error", "yaw_error", "drift_time", "pose_jump", "pose_jump_rate"}
TRACKER_FAULTS = ("people_hide", "new_id_after", "id_switch_rate", "false_rate")  # a scanner has its own


@dataclass(frozen=True, kw_only=True)
class Sensing(CheckedSettings):
    """What a simulated robot senses, and how its base lags. The defaults are exact; None means no limit."""

    usual_limits: ClassVar = {"ge": 0, "le": 10}

    range: float | None = setting(None, ge=0.1, le=1000)  # m between centres
    field_of_view: float | None = setting(None, ge=0.01, le=6.2832)  # rad, centred on the robot's heading
    # With it, the sensor is a 2D lidar that feeds a `LaserTracker`.
    beam_spacing: float | None = setting(None, ge=0.001, le=0.1)  # rad
    walls_hide: bool = False
    people_hide: float = 0.0  # m: a nearer person's centre this close to the line of sight hides someone
    miss_chance: float = setting(0.0, le=1)  # for each person in each report, or for each beam
    noise: float = 0.0  # m, the standard deviation on each axis...
    noise_per_metre: float = 0.0  # ...and what each metre of distance adds to it
    new_id_after: float | None = None  # s unseen
    id_switch_rate: float = 0.0  # per second, at which someone in plain view gets a new id
    false_rate: float = 0.0  # false people per second
    report_rate: float | None = setting(None, ge=0.1, le=1000)  # Hz; at most once per tick
    latency: float = setting(0.0, le=5)  # s from when a report was true until it arrives

    position_error: float = 0.0  # m, the standard deviation on each axis
    yaw_error: float = setting(0.0, le=0.5)  # rad, likewise
    drift_time: float = setting(2.0, ge=0.01, le=1000)  # s, the correlation time of both
    pose_jump: float = 0.1  # m
    pose_jump_rate: float = 0.0  # per second
    exact_pose_without_walls: bool = False  # with no map to be wrong about, only odometry matters

    # These three apply where the robot states none.
    max_acceleration: float | None = setting(None, ge=0.01, le=1000)  # m/s²
    max_turn_acceleration: float | None = setting(None, ge=0.01, le=1000)  # rad/s²
    delay: float = setting(0.0, le=2)  # s
    reports_velocity: bool = False
    watch_time: float = 0.0  # s for which the robot stands and senses before the episode begins

    def check(self) -> None:
        if self.beam_spacing and (given := [name for name in TRACKER_FAULTS if getattr(self, name)]):
            raise AlongsideError(
                f"{given[0]} does not apply to a scanner (beam_spacing). Start from the preset laser."
            )

    @property
    def name(self) -> str:
        return next((name for name, preset in PRESETS.items() if preset == self), "custom")

    def changed(self, changes: Mapping[str, Any]) -> "Sensing":
        """A copy with these values. A pose error that is asked for applies without walls too."""
        known = [field.name for field in fields(self)]
        for name in changes.keys() - known:
            raise AlongsideError(f"There is no key {name!r}. {suggestion(str(name), [*known, 'preset'])}")
        implied = {"exact_pose_without_walls": False} if any(map(changes.get, POSE_ERRORS)) else {}
        return replace(self, **implied | {name: or_none(value) for name, value in changes.items()})

    def describe(self) -> dict[str, Any]:
        """Its name and values, to be stored with a run."""
        return {"name": self.name, **asdict(self)}

    def base_of(self, robot: Robot, stated: Collection[str] = ()) -> Robot:
        """Give the robot this sensing's acceleration limits and delay, unless it has or `stated` its own."""
        names = ("max_acceleration", "max_turn_acceleration", "delay")
        return replace(
            robot, **{n: getattr(self, n) for n in names if not (getattr(robot, n) or n in stated)}
        )

    def lead_ticks(self, tick: float) -> int:
        """For how many ticks the sensors have run when an episode begins, so that a report has arrived."""
        return math.ceil(self.watch_time / tick - EPSILON) + math.ceil(self.latency / tick - EPSILON)


EXACT = Sensing()
FIELD = Sensing(
    range=8.0,
    walls_hide=True,
    people_hide=0.2,
    miss_chance=0.1,
    noise=0.04,
    noise_per_metre=0.01,
    new_id_after=0.55,
    false_rate=0.5,
    report_rate=10.0,
    latency=0.2,
    position_error=0.05,
    yaw_error=math.radians(1),
    pose_jump_rate=0.1,
    exact_pose_without_walls=True,
    max_acceleration=1.0,
    max_turn_acceleration=3.0,
    delay=0.1,
    reports_velocity=True,
    watch_time=1.0,
)
LASER = replace(
    FIELD,
    range=12.0,
    beam_spacing=math.radians(0.5),
    people_hide=0.0,
    miss_chance=0.02,
    noise=0.01,
    noise_per_metre=0.002,
    new_id_after=None,
    false_rate=0.0,
    latency=0.1,
)
PRESETS = {"exact": EXACT, "field": FIELD, "laser": LASER}

SensingLike = Sensing | str | Mapping[str, Any] | None


def as_sensing(given: SensingLike, otherwise: Sensing = EXACT) -> Sensing:
    """From a name, or from a mapping of changes to its "preset" or else to `otherwise`."""
    if given is None or isinstance(given, Sensing):
        return given or otherwise
    with within("sensing"):
        changes = dict(given) if isinstance(given, Mapping) else {"preset": given}
        if (name := changes.pop("preset", None)) is not None and str(name).lower() not in PRESETS:
            raise AlongsideError(f"There is no preset {name!r}. {suggestion(str(name), PRESETS)}")
        return PRESETS.get(str(name).lower(), otherwise).changed(changes)
