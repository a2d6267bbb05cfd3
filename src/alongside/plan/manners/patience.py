"""Taking narrower gaps in a crowd that has held the robot up for long.

Margins that are wide enough for a tracker's errors leave no gaps in a dense crowd, and the robot would wait
there for good: the freezing robot problem (Trautman and Krause, 2010). Contact costs as much as ever.
"""

import math

from alongside.plan.people.forecasting import Modes

FORGETS_IN = 20.0  # s
PATIENT_FOR, PRESSED_AFTER = 1.5, 4.5  # s of delay between which its impatience rises from 0 to 1
LEAST = 0.35  # of the uncertainty that always counts
CRAWL = 0.1  # of its speed, below which it counts as stalled


class Patience:
    def __init__(self) -> None:
        self._delay = 0.0  # s that it has recently lost
        self.impatience = self.stalled_for = 0.0

    def update(self, progress: float, period: float) -> None:
        """`progress` is its speed towards the goal, as a fraction of what it could be."""
        self._delay += period * (1 - min(max(progress, 0.0), 1.0))
        self._delay *= math.exp(-period / FORGETS_IN)
        self.impatience = min(max((self._delay - PATIENT_FOR) / (PRESSED_AFTER - PATIENT_FOR), 0.0), 1.0)
        self.stalled_for = max(self.stalled_for + period * (1 if progress < CRAWL else -2), 0.0)

    def apply(self, modes: Modes) -> Modes:
        if not (self.impatience and len(modes.uncertainty)):
            return modes
        counted = 1 - (1 - LEAST) * self.impatience
        return modes._replace(uncertainty=modes.uncertainty * (counted, counted, 1.0))
