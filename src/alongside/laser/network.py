"""A small multilayer perceptron that judges each segment, and the detections that its votes add up to."""

import math
from functools import cache
from pathlib import Path

import numpy as np

from alongside.files.model_file import read_model
from alongside.jit import kernel
from alongside.laser.scan import Points, Records, Singles, length
from alongside.world.arrays import Ints

WEIGHTS = Path(__file__).parents[1] / "weights" / "laser.safetensors"
LAYERS = 3
# The outputs: the log-odds that the segment is on a person or on something that moves, the offset to its
# centre, and its velocity. Both are (along the beam, to the left of it), in these units of m and m/s.
OUTPUTS, OFFSET_UNIT, VELOCITY_UNIT = 5, 0.1, 0.5
LEAST_SCORE = -3.0  # log-odds below which a segment casts no vote
SAME_PERSON = 0.33  # m between votes

DETECTION = np.dtype([("at", np.complex128), ("velocity", np.complex128), ("score", np.float64)])
Layers = tuple[tuple[Singles, Singles], ...]  # weights (inputs, outputs) and biases


@cache
def shipped_layers() -> Layers:
    arrays = read_model(WEIGHTS)[1]
    return tuple((arrays[f"weights{index}"], arrays[f"biases{index}"]) for index in range(LAYERS))


@kernel
def forward(values: Singles, layers: Layers) -> Singles:
    """Not through BLAS, whose threads take longer to wake than this takes."""
    for index in range(len(layers)):
        (weights, biases), inputs = layers[index], values
        values = np.empty((len(inputs), len(biases)), np.float32)
        for row in range(len(inputs)):
            out = values[row]
            for j in range(len(out)):
                out[j] = biases[j]
            for i in range(len(weights)):
                value = inputs[row, i]
                if value > 0 or index == 0:  # the ReLU of the layer before
                    for j in range(len(out)):
                        out[j] += value * weights[i, j]
    return values


@kernel
def detect(outputs: Singles, centroids: Points, origin: complex, turn: complex) -> tuple[Records, Ints]:
    """Detections in the frame in which the scanner has this pose, and each segment's detection, or -1.

    The best vote that is left gathers those near it, so that two legs make one person.
    """
    votes, owners = np.empty(len(outputs), DETECTION), np.full(len(outputs), -1)
    for index in range(len(votes)):
        vote, out = votes[index], outputs[index]
        outward = turn * centroids[index] * (1 / max(length(centroids[index]), 1e-6))
        vote.at = origin + turn * centroids[index] + outward * complex(out[1], out[2]) * OFFSET_UNIT
        vote.velocity, vote.score = outward * complex(out[3], out[4]) * VELOCITY_UNIT, out[0]
    detections, count = np.zeros(len(votes), DETECTION), 0
    while True:
        best, highest = -1, LEAST_SCORE
        for index in range(len(votes)):
            if owners[index] < 0 and votes[index].score > highest:
                best, highest = index, votes[index].score
        if best < 0:
            return detections[:count], owners
        one, total = detections[count], 0.0
        for index in range(len(votes)):
            vote = votes[index]
            if (
                owners[index] < 0
                and vote.score > LEAST_SCORE
                and length(vote.at - votes[best].at) < SAME_PERSON
            ):
                weight, owners[index] = 1 / (1 + math.exp(-vote.score)), count
                total += weight
                one.at += (vote.at - one.at) * (weight / total)
                one.velocity += (vote.velocity - one.velocity) * (weight / total)
        one.score, count = highest, count + 1
