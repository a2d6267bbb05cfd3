"""Walking beside a real person, in the place of their real companion. See docs/benchmarks/navigation.md.

python benchmarks/accompanying.py --data ETH_UCY [--tuning] [--folds DIR]
"""

import argparse
import zlib
from dataclasses import replace
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import polars as pl
from field import DATA, REPORTED, TUNING

from alongside import Accompany, Scene, read_scene
from alongside.analysis.groups import detect_groups
from alongside.cli.settings import parse_changes
from alongside.plan import Settings
from alongside.simulate import WithPlanner
from alongside.simulate.episode import play
from alongside.simulate.replay import PERSON_RADIUS, ROBOT, TICK, RecordedPeople
from alongside.simulate.scenario import Case
from alongside.simulate.sensing import as_sensing
from alongside.world.timeline import Timeline

FOLDS = REPORTED | {"biwi_eth": "eth"}
SHORTEST, WALKING, REACH = 4.0, 0.3, 4  # s together; m/s; ticks to either side, for the way that they walk


def cases(path, sensing, alone):
    """One for each pair, with the track of the one whose place the robot takes, from where they are."""
    scene = detect_groups(read_scene(path))
    timeline, lead = Timeline(scene), sensing.lead_ticks(TICK)
    robot, pieces = (
        sensing.base_of(replace(ROBOT, max_speed=1.8)),
        {one.agent: one for one in timeline.pieces},
    )
    groups = scene.agents.drop_nulls("group").group_by("group", maintain_order=True).agg("agent")
    for other, replaced in groups.filter(pl.col("agent").list.len() == 2)["agent"]:
        both = pieces[other], pieces[replaced]
        start, end = max(one.times[0] for one in both) + lead * TICK, min(one.times[-1] for one in both)
        if (ticks := int((end - start) / TICK)) * TICK < SHORTEST:
            continue
        times = start + TICK * np.arange(ticks + 1)
        walk, real = (np.interp(times, one.times, one.positions @ (1, 1j)) for one in both)
        # The robot is wider than a person. Where it would overlap the other, it starts further out.
        offset = real[0] - walk[0]
        place = walk[0] + offset * max(0.7 / abs(offset), 1)
        during = timeline.between(start - lead * TICK, end)
        if alone:
            during = Timeline(Scene(scene.tracks.filter(agent=other)))
        others = during.at(times[:1], without=replaced).positions[0] @ (1, 1j)
        if (abs(others - place) < robot.radius + PERSON_RADIUS + 0.1).any():
            continue
        case = Case(
            name=f"{path.stem}/{replaced}",
            seed=zlib.crc32(replaced.encode()),
            robot=robot,
            start=(place.real, place.imag, float(np.angle(walk[REACH] - walk[0]))),
            goal=(1e6, 1e6),  # the walk ends with the recording
            goal_tolerance=0.1,
            accompany=Accompany(other),
            person_radius=PERSON_RADIUS,
            tick=TICK,
            ticks=ticks,
            people=partial(RecordedPeople, during, replaced, start, lead, ticks),
            sensing=sensing,
        )
        yield case, walk, real


def abreast(walk, beside):
    """The ticks for which `beside` is abreast, and those for which the person walks. It may end early."""
    padded = np.pad(walk, REACH, mode="reflect", reflect_type="odd")
    velocity = (padded[2 * REACH :] - padded[: -2 * REACH]) / (2 * REACH * TICK)
    offset = (beside - walk[: len(beside)]) * np.exp(-1j * np.angle(velocity[: len(beside)]))
    walks = abs(velocity) > WALKING
    is_abreast = (abs(offset.real) <= 0.5) & (abs(offset) >= 0.7) & (abs(offset) <= 1.4)
    return (is_abreast & walks[: len(beside)]).sum(), walks.sum()


def episode(case, walk, real, controller):
    played = play(case, controller.start(case))
    robot = np.array([complex(*moment.pose[:2]) for moment in played.moments])
    offsets = played.moments[-1].positions @ (1, 1j) - robot[-1]
    touched = offsets[abs(offsets) < case.robot.radius + PERSON_RADIUS]
    is_hit = played.outcome == "collision"
    drove = is_hit and (((robot[-1] - robot[-2]) / TICK * touched.conj()).real > 0.1 * abs(touched)).any()
    lost = played.cycles[-1].reason.startswith("it has lost")
    return *abreast(walk, robot), abreast(walk, real)[0], drove, is_hit and not drove, lost


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of ETH/UCY's .txt files")
    parser.add_argument("--tuning", action="store_true", help="the recordings to choose settings on")
    parser.add_argument("--sensing", nargs="+", choices=("exact", "field"), default=["exact", "field"])
    parser.add_argument("--workers", type=int, default=joblib.cpu_count())
    parser.add_argument("--predictor", default=WithPlanner().predictor)
    parser.add_argument("--folds", type=Path, help="as for field.py")
    parser.add_argument("--set", action="append", metavar="NAME=VALUE", help="a setting of the planner")
    asked = parser.parse_args()
    settings = Settings().changed(parse_changes(asked.set))
    print("| Sensing | People | Pairs | Abreast | The real companion | Drives into | Is struck | Ends lost |")
    print("|---" * 8 + "|")
    for sensing, alone in ((name, alone) for name in asked.sensing for alone in (True, False)):
        jobs = []
        for name in TUNING if asked.tuning else FOLDS:
            left_out = asked.folds and name in FOLDS and str(asked.folds / FOLDS[name] / "stride.safetensors")
            controller = WithPlanner(left_out or asked.predictor, settings, threads=1)
            found = cases(asked.data / f"{name}.txt", as_sensing(sensing), alone)
            jobs += [joblib.delayed(episode)(*one, controller) for one in found]
        ours, walking, real, *failures = np.sum(joblib.Parallel(asked.workers)(jobs), axis=0)
        rates = [ours / walking, real / walking, *(count / len(jobs) for count in failures)]
        cells = sensing, "Alone" if alone else "Crowd", len(jobs), *(f"{rate:.3f}" for rate in rates)
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
