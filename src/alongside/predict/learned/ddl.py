"""`ddl`: dynamics-based deep learning (Wang et al., arXiv 2309.09021), with no use of the true endpoint."""

from functools import cached_property

import numpy as np

from alongside.predict.forecast import STEPS
from alongside.predict.history import OBSERVED
from alongside.predict.learned.goals import Bank
from alongside.predict.learned.layers import Array, Layers
from alongside.predict.learned.trained import NetworkOutput, NetworkPredictor
from alongside.predict.learned.views import Points, Views, as_complex, as_inputs, steps_of

WIDTH = 32
LEAST_GAIN = 1e-8


class DynamicsBased(NetworkPredictor):
    def run_network(self, views: Views) -> NetworkOutput:
        goals, mode_weights = self._bank.candidates(views.tracks)
        return NetworkOutput(network(self._layers, views, goals), mode_weights, None)

    @cached_property
    def _bank(self) -> Bank:
        size = len(self._layers.weights.get("bank.counts", ()))
        shapes = {"steps": (size, OBSERVED - 1, 2), "misses": (size, 2), "counts": (size,)}
        steps, misses, counts = (
            self._layers.weight(f"bank.{name}", shape, 0) for name, shape in shapes.items()
        )
        return Bank(as_complex(steps), as_complex(misses), counts)


def network(layers: Layers, views: Views, goals: Points) -> Array:
    """The path (people, goals, 12, 2) to each goal: step = (L Lᵀ + εI) × the unit vector to it."""
    xp, tracks, steps = layers.xp, views.tracks, steps_of(views.tracks)
    seen = ~np.isnan(tracks)
    features = as_inputs(tracks / 3, 2 * steps, np.isnan(steps), views.is_robot[..., None])
    past = layers.mlp("past", layers.array(features[:, 0]), WIDTH, WIDTH)
    past = layers.encoder(
        "temporal", past + layers.weight("times", (OBSERVED, WIDTH), 0.5), layers.array(seen[:, 0])
    )
    around = layers.mlp("around", layers.array(features[:, :, -1]), WIDTH, WIDTH)
    around = layers.encoder("spatial", around, layers.array(seen[:, :, -1]))
    memory = layers.memory("recall", layers.norm(xp.concatenate([past, around], 1)))
    known = layers.array(np.hstack([seen[:, 0], seen[:, :, -1]]))

    goal, path = layers.array(as_inputs(goals)), []
    position, step = 0 * goal, layers.array(as_inputs(steps[:, :1, -1])) + 0 * goal
    clock = layers.weight("clock", (STEPS, WIDTH), 0.5) + past[:, -1, None]
    for ahead in range(STEPS):
        even = (goal - position) / (STEPS - ahead)  # the step that would arrive on time
        state = xp.concatenate([position / 3, 2 * even, 2 * step, 6 * (step - even)], -1)
        token = layers.linear("state", state, WIDTH) + clock[:, ahead, None]
        token = token + layers.attend("recall", layers.norm(token), memory, known)
        out = layers.mlp("gain", layers.norm(token), 2 * WIDTH, 3, 0.1)
        # L is the root of that step's length times [[a, 0], [b, c]], so an untrained network walks straight.
        a, b, c, x, y = 1 + out[..., 0], out[..., 1], 1 + out[..., 2], even[..., 0], even[..., 1]
        first = a * x + b * y
        step = xp.stack([a * first, b * first + c * c * y], -1) + LEAST_GAIN * even
        position = position + step
        path.append(position)
    return xp.stack(path, 2)
