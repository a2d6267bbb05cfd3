"""Stepping a force model in a workspace. Predictors, training and the simulator all move people with this."""

from alongside.forces.bodies import NOBODY, PERSON_RADIUS, Records
from alongside.forces.model import ForceModel
from alongside.forces.neighbours import PEOPLE_RANGE, sort_into_cells
from alongside.forces.stepping import advance
from alongside.forces.walls import index_walls
from alongside.jit import in_parts
from alongside.world.workspace import Workspace


class Engine:
    """By default people move by the forces alone, as in a prediction, in steps of up to 0.4 s.

    `solid` makes it a simulation (see `contact`), with `noise` in m/s per √s and steps of up to 0.1 s.
    """

    def __init__(
        self,
        model: ForceModel,
        workspace: Workspace | None = None,
        *,
        solid: bool = False,
        noise: float = 0.0,
        radius: float = PERSON_RADIUS,
    ) -> None:
        self._model, self._walls, self._bodies = (
            model.packed,
            tuple(index_walls(workspace)),
            (solid, float(noise)),
        )
        self._range = min(2 * radius + model.felt_gap, PEOPLE_RANGE)

    def step(
        self, walkers: Records, seconds: float, others: Records = NOBODY, robots: Records = NOBODY
    ) -> None:
        """Move `walkers` in place, among `others` and `robots` as they are at the step's start."""
        grid, rows, groups = sort_into_cells(walkers, others, self._range)
        given = ((grid, robots, self._walls, groups), seconds, *self._bodies)
        in_parts(lambda part: advance(self._model, walkers, part, *given), rows)
