"""`hst`: the Human Scene Transformer (Salzmann et al., 2023) on positions."""

import numpy as np

from alongside.predict.forecast import STEPS
from alongside.predict.history import OBSERVED
from alongside.predict.learned.layers import Array, Layers
from alongside.predict.learned.trained import MODES, NARROWEST, Cholesky, NetworkOutput, NetworkPredictor
from alongside.predict.learned.views import NEAR, Views, as_inputs, steps_of

WIDTH, DEPTH = 48, 2
RANK = 12  # of the low-rank product of a mode and a future token
# The agent-time tokens that are observed: all of the person's points, and every other one of a neighbour's.
AGENT, TIME = np.nonzero([[not a or t % 2 for t in range(OBSERVED)] for a in range(1 + NEAR.neighbours)])


class HumanSceneTransformer(NetworkPredictor):
    def run_network(self, views: Views) -> NetworkOutput:
        paths, logits, factors = network(self._layers, views)
        return NetworkOutput(paths, np.exp(logits - logits.max(axis=1, keepdims=True)), factors)


def network(layers: Layers, views: Views) -> tuple[Array, Array, Cholesky]:
    """The modes' paths (people, modes, 12, 2), their logits, and their Gaussians."""
    xp, tracks, steps, people = layers.xp, views.tracks, steps_of(views.tracks), len(views.tracks)
    last_step = steps[:, :1, -1:]
    change, offset = np.nan_to_num(steps - last_step), np.nan_to_num(tracks - tracks[:, :1])
    change, offset = 4 * change / np.maximum(abs(change), 1), offset / (1 + abs(offset))
    features = as_inputs(tracks / 3, 2 * steps, change, offset, np.isnan(steps), views.is_robot[..., None])
    seen = np.hstack([~np.isnan(tracks[:, AGENT, TIME]), np.ones((people, STEPS), bool)])

    # The future's tokens are masked: each holds its time and the person's own past, and no position.
    observed = layers.mlp("embed", layers.array(features[:, AGENT, TIME]), WIDTH, WIDTH)
    own = layers.mlp("own", layers.array(features[:, 0].reshape(people, 1, -1)), 2 * WIDTH, WIDTH)
    tokens = xp.concatenate([observed, xp.broadcast_to(own, (people, STEPS, WIDTH))], 1)
    tokens, seen = tokens + layers.weight("slots", tuple(tokens.shape[1:]), 0.5), layers.array(seen)
    for depth in range(DEPTH):
        tokens = layers.encoder(f"scene{depth}", tokens, seen)
    tokens = layers.norm(tokens)

    modes = own + layers.weight("modes", (MODES, WIDTH), 1.0)
    modes = modes + layers.attend("induce", layers.norm(modes), layers.memory("induce", tokens), seen)
    modes = layers.encoder("across", layers.feed_forward("induce", modes))
    out = layers.mlp("head", layers.norm(modes), 2 * WIDTH, 5 * RANK + 1, 0.3)
    future = layers.linear("future", tokens[:, -STEPS:], RANK, RANK**-0.5)
    points = out[..., 1:].reshape(people, MODES * 5, RANK) @ future.swapaxes(1, 2)
    points = points.reshape(people, MODES, 5, STEPS)

    # Each step is a correction to the last one, and may be larger for a faster walker.
    size = layers.array(0.1 + 0.3 * abs(last_step))[..., None]
    paths = (layers.array(as_inputs(last_step))[:, 0, :, :, None] + size * points[:, :, :2]).cumsum(-1)
    usual = size[:, 0] * layers.array(np.arange(1, STEPS + 1, dtype=np.float32)) / 4
    along, across = (NARROWEST + usual * xp.exp(points[:, :, term].clip(-8, 4)) for term in (2, 3))
    return paths.swapaxes(-1, -2), 3 * out[..., 0], Cholesky(along, across, across * points[:, :, 4])
