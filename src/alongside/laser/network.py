"""A small multilayer perceptron that judges each segment, and the detections that its votes add up to."""

import math
from functools import cache
from pathlib import Path

import numpy as np

from alongside.files.model_file import read_model
from alongside.jit import Record, kernel, routine
from alongside.laser.scan import Points, Records, Singles, length
from alongside.world.arrays import Ints

WEIGHTS = Path(__file__).parents[1] / "weights" / "laser.safetensors"
LAYERS = 3
# The outputs: the log-odds that the segment is on a person or on something that moves; the offset to its
# centre and its velocity, each (along the beam, to the left of it); and the logarithms of their mean errors.
OUTPUTS, OFFSET_UNIT, VELOCITY_UNIT = 7, 0.1, 0.5  # the units are in m and m/s
LEAST_ERROR = 0.2  # units, added to both errors
WEAK = -3.0  # log-odds below which a segment is hardly ever a person
SAME_PERSON, AT_MOST = 0.25, 0.5  # m between votes: the first plus their expected errors, up to the second

# pp and vv are the variances of position and velocity on either axis.
DETECTION = np.dtype(
    [("at", np.complex128), ("velocity", np.complex128)]
    + [(name, np.float64) for name in ("pp", "vv", "score")]
)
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
        _read_vote(votes[index], outputs[index], turn * centroids[index], origin)
    detections, count = np.zeros(len(votes), DETECTION), 0
    while True:
        best, highest = -1, -math.inf
        for index in range(len(votes)):
            if owners[index] < 0 and votes[index].score > highest:
                best, highest = index, votes[index].score
        if best < 0:
            return detections[:count], owners
        one, total, least = detections[count], 0.0, min(WEAK, highest - 2)
        for index in range(len(votes)):
            vote = votes[index]
            near = min(SAME_PERSON + math.sqrt(vote.pp) + math.sqrt(votes[best].pp), AT_MOST)
            if owners[index] < 0 and vote.score > least and length(vote.at - votes[best].at) < near:
                weight, owners[index] = 1 / (1 + math.exp(-max(vote.score, -30.0))) / vote.pp, count
                total += weight
                one.at += (vote.at - one.at) * (weight / total)
                one.velocity += (vote.velocity - one.velocity) * (weight / total)
                one.pp += (vote.pp - one.pp) * (weight / total)  # the votes share their evidence
                one.vv += (vote.vv - one.vv) * (weight / total)
        one.score, count = highest, count + 1


@routine
def _read_vote(vote: Record, out: Singles, beam: complex, origin: complex) -> None:
    outward = beam * (1 / max(length(beam), 1e-6))
    vote.at = origin + beam + outward * complex(out[1], out[2]) * OFFSET_UNIT
    vote.velocity, vote.score = outward * complex(out[3], out[4]) * VELOCITY_UNIT, out[0]
    vote.pp = (OFFSET_UNIT * (LEAST_ERROR + math.exp(min(out[5], 2.0)))) ** 2
    vote.vv = (VELOCITY_UNIT * (LEAST_ERROR + math.exp(min(out[6], 2.0)))) ** 2
