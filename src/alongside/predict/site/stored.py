"""A site memory's stored form: arrays beside the network's weights, in a model's file.

It holds no ids and no clock times. A walk's age counts only the time for which people were watched.
"""

import numpy as np

from alongside.errors import AlongsideError
from alongside.files.model_file import Arrays
from alongside.predict.site.memory import SiteMemory
from alongside.predict.site.walks import CAPACITY, WALK, WalkBuffer

PREFIX, VERSION = "site.", 1
FIELDS = ("x", "y", "vx", "vy", "ax", "ay", "stay", "reversed", "penalty", "future")


def as_arrays(memory: SiteMemory) -> Arrays:
    walks = memory.walks.in_order()
    arrays = {name: walks[name] for name in FIELDS} | {"age": memory.walks.tick - walks["tick"]}
    arrays |= {"version": np.array([VERSION]), "log_odds": memory.log_odds, "spreads": memory.spreads}
    return {PREFIX + name: array for name, array in arrays.items()}


def from_arrays(stored: Arrays) -> SiteMemory:
    """The memory in a model's arrays, or an empty one if they hold none."""
    memory, arrays = SiteMemory(), {name.removeprefix(PREFIX): array for name, array in stored.items()}
    if not arrays:
        return memory
    if (version := np.max(arrays.get("version", VERSION), initial=0)) > VERSION:
        raise AlongsideError(
            f"Its site memory has format version {version}, and {VERSION} is known. Upgrade alongside."
        )
    walks = np.zeros(min(np.size(arrays.get("age", ())), CAPACITY), WALK)
    shapes = {name: walks[name].shape for name in FIELDS} | {"age": walks.shape, "version": (1,)}
    shapes |= {"log_odds": memory.log_odds.shape, "spreads": memory.spreads.shape}
    if shapes != {name: array.shape for name, array in arrays.items()}:
        raise AlongsideError("Arrays of its site memory are missing, or not of the right shape.")
    if not all(np.isfinite(array).all() for name, array in arrays.items() if name not in ("ax", "ay")):
        raise AlongsideError("Some values of its site memory are not finite.")
    for name in FIELDS:
        walks[name] = arrays[name]
    walks["tick"] = -arrays["age"]
    memory.walks = WalkBuffer(walks)
    memory.log_odds[:], memory.spreads[:] = arrays["log_odds"], arrays["spreads"]
    return memory
