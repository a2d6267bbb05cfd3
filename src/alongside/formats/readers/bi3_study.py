"""What the Bi³ study's files do not say: its rooms, robots, conditions and split, from its authors' code."""

from typing import NamedTuple

from alongside.world.workspace import Workspace

PERSON_RADIUS = 0.46  # m, in the authors' analysis
# From the files' names for the conditions to the paper's.
CONDITIONS = {"blind": "np", "static": "st"} | {name: name for name in ("np", "st", "cv", "hst", "cohan")}

Points = tuple[tuple[float, float], ...]


class Bi3Site(NamedTuple):
    robot_type: str
    robot_radius: float
    bounds: tuple[float, float, float, float]  # of the floor between the stations
    stations: Points
    robot_goals: Points
    last_of: dict[str, int]  # the last experiment of each part of the split

    @property
    def workspace(self) -> Workspace:
        return Workspace.box(*self.bounds)

    @property
    def places(self) -> dict[str, tuple[float, float]]:
        named = {"station": self.stations, "robot goal": self.robot_goals}
        return {f"{name} {at}": point for name, points in named.items() for at, point in enumerate(points)}

    def split(self, experiment: int) -> str | None:
        return next((name for name, last in self.last_of.items() if experiment <= last), None)


SITES = {
    "um": Bi3Site(
        "Stretch",
        0.24,
        (-1.75, -1.75, 1.75, 1.75),
        ((-2.0, -1.4), (0.0, -2.0), (2.0, -0.4), (2.0, 0.5), (0.0, 2.05), (-2.05, 1.45)),
        ((-1.5, -1.4), (-0.1, -1.45), (1.38, -0.4), (1.33, 0.48), (-0.05, 1.45), (-1.55, 1.45)),
        {"train": 13, "val": 15, "test": 17},
    ),
    "laas": Bi3Site(
        "PR2",
        0.47,
        (3.0, 14.0, 6.5, 17.5),
        ((6.73, 17.1), (4.84, 17.7), (2.82, 16.0), (2.82, 15.1), (4.82, 13.7), (6.73, 14.4)),
        ((5.8, 16.9), (4.85, 16.9), (3.66, 16.0), (3.66, 15.0), (4.85, 14.45), (5.8, 14.5)),
        {"train": 14, "val": 17, "test": 20},
    ),
}
