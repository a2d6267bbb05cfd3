"""A multilayer perceptron scores each segment and votes for a person's centre. Votes form detections."""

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
# The output columns: the log-odds that the segment is on a person or on something that moves; the offset to
# its centre and its velocity, each (along the beam, to the left of it); and the logs of their mean errors.
LOG_ODDS, OFFSET, VELOCITY, OFFSET_ERROR, VELOCITY_ERROR, OUTPUTS = 0, 1, 3, 5, 6, 7
OFFSET_UNIT, VELOCITY_UNIT = 0.1, 0.5  # m and m/s
LEAST_ERROR = 0.2  # units, added to both errors
MIN_VOTE = -3.0  # log-odds below which a vote is not merged with a much better one
MERGE_RADIUS, MAX_MERGE_RADIUS = 0.25, 0.5  # m between one person's votes; their errors add to the first

# pp and vv are the variances of position and velocity on either axis.
DETECTION = np.dtype(
    [("position", np.complex128), ("velocity", np.complex128)]
    + [(name, np.float64) for name in ("pp", "vv", "score")]
)
Layers = tuple[tuple[Singles, Singles], ...]  # weights (inputs, outputs) and biases


@cache
def shipped_layers() -> Layers:
    arrays = read_model(WEIGHTS)[1]
    return tuple((arrays[f"weights{index}"], arrays[f"biases{index}"]) for index in range(LAYERS))


@kernel
def forward(values: Singles, layers: Layers) -> Singles:
    """Run the network. BLAS is not used, since its threads take longer to wake than this takes."""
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
    """Return the detections, in the frame in which the scanner has this pose, and each segment's detection.

    The best remaining vote is averaged with those near it, so that two legs make one person.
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
        one, total, least = detections[count], 0.0, min(MIN_VOTE, highest - 2)
        for index in range(len(votes)):
            vote = votes[index]
            near = min(MERGE_RADIUS + math.sqrt(vote.pp) + math.sqrt(votes[best].pp), MAX_MERGE_RADIUS)
            if (
                owners[index] < 0
                and vote.score > least
                and length(vote.position - votes[best].position) < near
            ):
                weight, owners[index] = 1 / (1 + math.exp(-max(vote.score, -30.0))) / vote.pp, count
                total += weight
                one.position += (vote.position - one.position) * (weight / total)
                one.velocity += (vote.velocity - one.velocity) * (weight / total)
                one.pp += (vote.pp - one.pp) * (weight / total)  # the votes share their evidence
                one.vv += (vote.vv - one.vv) * (weight / total)
        one.score, count = highest, count + 1


@routine
def _read_vote(vote: Record, out: Singles, beam: complex, origin: complex) -> None:
    outward = beam * (1 / max(length(beam), 1e-6))
    vote.position = origin + beam + outward * complex(out[OFFSET], out[OFFSET + 1]) * OFFSET_UNIT
    vote.velocity = outward * complex(out[VELOCITY], out[VELOCITY + 1]) * VELOCITY_UNIT
    vote.score = out[LOG_ODDS]
    vote.pp = (OFFSET_UNIT * (LEAST_ERROR + math.exp(min(out[OFFSET_ERROR], 2.0)))) ** 2
    vote.vv = (VELOCITY_UNIT * (LEAST_ERROR + math.exp(min(out[VELOCITY_ERROR], 2.0)))) ** 2
