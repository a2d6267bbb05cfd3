"""Whether an exactly repeating pose means that motion capture lost the body, or that the body stopped.

Many motion capture drivers go on sending a lost body's last pose, with fresh stamps. A measured pose has
noise and never repeats for long. A simulated one does repeat, after the body has slowed down and stopped.
"""

import numpy as np

from alongside.world.arrays import Floats

RECENT = 8  # changes of pose that are looked at; noise falls that often in a row about once in 5,000 times
AT_REST = 0.2  # m/s


def froze(times: Floats, positions: Floats) -> bool:
    """Whether the body stopped without slowing down. The arguments are its last positions that differ."""
    speeds = np.linalg.norm(np.diff(positions, axis=0), axis=1) / np.maximum(np.diff(times), 1e-6)
    return not (len(speeds) > 1 and speeds[-1] < AT_REST and bool((np.diff(speeds) < 0).all()))
