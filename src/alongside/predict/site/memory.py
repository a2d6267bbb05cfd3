"""What has been learned of a site: its walks, how far they can be trusted, and how wide a forecast must be.

The last two are learned in hindsight. Every 0.4 s a few people are predicted as they would have been 4.8 s
ago, from the walks that were known then, and that is compared with what they did.
"""

import math

import numpy as np

from alongside.jit import kernel
from alongside.predict.coverage import REGION, in_region
from alongside.predict.forecast import STEP, STEPS, Forecast
from alongside.predict.history import OBSERVED
from alongside.predict.learned.layers import Array
from alongside.predict.learned.views import Points, Views
from alongside.predict.site.blending import BufferState, blend, similar_walks
from alongside.predict.site.features import features_of
from alongside.predict.site.walks import WalkBuffer
from alongside.world.arrays import Floats, Ints, as_pairs

# Trust is the weight of the walks against the network's. It is the mean of these levels under exponential
# weights, as in prediction with expert advice. No level falls more than MOST_BEHIND nats behind the best,
# so a change of the site is followed within seconds.
TRUSTS, PRIOR_LOG_ODDS = np.array([0.0, 0.25, 1.0, 3.0]), np.array([0.0, 0.0, -1.0, -3.0])
NATS_PER_METRE, MOST_BEHIND = 0.5, 6.0
PENALTY_RATE = 2.0  # added to the nearest walk's penalty, for each metre by which walks worsen a forecast

# The log of the factor on the Gaussians' width, for those who walk and for those who stand. Each follows
# adaptive conformal inference (Gibbs and Candès, 2021): it rises after a miss, and falls slowly after a hit.
SPREAD_RATE, LEAST_SPREAD, MOST_SPREAD = 0.1, -2.0, 2.5
FLATTENING = 0.3  # of a spread above 0, by which the weights are made more equal


class SiteMemory:
    def __init__(self) -> None:
        self.walks, self.log_odds, self.spreads = WalkBuffer(), PRIOR_LOG_ODDS.copy(), np.zeros(2)

    @property
    def trust(self) -> float:
        """The weight of a remembered walk that matches a history exactly. The network's weight is 1."""
        chances = np.exp(self.log_odds)
        return float(chances @ TRUSTS / chances.sum())

    @property
    def minutes(self) -> float:
        """The time for which it has watched people since it was loaded."""
        return self.walks.tick * STEP / 60

    def improve(self, forecast: Forecast, views: Views, standing: Floats) -> None:
        """Blend in similar walks and scale the spread, in place. `standing` is from `RecentTracks`."""
        assert forecast.origin is not None
        assert forecast.covariances is not None
        queries, stands = features_of(views.tracks, views.measured, forecast.origin, standing)
        futures, masses, _ = similar_walks(self._buffer_state(0), queries)
        blend(forecast.positions, forecast.weights, forecast.origin, futures, masses, self.trust)
        _spread(forecast.weights, forecast.covariances, self.spreads[stands.view(np.int8)])

    def learn(self, forecast: Forecast, windows: Points, stays: Floats) -> None:
        """Update trust, penalties and spreads from the network's forecast of 4.8 s ago and the truth."""
        assert forecast.covariances is not None
        origins, future = as_pairs(windows[:, OBSERVED - 1]), as_pairs(windows[:, OBSERVED:])
        histories = (windows[:, None, :OBSERVED] - windows[:, None, OBSERVED - 1, None]).astype(np.complex64)
        measured = np.ones((len(windows), OBSERVED), bool)
        queries, stands = features_of(histories, measured, origins, np.column_stack([origins, stays]))
        futures, masses, rows = similar_walks(self._buffer_state(STEPS), queries)

        errors = _errors(forecast.positions, forecast.weights, origins, futures, masses, future)
        blend(forecast.positions, forecast.weights, origins, futures, masses, self.trust)
        _penalise(self.walks.ring, rows, masses, errors[2] - errors[0])  # trust 1 against trust 0
        self.log_odds -= NATS_PER_METRE * errors.sum(axis=1)
        self.log_odds = np.maximum(self.log_odds - self.log_odds.max(), -MOST_BEHIND)

        kinds = stands.view(np.int8)
        _spread(forecast.weights, forecast.covariances, self.spreads[kinds])
        miscoverage = REGION - in_region(forecast.weights, forecast.positions, forecast.covariances, future)
        change = np.bincount(kinds, miscoverage, 2) / np.sqrt(np.maximum(np.bincount(kinds, None, 2), 1))
        self.spreads = np.clip(self.spreads + SPREAD_RATE * change, LEAST_SPREAD, MOST_SPREAD)

    def _buffer_state(self, ticks_ago: int) -> BufferState:
        return self.walks.ring, self.walks.chains, self.walks.count, self.walks.tick - ticks_ago


def _errors(
    positions: Floats, weights: Floats, origins: Floats, futures: Array, masses: Array, truth: Floats
) -> Floats:
    """The mean error (TRUSTS, people) of mode 0.

    As a kernel it would hold a second copy of `blend`, which rounds differently. Which copy ran would depend
    on whether the kernels were compiled or loaded, and a seeded run would not repeat.
    """
    paths = positions[None].repeat(len(TRUSTS), axis=0)
    for blended, trust in zip(paths, TRUSTS.tolist(), strict=True):
        blend(blended, weights.copy(), origins, futures, masses, trust)
    return np.asarray(np.linalg.norm(paths[:, 0] - truth, axis=-1).mean(axis=-1))


@kernel
def _penalise(ring: Array, rows: Ints, masses: Array, added_errors: Floats) -> None:
    """Walks that mislead count for less, as where the furniture has moved, until they help again."""
    for person in range(len(rows)):
        top = masses[person, 0]
        for slot in range(rows.shape[1] if top > 0 else 0):
            walk, fraction = ring[rows[person, slot]], math.sqrt(masses[person, slot] / top)
            walk.penalty = max(walk.penalty + PENALTY_RATE * fraction * added_errors[person], 0.0)


@kernel
def _spread(weights: Floats, covariances: Floats, spreads: Floats) -> None:
    """Scale the Gaussians. Widening also flattens the weights, on which the planner's risk rests."""
    for person, spread in enumerate(spreads):
        power, factor, total = math.exp(-FLATTENING * max(spread, 0.0)), math.exp(2 * spread), 0.0
        for mode in range(len(weights)):
            if spread > 0:
                weights[mode, person] **= power
            total += weights[mode, person]
            for step in range(STEPS):
                for cell in range(4):
                    covariances[mode, person, step, cell // 2, cell % 2] *= factor
        for mode in range(len(weights)):
            weights[mode, person] /= total
