"""Fitting the planner's cost weights to preferences, so that the trials people preferred cost less.

The model is Bradley-Terry's: see `statistics.bradley_terry`.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from alongside.analysis.intervals import SHARE, Estimate, cluster_bootstrap, mean
from alongside.analysis.thresholds import Thresholds
from alongside.checks import check_count
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.plan import Collision, Goal, Settings, Walls
from alongside.plan.settings_file import load_settings, write_settings
from alongside.predict.forecast import STEP
from alongside.study.drives import drives_of
from alongside.study.preferences import preference_pairs, with_episodes
from alongside.study.reading import Study
from alongside.study.recorded_costs import FITTED, recorded_costs
from alongside.study.recordings import Recording, find_recordings, measure_each, slots_of
from alongside.study.statistics.bradley_terry import fit_factors
from alongside.study.statistics.effects import FEWEST_SESSIONS, codes
from alongside.world.arrays import Floats, Ints
from alongside.world.scene import Scene

GUARDS = (Collision.name, Walls.name)  # safety terms, whose weights never fall relative to any other
RESAMPLES, FOLDS = 200, 10
NEGLIGIBLE = 1e-3  # of the largest term's spread between trials


class Weight(NamedTuple):
    term: str
    start: float
    fitted: Estimate  # with a 95% interval from resampling sessions
    written: float
    remark: str


@dataclass(frozen=True)
class FittedWeights:
    settings: Settings
    weights: list[Weight]
    subscale: str
    pairs: int
    sessions: int
    agreement: Estimate  # the share of a held-out session's pairs in which the cheaper trial was preferred
    agreement_at_start: Estimate
    synthetic: bool

    def remarks(self) -> list[str]:
        share, low, high = (f"{min(max(value or 0, 0), 1):.0%}" for value in self.agreement)
        before = f"{self.agreement_at_start.value:.0%}"
        return [
            *["SYNTHETIC: fitted to answers that no person gave."] * self.synthetic,
            f"Fitted to {self.pairs:,} preferences by {self.subscale}, from {self.sessions} sessions.",
            f"In held-out sessions the cheaper trial was preferred in {share} of pairs ({low} to {high}), "
            f"and at the starting weights in {before}.",
            *["That is no better than chance, so these weights are not supported by the study."]
            * ((self.agreement.low or 0) <= 0.5),
        ]

    def write(self, path: PathLike, *, force: bool = False) -> None:
        write_settings(self.settings, path, remarks=self.remarks(), force=force)


def trial_costs(study: Study, preset: PathLike | Settings = "default") -> pl.DataFrame:
    """Each trial's mean cost of a look-ahead, at a weight of 1, by term, without detour and stopping."""
    recordings = find_recordings(study)
    for site in {one.session.site for one in recordings if one.robot is None}:
        raise AlongsideError(
            f"{study.schedule.path}: costs depend on the robot. Give sites.{site} a scenario, or "
            'robot = { drive = "differential", radius = 0.3, max_speed = 1.0 }.'
        )
    costs = measure_each(study, recordings, partial(_costs, settings=load_settings(preset)))
    table = pl.DataFrame(np.reshape(costs, (-1, len(FITTED))), FITTED, orient="row", nan_to_null=True)
    return slots_of(recordings).hstack(table).drop_nulls()


def fit_weights(
    study: Study, by: str | None = None, preset: PathLike | Settings = "default", *, seed: int = 0
) -> FittedWeights:
    """Start from `preset`, and fit to the subscale `by`: by default, the study's first."""
    check_count("seed", seed, 0, 2**63)
    by = by or next((key for one in study.instruments.values() for key in one.subscales), None)
    settings, pairs = load_settings(preset), preference_pairs(study, by)
    start = np.array([getattr(settings, name).weight for name in FITTED], np.float64)
    if not start[FITTED.index(Goal.name)]:
        raise AlongsideError("goal.weight is the unit of the other weights. Set it above 0.")
    costs = trial_costs(study, settings).with_row_index("episode")
    pairs = with_episodes(pairs, costs).drop_nulls()
    if (count := pairs["session"].n_unique()) < FEWEST_SESSIONS:
        raise AlongsideError(
            f"{study.schedule.path} has {count} sessions with both tracks and preferences, and the fit takes "
            f"{FEWEST_SESSIONS}. Add [[trials]] or [[responses]]."
        )
    weighted = costs[FITTED].to_numpy() * start
    savings = weighted[pairs["other_episode"]] - weighted[pairs["preferred_episode"]]
    # Someone's n ratings give n(n − 1)/2 pairs, but only n − 1 independent ones.
    trials = pairs.select(
        pl.col("preferred_trial").append(pl.col("other_trial")).n_unique().over("participant")
    )
    sample = _Sample(savings, 2 / trials.to_series().to_numpy(), codes(pairs, "session"))

    factors = sample.factors()
    fitted, (low, high) = start * factors, start * sample.interval(seed)
    floors = start * np.isin(FITTED, GUARDS) * factors[~np.isin(FITTED, GUARDS)].max()
    columns = (values.tolist() for values in (start, fitted, low, high, floors, sample.varies))
    weights = list(map(_weight, FITTED, *columns))
    changed = settings.changed({f"{one.term}.weight": one.written for one in weights})
    each = sample.held_out_agreement(), sample.agreement(np.ones(len(FITTED)))
    agreements = mean(each[0], SHARE), mean(each[1], SHARE)
    return FittedWeights(changed, weights, str(by), len(pairs), count, *agreements, study.synthetic)


def _costs(scene: Scene, recording: Recording, settings: Settings) -> Floats:
    robot, radii = recording.robot, scene.agents.filter(kind="person")["radius"].drop_nulls().to_numpy()
    assert robot is not None
    radius = float(radii.mean()) if len(radii) else Thresholds().person_radius
    drives = (drive for _, drive in drives_of(scene, STEP, robot.holonomic))
    moments = [
        row for drive in drives for row in recorded_costs(drive, robot, settings, radius, scene.workspace)
    ]
    return np.mean(moments, axis=0) if moments else np.full(len(FITTED), np.nan)


def _weight(
    term: str, start: float, fitted: float, low: float, high: float, floor: float, varies: bool
) -> Weight:
    is_fitted = varies and term != Goal.name
    ends = (None, None) if np.isnan(low) else (low, high)
    estimate = Estimate(fitted, *ends) if is_fitted else Estimate(None, None, None)
    if fitted < floor:
        return Weight(
            term, start, estimate, float(f"{floor:.4g}"), "not lowered against the others, for safety"
        )
    if is_fitted:
        return Weight(term, start, estimate, float(f"{fitted:.4g}"), "")
    why = "the unit" if term == Goal.name else "the same in all trials" if start else "switched off"
    return Weight(term, start, estimate, start, f"kept: {why}")


class _Sample:
    """Preference pairs, grouped into sessions that are independent of each other.

    `savings` (pairs, terms) is how much less the preferred trial costs, and `counts` is each pair's weight.
    """

    def __init__(self, savings: Floats, counts: Floats, sessions: Ints) -> None:
        self._savings, self._counts, self._sessions = savings, counts, sessions
        self._size, spreads = int(sessions.max()) + 1, np.sqrt((savings**2).mean(axis=0))
        self.varies = spreads > NEGLIGIBLE * spreads.max()

    def factors(self, repeats: Floats | Ints | None = None) -> Floats:
        """The factor for each weight, which is 1 for the goal. A session counts `repeats` times."""
        counts = self._counts if repeats is None else self._counts * repeats[self._sessions]
        factors = fit_factors(self._savings, counts)
        return np.where(self.varies, factors / factors[FITTED.index(Goal.name)], 1)

    def interval(self, seed: int) -> Floats:
        """(2, terms): the factors' bootstrap interval over sessions. NaN if the sessions are too few."""
        ends = cluster_bootstrap(self.factors, self._size, RESAMPLES, seed)
        return np.full((2, len(FITTED)), np.nan) if ends is None else ends

    def agreement(self, factors: Floats) -> Floats:
        """How often the cheaper trial was preferred, for each session. A tie in cost counts half."""
        hits = (1 + np.sign(self._savings @ factors)) / 2
        return np.bincount(self._sessions, hits) / np.bincount(self._sessions)

    def held_out_agreement(self) -> Floats:
        folds = np.arange(self._size) % FOLDS
        each = [self.agreement(self.factors((folds != fold) * 1.0)) for fold in np.unique(folds)]
        return np.array(each)[folds, np.arange(self._size)]
