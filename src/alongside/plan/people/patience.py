"""Taking narrower gaps in a crowd that has held the robot up for long.

Margins that are wide enough for a tracker's errors leave no gaps in a dense crowd, and the robot would wait
there for good: the freezing robot problem (Trautman and Krause, 2010). Contact costs as much as ever.
"""

import math

from alongside.plan.people.forecasting import Modes

FORGETS_IN = 20.0  # s
PATIENT_FOR, PRESSED_AFTER = 1.5, 4.5  # s of delay between which it counts less and less of the uncertainty
LEAST = 0.35  # of the uncertainty that always counts


class Patience:
    def __init__(self) -> None:
        self._delay = 0.0  # s that it has lost of late

    def update(self, progress: float, period: float) -> None:
        """`progress` is its speed towards the goal, as a fraction of what it could be."""
        self._delay += period * (1 - min(max(progress, 0.0), 1.0))
        self._delay *= math.exp(-period / FORGETS_IN)

    def apply(self, modes: Modes) -> Modes:
        pressed = min(max((self._delay - PATIENT_FOR) / (PRESSED_AFTER - PATIENT_FOR), 0.0), 1.0)
        share = 1 - (1 - LEAST) * pressed
        return modes._replace(uncertainty=modes.uncertainty * (share, share, 1.0)) if pressed else modes
