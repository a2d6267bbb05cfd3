"""For a replay: the robot's gap to people at each tick, what it touched, and the outcome in words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from alongside.analysis.bodies import Body
from alongside.report.comparison import CONTACTS
from alongside.runs import Episode, RunInfo
from alongside.runs.scores import score
from alongside.world.arrays import Floats, Ints, Mask
from alongside.world.scene import Scene


class PeopleInView(NamedTuple):
    """The people who are in view at each tick. A column holds one person at a time."""

    positions: Floats  # (ticks, columns, 2), NaN for nobody
    indices: Ints  # (ticks, columns): each column's index into `names` and `radii`
    names: Sequence[str]
    radii: Floats


class Contacts(NamedTuple):
    gaps: Floats  # (ticks,): between the robot's surface and the nearest person's; infinite without one
    people: Mask  # (ticks, columns): who is touched
    anything: Mask  # (ticks,): a wall counts too
    outcome: str  # in words


def contacts_in(
    info: RunInfo, episode: Episode, scene: Scene, poses: Floats, people: PeopleInView
) -> Contacts:
    in_view = np.isfinite(people.positions[:, :, 0])
    gaps, hits = np.full(in_view.shape, np.inf), np.zeros(len(poses), np.bool_)
    if info.robot:
        body, radii = Body.of_robot(info.robot, poses), people.radii[people.indices[in_view]]
        gaps[in_view] = body.during(in_view.nonzero()[0]).gaps_to_discs(people.positions[in_view], radii)
        if info.allow_contact and scene.workspace:
            hits = body.wall_gaps(scene.workspace) <= 0
    # If contacts end the episode, any earlier overlap was excused by the scenario's rules, and is not shown.
    touched = (gaps < 0) & info.allow_contact
    outcome: str = "time-out" if episode.outcome == "timeout" else episode.outcome
    if episode.outcome == "collision":
        kind = score(info, episode, scene, [0])["contact"]
        outcome, hits[-1] = CONTACTS[kind].label.lower() + " by someone" * (kind == "struck"), True
        if kind != "hit_wall" and in_view[-1].any():
            nearest = gaps[-1].argmin()
            touched[-1, nearest] = True
            outcome += f" ({people.names[people.indices[-1, nearest]]})"
    return Contacts(gaps.min(axis=1, initial=np.inf), touched, hits | touched.any(axis=1), outcome)
