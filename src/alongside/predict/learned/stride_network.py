"""`stride`'s network: a residual MLP on a person's walk that twice attends to those around.

This form is trained, and defines the weights. `stride_kernel` runs them, and a test holds the two equal.
"""

import numpy as np

from alongside.predict.forecast import STEPS
from alongside.predict.learned.layers import HEADS, Array, Layers
from alongside.predict.learned.stride_inputs import input_features
from alongside.predict.learned.trained import MODES, NARROWEST, Cholesky
from alongside.predict.learned.views import Views

WIDTH, DEPTH, ATTENTION_LAYERS, NEIGHBOUR_WIDTH = 128, 3, 2, 32
KNOTS = 5  # times at which a mode's velocity is given. It is linear in between

_RAMPS = np.array([np.interp(np.linspace(0, KNOTS - 1, STEPS), range(KNOTS), one) for one in np.eye(KNOTS)])
TO_POINTS = np.kron(_RAMPS.cumsum(axis=1), np.eye(2)).astype(np.float32)  # (KNOTS × 2, STEPS × 2)
AHEAD = np.arange(1, STEPS + 1, dtype=np.float32)


def network(layers: Layers, views: Views) -> tuple[Array, Array, Cholesky]:
    """The modes' paths (people, modes, 12, 2), their logits and their Gaussians. Mode 0 is the likeliest."""
    xp, people, last_step = layers.xp, len(views.tracks), -views.tracks[:, 0, -2, None]
    own, others = map(layers.array, input_features(*views))
    absent = layers.array(np.float32(30) * np.isnan(views.tracks[:, None, 1:, -1].real))

    state = layers.linear("own", own, WIDTH)
    embedded = layers.mlp("others", others, NEIGHBOUR_WIDTH, NEIGHBOUR_WIDTH)
    for depth in range(DEPTH):
        if depth < ATTENTION_LAYERS:
            state = state + _attention(layers, f"look{depth}", layers.norm(state), embedded, absent)
        state = state + layers.mlp(f"block{depth}", layers.norm(state), WIDTH, WIDTH)
    state = layers.norm(state)

    # Each velocity is a correction to the last step, and may be larger for a faster walker.
    size = layers.array(0.1 + 0.3 * abs(last_step))[..., None]
    knots = layers.linear("paths", state, MODES * KNOTS * 2, 0.2).reshape(-1, KNOTS * 2)
    straight = layers.array((last_step * AHEAD).view(np.float32))[:, None]
    paths = straight + size * (knots @ layers.array(TO_POINTS)).reshape(people, MODES, -1)

    # The head for the modes' weights and Gaussians. Its name is that in stored models.
    out = layers.mlp("doubt", state, WIDTH // 2, 4 * MODES + STEPS, 0.2).clip(-8, 4)
    terms = out[:, STEPS:].reshape(people, 4, MODES, 1)
    usual = size * layers.array(AHEAD / 4) * xp.exp(out[:, None, :STEPS])
    along, across = (NARROWEST + usual * xp.exp(terms[:, term]) for term in range(2))
    logits = -xp.exp(terms[:, 3, :, 0]) * layers.array(np.arange(MODES) > 0)
    return paths.reshape(people, MODES, STEPS, 2), logits, Cholesky(along, across, across * terms[:, 2])


def _attention(layers: Layers, name: str, state: Array, embedded: Array, absent: Array) -> Array:
    """Attention with an extra empty slot, so that a head can tell a crowd from one person."""
    pairs = layers.relu(embedded + layers.linear(f"{name}.ask", state, NEIGHBOUR_WIDTH)[:, None])
    scores = layers.xp.exp(
        (layers.linear(f"{name}.score", pairs, HEADS, 2).swapaxes(1, 2) - absent).clip(-60, 20)
    )
    gathered = (scores / (1 + scores.sum(-1)[..., None])) @ pairs
    return layers.linear(f"{name}.out", gathered.reshape(len(state), -1), WIDTH, 0.5)
