"""Which control sequences are tried.

Sample k's control at step t is

    keep_k · plan_t + pull_k · seek(state) + scale_k · noise_tk    while t < until_k
    then_k · seek(state)                                           afterwards

where `seek` takes the shortest route to the goal. Plain MPPI is keep = 1, pull = 0, until = horizon.
Mixing in `seek` makes "dodge, then carry on" a likely sample, and the direct path a certain one.
With then = 0, "go on for a while, then wait" is one too.
Most samples ask for more than the robot's speed, so that once limited they differ in direction alone.
"""

import numpy as np

from alongside.jit import Record, inline
from alongside.plan.mppi.block import LANES, PAIR, Array, aligned, floats
from alongside.world.geometry import Scalar

RECIPES = floats("keep pull scale until then", LANES)

MIN_BANK_BLOCKS = 64
SLOW = 0.06  # the fraction of the samples that seek the goal slowly


def gaussian(samples: int, horizon: int, sigma: float, rng: np.random.Generator) -> tuple[Array, Array]:
    """Plain MPPI's recipes and noise: independent, of one size, around the plan. Sample 0 is the plan."""
    recipes = np.tile([1.0, 0.0, sigma, horizon, 1.0], (samples, 1))
    recipes[0, 2] = 0
    return _in_blocks(recipes), _bank(rng.standard_normal((_bank_size(samples), horizon, 2)))


def mixed(samples: int, horizon: int, dt: float, rng: np.random.Generator) -> tuple[Array, Array]:
    """Recipes and noise that both polish the plan and look for another way round.

    The noise is in units of each control's range.
    """
    families = []
    # The fraction of the samples, keep, pull, the smallest and largest scale, and then: None never ends.
    for fraction, keep, pull, smallest, largest, then in (
        (0.1, 1, 0, 0.02, 0.5, None),
        (0.24, 1.5, 0, 0.04, 1, 1),
        (0.16, 1, 0.5, 0.1, 1, 1),
        (0.26, 0, 2, 0.4, 2, 1),
        (0.08, 0, 0, 0.2, 3, 1),
        (0.1, 0.3, 0.7, 0.05, 1, 0),
    ):
        count = int(fraction * samples) + 1
        scales = np.geomspace(smallest, largest, count)
        until = rng.integers(1, horizon + 1, count) if then is not None else horizon
        family = np.column_stack(np.broadcast_arrays(keep, pull, scales, until, then or 0))
        # Samples that deviate alike share a block, whose bounding box is then small or which is soon pruned.
        families.append(family[np.argsort(scales * until, kind="stable")])
    # Slow all the way, or for a while. Without these, a cost that limits the speed would freeze the robot.
    count = int(SLOW * samples) + 1
    paces, until = np.linspace(0.1, 0.7, count), rng.integers(1, 2 * horizon, count)
    slow = np.broadcast_arrays(0, paces, paces * rng.uniform(0, 1, count) ** 2, until, 1)
    recipes = np.concatenate([*families, np.column_stack(slow)])[:samples]
    certain = [(1, 0, 0, horizon, 0), (0, 0, 0, 0, 1), (0, 0, 0, 0, 0)]  # the plan, the direct path, a stop
    recipes[: len(certain)] = certain

    # Noise that changed every step would average out to a straight path, so each value is held for a while.
    noise = rng.standard_normal((_bank_size(samples), horizon, 2))
    hold_chance = rng.uniform(0.4, 0.95, (len(noise), 1)) ** (dt / 0.4)  # these are per 0.4 s
    for step in range(1, horizon):
        noise[:, step] = np.where(
            rng.random((len(noise), 1)) < hold_chance, noise[:, step - 1], noise[:, step]
        )
    return _in_blocks(recipes), _bank(noise)


def as_given(controls: Array) -> tuple[Array, Array]:
    """Recipes under which the noise is these controls, (samples, steps, 2), themselves."""
    samples, horizon, _ = controls.shape
    padded = np.pad(controls, ((0, -samples % LANES), (0, 0), (0, 0)))
    return _in_blocks(np.tile([0, 0, 1, horizon, 0], (samples, 1))), _bank(padded)


def _bank_size(samples: int) -> int:
    """Noise is drawn once, as drawing it costs more than a whole step. Each step reads another part."""
    return LANES * max(MIN_BANK_BLOCKS, 2 * -(-samples // LANES))


def _bank(noise: Array) -> Array:
    by_lane = noise.reshape(-1, LANES, *noise.shape[1:]).transpose(0, 2, 3, 1)
    bank = aligned(by_lane.shape[:2], PAIR)
    bank["a"], bank["b"] = by_lane[:, :, 0], by_lane[:, :, 1]
    return bank


def _in_blocks(recipes: Array) -> Array:
    padded = np.pad(recipes, ((0, -len(recipes) % LANES), (0, 0)), mode="edge").reshape(-1, LANES, 5)
    blocks = np.empty(len(padded), RECIPES)
    for column, name in enumerate(RECIPES.names or ()):
        blocks[name] = padded[:, :, column]
    return blocks


@inline
def perturbed(block: Record, k: int, step: Scalar, seeking: Scalar, planned: Scalar, noise: Scalar) -> Scalar:
    """One of the two controls, by the equation above."""
    sampled = block.keep[k] * planned + block.pull[k] * seeking + block.scale[k] * noise
    return sampled if step < block.until[k] else block.then[k] * seeking
