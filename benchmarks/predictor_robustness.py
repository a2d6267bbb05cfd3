"""A predictor beside `cv` on tracks as a robot gets them. Arguments: the predictor, then DATA...

Data with a split of its own is scored on its test part. See docs/benchmarks/prediction.md.
"""

import sys
from collections import defaultdict

import numpy as np

from alongside import History, load_predictor, read_scenes
from alongside.analysis.intervals import mean
from alongside.predict.scoring_measures import MEASURES, measure
from alongside.predict.splits import stated_split
from alongside.predict.windows import windows
from alongside.world.arrays import as_pairs

WEIGHT_BINS = (0, 0.02, 0.05, 0.1, 0.2, 0.4, 1.01)
ADE, FDE, BEST, COVERAGE = map(MEASURES.index, ("ade", "fde", "best_ade", "coverage"))


def moved(points):
    return as_pairs((points @ (1, 1j)) * np.exp(2j) + (5e5 + 5e6j))


def with_gaps(past, random):
    is_lost = random.random(past.shape[:2]) < 0.3
    is_lost[(is_lost | np.isnan(past[..., 0])).all(axis=1)] = False
    return np.where(is_lost[..., None], np.nan, past)


CHANGES = {
    "As recorded": lambda past, random: past,
    "5 cm of noise": lambda past, random: past + random.normal(0, 0.05, past.shape),
    "Two points": lambda past, random: past[:, -2:],
    "One point": lambda past, random: past[:, -1:],
    "30% of the points lost": with_gaps,
    "Turned, and 5,000 km away": lambda past, random: moved(past),
    "The robot unseen": lambda past, random: past,
}


def changed(window, name, random):
    history = window.history
    has_robot = history.robot is not None and name != "The robot unseen"
    past = np.concatenate([history.positions, history.robot[None]]) if has_robot else history.positions
    past = CHANGES[name](past, random)
    history = History(past[: len(history.ids)], robot=past[-1] if has_robot else None)
    return window._replace(
        history=history, future=moved(window.future) if "Turned" in name else window.future
    )


def situations(window):
    """Which of the scored people each holds for. All are judged on the past alone."""
    steps = np.diff(window.history.positions[window.scored] @ (1, 1j))
    is_turning = (abs(np.angle(steps[:, -1] * steps[:, -4].conj())) > np.pi / 4) & (
        abs(steps[:, -4:]) > 0.1
    ).all(1)
    people = np.full(len(steps), len(window.history.ids))
    return {
        "Standing (under 0.1 m/s for 1.2 s)": (abs(steps[:, -3:]) < 0.04).all(axis=1),
        "Turning (over 45° in 1.2 s)": is_turning,
        "Alone": people == 1,
        "2 to 5 people": (people > 1) & (people <= 5),
        "6 people or more": people > 5,
    }


def main(name, *paths):
    predictors, random = [load_predictor("cv"), load_predictor(name)], np.random.default_rng(0)
    scenes = [
        one for path in paths for one in read_scenes(path).values() if stated_split(one) in (None, "test")
    ]
    rows, modes, robot_gain = defaultdict(list), [], defaultdict(list)
    for scene in scenes:
        for window in windows(scene):
            for change in list(CHANGES)[: None if window.history.robot is not None else -1]:
                asked = changed(window, change, random)
                forecasts = [predictor.predict(asked.history) for predictor in predictors]
                scores = np.stack([measure(forecast, asked) for forecast in forecasts], axis=1)
                rows[change].append(scores)
                if change == "The robot unseen":
                    robot_gain[id(scene)] += [*(scores - rows["As recorded"][-1])[:, 1, ADE]]
                if change == "As recorded":
                    for situation, holds in situations(window).items():
                        rows[situation].append(scores[holds])
                    misses = forecasts[1].positions[:, window.scored] - window.future
                    errors = np.linalg.norm(misses, axis=-1).mean(axis=-1)
                    weights = forecasts[1].weights[:, window.scored]
                    modes.append([weights.ravel(), (errors == errors.min(axis=0)).ravel()])

    print(
        f"| | Samples | `cv`, ADE/FDE | `{name}` | ADE under `cv`'s | Best of 20, ADE | In the 90% region |"
    )
    print("|---" * 7 + "|")
    for row, parts in rows.items():
        if len(scores := np.concatenate(parts)):
            cv, ours = scores.mean(axis=0)
            errors = " | ".join(f"{one[ADE]:.3f}/{one[FDE]:.3f}" for one in (cv, ours))
            rest = f"{1 - ours[ADE] / cv[ADE]:.1%} | {ours[BEST]:.3f} | {ours[COVERAGE]:.1%}"
            print(f"| {row} | {len(scores):,} | {errors} | {rest} |")
    weights, is_nearest = np.concatenate(modes, axis=1)
    bins = np.digitize(weights, WEIGHT_BINS)
    pairs = (
        f"{weights[bins == one].mean():.3f}: {is_nearest[bins == one].mean():.3f}" for one in np.unique(bins)
    )
    print("\nA mode's weight, and how often it was the nearest:", ", ".join(pairs))
    if robot_gain:
        print(
            "ADE gained by the robot's track, by scene: {:.3f} [{:.3f}, {:.3f}]".format(
                *mean(map(np.mean, robot_gain.values()))
            )
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
