"""`stride_network.network` as one kernel. With few people, NumPy's calls take longer than the arithmetic."""

import math
from collections.abc import Mapping

import numpy as np

from alongside.jit import inline, kernel, routine
from alongside.predict.forecast import STEPS
from alongside.predict.learned.layers import EPSILON, HEADS, Array
from alongside.predict.learned.stride_network import (
    ATTENTION_LAYERS,
    DEPTH,
    KNOTS,
    NEIGHBOUR_WIDTH,
    TO_POINTS,
    WIDTH,
)
from alongside.predict.learned.trained import MODES, NARROWEST
from alongside.predict.learned.views import Points
from alongside.world.geometry import ONE, ZERO, clip, greater

ABSENT = np.float32(30)  # taken off the score of an empty slot


def packed(weights: Mapping[str, Array]) -> Array:
    """All weights in one array, as `forward` reads them: each (inputs, outputs) matrix, then its bias."""
    layers = ["own", "others.in", "others.out"]
    for depth in range(DEPTH):
        layers += [f"look{depth}.{part}" for part in ("ask", "score", "out") if depth < ATTENTION_LAYERS]
        layers += [f"block{depth}.in", f"block{depth}.out"]
    layers += ["paths", "doubt.in", "doubt.out"]
    parts = (weights[f"{layer}.{part}"].T.ravel() for layer in layers for part in ("weight", "bias"))
    return np.concatenate(list(parts), dtype=np.float32)


@kernel
def forward(
    weights: Array, tracks: Points, own: Array, others: Array, widening: float
) -> tuple[Array, Array, Array]:
    """The paths (people, modes, 12, 2), the modes' weights, and `Cholesky` as (3, people, modes, 12)."""
    people, neighbours, inputs = others.shape
    normal, pairs = (
        np.empty((people, WIDTH), np.float32),
        np.empty((people * neighbours, NEIGHBOUR_WIDTH), np.float32),
    )
    state, weights = _linear(own, weights, WIDTH, False)
    embedded, weights = _linear(others.reshape(people * neighbours, inputs), weights, NEIGHBOUR_WIDTH, True)
    embedded, weights = _linear(embedded, weights, NEIGHBOUR_WIDTH, False)
    for depth in range(DEPTH):
        if depth < ATTENTION_LAYERS:
            _normalise(state, normal)
            query, weights = _linear(normal, weights, NEIGHBOUR_WIDTH, False)
            _pair_features(embedded, query, pairs)
            scores, weights = _linear(pairs, weights, HEADS, False)
            gathered = np.zeros((people, HEADS * NEIGHBOUR_WIDTH), np.float32)
            _attend(tracks, scores, pairs, gathered)
            change, weights = _linear(gathered, weights, WIDTH, False)
            _add(change, state)
        _normalise(state, normal)
        hidden, weights = _linear(normal, weights, WIDTH, True)
        change, weights = _linear(hidden, weights, WIDTH, False)
        _add(change, state)
    _normalise(state, normal)
    knots, weights = _linear(normal, weights, MODES * KNOTS * 2, False)
    hidden, weights = _linear(normal, weights, WIDTH // 2, True)
    terms, weights = _linear(hidden, weights, 4 * MODES + STEPS, False)

    paths = np.dot(knots.reshape(people * MODES, KNOTS * 2), TO_POINTS).reshape(people, MODES, STEPS, 2)
    mode_weights, factors = (
        np.empty((people, MODES), np.float32),
        np.empty((3, people, MODES, STEPS), np.float32),
    )
    _finish(tracks, terms, widening, paths, mode_weights, factors)
    return paths, mode_weights, factors


@kernel
def _linear(x: Array, weights: Array, outputs: int, relu: bool) -> tuple[Array, Array]:
    """Apply the first layer in `weights`. Also return the remaining weights."""
    size = x.shape[1] * outputs
    y = np.dot(x, weights[:size].reshape(x.shape[1], outputs))
    bias, lowest = weights[size : size + outputs], np.float32(0 if relu else -np.inf)
    for row in range(len(y)):
        for column in range(outputs):
            y[row, column] = max(y[row, column] + bias[column], lowest)
    return y, weights[size + outputs :]


@inline
def _add(change: Array, state: Array) -> None:
    for person in range(len(state)):
        for column in range(WIDTH):
            state[person, column] += change[person, column]


@inline
def _normalise(state: Array, normal: Array) -> None:
    for person in range(len(state)):
        mean = variance = ZERO
        for column in range(WIDTH):
            mean += state[person, column] / np.float32(WIDTH)
        for column in range(WIDTH):
            variance += (state[person, column] - mean) * (state[person, column] - mean) / np.float32(WIDTH)
        scale = ONE / math.sqrt(variance + np.float32(EPSILON))
        for column in range(WIDTH):
            normal[person, column] = (state[person, column] - mean) * scale


@inline
def _pair_features(embedded: Array, query: Array, pairs: Array) -> None:
    neighbours = len(pairs) // len(query)
    for person in range(len(query)):
        for row in range(person * neighbours, (person + 1) * neighbours):
            for column in range(NEIGHBOUR_WIDTH):
                pairs[np.uintp(row), column] = greater(
                    embedded[np.uintp(row), column] + query[person, column], ZERO
                )


@routine
def _attend(tracks: Points, scores: Array, pairs: Array, gathered: Array) -> None:
    neighbours = tracks.shape[1] - 1
    for person in range(len(tracks)):
        for head in range(HEADS):
            total, into = ONE, gathered[person, head * NEIGHBOUR_WIDTH :]
            for other in range(neighbours):
                row, is_absent = person * neighbours + other, np.isnan(tracks[person, 1 + other, -1].real)
                score = scores[row, head] - (ABSENT if is_absent else ZERO)
                if score > -15:  # or it adds nothing in float32
                    attention, values = math.exp(min(score, np.float32(20))), pairs[row]
                    total += attention
                    for column in range(NEIGHBOUR_WIDTH):
                        into[column] += attention * values[column]
            for column in range(NEIGHBOUR_WIDTH):
                into[column] /= total


@routine
def _finish(
    tracks: Points, terms: Array, widening: float, paths: Array, mode_weights: Array, factors: Array
) -> None:
    """Fill in the outputs. On entry, `paths` holds the corrections to constant velocity."""
    for person in range(len(tracks)):
        out, x, y = terms[person], -tracks[person, 0, -2].real, -tracks[person, 0, -2].imag
        size = 0.1 + 0.3 * math.sqrt(x * x + y * y)
        for column in range(len(out)):
            out[column] = clip(out[column], np.float32(-8), np.float32(4))
        for step in range(STEPS):
            out[step] = size * (step + 1) / 4 * math.exp(out[step])
        for mode in range(MODES):
            own = out[STEPS + mode :: MODES]
            along, across, shear = math.exp(own[0]), math.exp(own[1]), own[2]
            mode_weights[person, mode] = math.exp(-math.exp(own[3])) if mode else ONE
            for step in range(STEPS):
                paths[person, mode, step, 0] = (step + 1) * x + size * paths[person, mode, step, 0]
                paths[person, mode, step, 1] = (step + 1) * y + size * paths[person, mode, step, 1]
                factors[0, person, mode, step] = widening * (NARROWEST + out[step] * along)
                factors[1, person, mode, step] = widening * (NARROWEST + out[step] * across)
                factors[2, person, mode, step] = factors[1, person, mode, step] * shear
