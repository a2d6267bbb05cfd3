"""Who goes first when simulated people are in each other's way. Social forces alone can deadlock.

Three rules apply, each with a timer in the walker's record:

- Impatience. Someone who makes no progress stops heeding the social forces.
- Queueing. Where paths merge, as at a door, people follow closely, step off briskly, and keep out of the path
  of whoever is ahead.
- Priority. Someone who is blocked by oncoming people, or wedged at the front of a queue, claims priority. The
  oldest claim wins. People in its way step back, and pass the claim on to those behind them. This is priority
  inheritance, as in PIBT (Okumura et al., 2019).
"""

import numpy as np

from alongside.jit import Record, inline
from alongside.world.geometry import clip

ARRIVAL = 0.3  # m from the goal
DISPLACED = 1.0  # m from their goal at which someone who had arrived is on their way again
CLOSE = 0.3  # m between two bodies, within which these rules apply
RECOVERY = 0.25  # s that a second of progress takes off the timers of impatience and queueing

HELD_UP = 0.15  # fraction of the desired speed, under which progress counts as none
PATIENCE = 1.0  # s held up until the social forces start to fade
IMPATIENCE_RAMP = 2.0  # s over which they fade

QUEUE_SPEED = 0.5  # fraction of the desired speed, under which someone who merges is queueing
QUEUE_DELAY, QUEUE_RAMP = 0.5, 1.0  # s of queueing until it takes effect, and from then to its full effect
QUEUE_MEMORY = 2.0  # s at which the timer stops
CONVERGING = 0.1  # m by which two people's headings close their gap, per metre walked
KEEP_RIGHT = 0.05  # of two people abreast, the one on the right counts as this far ahead, per metre apart

ONCOMING, STRAIGHT_AHEAD = -0.5, 0.7  # cosines: between two headings, and between a heading and a neighbour
CLAIM_AFTER, WEDGED_AFTER = 0.5, 2.0  # s blocked by oncoming people, or at the front of a queue
GIVE_UP_AFTER, CLEAR_AFTER = 4.0, 1.0  # s without progress, or of free walking, after which a claim ends
ROOM = 0.25  # m that people leave to someone with priority
FADE = 0.25  # of a claim's push, lost with each person who passes it on, so that it cannot circle

# What a walker has noticed about the people close by, as bits.
MERGING, FOLLOWING, FACING = 1, 2, 4


@inline
def impatience(walker: Record) -> float:
    """From 0 to 1, at which the social forces no longer count."""
    return float(clip((walker.held_up_for - PATIENCE) / IMPATIENCE_RAMP, 0.0, 1.0))


@inline
def queueing(walker: Record) -> float:
    """From 0, walking freely, to 1, in a queue."""
    return float(clip((walker.queueing_for - QUEUE_DELAY) / QUEUE_RAMP, 0.0, 1.0))


@inline
def is_settled(walker: Record) -> bool:
    """Whether the walker has arrived, and has not since been pushed far from the goal."""
    return bool(walker.arrived and walker.remaining < DISPLACED)


@inline
def notice(walker: Record, other: Record, x: float, y: float) -> None:
    """Record how someone close by, in the direction (x, y), is in the walker's way."""
    ahead = x * walker.heading_x + y * walker.heading_y
    is_walking = other.heading_x**2 + other.heading_y**2 > 0.9  # the heading shrinks at the goal
    if is_walking and ahead - x * other.heading_x - y * other.heading_y > CONVERGING:
        walker.noticed |= MERGING
    alignment = walker.heading_x * other.heading_x + walker.heading_y * other.heading_y
    if alignment < ONCOMING or not (is_walking or walker.arrived):
        walker.noticed |= FACING if ahead > 0 else 0
    elif ahead > STRAIGHT_AHEAD:
        walker.noticed |= FOLLOWING


@inline
def queues_behind(walker: Record, other: Record, x: float, y: float) -> bool:
    """Whether the other, in the direction (x, y), is ahead along the two people's mean heading."""
    mean_x, mean_y = walker.heading_x + other.heading_x, walker.heading_y + other.heading_y
    is_ahead = x * mean_x + y * mean_y + KEEP_RIGHT * (x * mean_y - y * mean_x) > 0
    return bool(is_ahead and walker.priority <= other.priority and not is_settled(walker))


@inline
def gives_way(walker: Record, other: Record, x: float, y: float) -> bool:
    """Whether the other, in the direction (x, y), has priority over the walker and pushes towards them."""
    outranks = other.priority > walker.claim and other.priority >= walker.priority
    return bool(outranks and x * other.push_x + y * other.push_y < 0)


@inline
def inherit(walker: Record, other: Record, x: float, y: float) -> None:
    """Take on the priority of someone to whom the walker gives way, and push away from them."""
    strength = np.sqrt(other.push_x**2 + other.push_y**2) - FADE
    if other.priority > walker.inherited and strength > FADE / 2:
        walker.inherited, walker.push_x, walker.push_y = other.priority, -strength * x, -strength * y


@inline
def update_timers(walker: Record, row: int, seconds: float) -> None:
    """End a step, given the velocity that the walker took in it."""
    progress = walker.vx * walker.heading_x + walker.vy * walker.heading_y
    is_under_way = walker.remaining > ARRIVAL and not is_settled(walker)
    is_held_up = is_under_way and progress < HELD_UP * walker.speed
    is_queueing = is_under_way and walker.noticed & MERGING != 0 and progress < QUEUE_SPEED * walker.speed
    walker.held_up_for = _tick(walker.held_up_for, is_held_up, seconds, PATIENCE + IMPATIENCE_RAMP)
    walker.queueing_for = _tick(walker.queueing_for, is_queueing, seconds, QUEUE_MEMORY)
    if is_held_up or walker.priority + walker.inherited + walker.blocked_for > 0:
        _update_claim(walker, row, seconds, is_held_up and walker.inherited == 0)
    walker.noticed = 0
    left = np.sqrt((walker.target_x - walker.x) ** 2 + (walker.target_y - walker.y) ** 2) + walker.beyond
    walker.arrived |= left <= ARRIVAL


@inline
def _update_claim(walker: Record, row: int, seconds: float, is_blocked: bool) -> None:
    is_facing = walker.noticed & FACING != 0
    if walker.claim > 0:
        walker.claim += seconds
        walker.blocked_for = max(walker.blocked_for + (seconds if is_blocked else -seconds), 0.0)
        walker.clear_for = 0.0 if is_facing or is_blocked else walker.clear_for + seconds
        if walker.blocked_for > GIVE_UP_AFTER or walker.clear_for > CLEAR_AFTER or is_settled(walker):
            walker.claim = walker.blocked_for = 0.0
    elif is_blocked and (is_facing or not walker.noticed & FOLLOWING):
        walker.blocked_for += seconds
        if walker.blocked_for > (CLAIM_AFTER if is_facing else WEDGED_AFTER) + 1e-9:
            # Of two claims made in one step, that of the earlier row counts as older.
            walker.claim, walker.blocked_for, walker.clear_for = seconds * (1 + 0.5 / (1 + row)), 0.0, 0.0
    else:
        walker.blocked_for = 0.0

    if walker.inherited > 0:  # it has aged by a step, and must rank just below its source
        walker.priority, walker.inherited = walker.inherited + seconds * (1 - 1e-9), 0.0
    else:
        walker.priority, walker.push_x, walker.push_y = walker.claim, walker.heading_x, walker.heading_y


@inline
def _tick(timer: float, runs: bool, seconds: float, limit: float) -> float:
    return float(clip(timer + seconds * (1.0 if runs else -RECOVERY), 0.0, limit))
