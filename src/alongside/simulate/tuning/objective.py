"""What a tuning minimises: cost = risk + time.

risk is the sum of penalty × fraction of episodes, over the four kinds of failure.
time is the mean, over the successful episodes, of time taken / time for a straight line at full speed.
"""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pydantic import Field
from typing_extensions import Self

from alongside.analysis import intervals
from alongside.analysis.intervals import Estimate
from alongside.files.toml_table import TomlTable
from alongside.runs.sweeps.form import Finished


class Penalties(TomlTable):
    """With 100, a failure in 1% of the episodes costs as much as one more straight-line time in all."""

    drove_into: float = Field(default=100.0, ge=0)
    hit_wall: float = Field(default=100.0, ge=0)
    struck: float = Field(default=20.0, ge=0)
    timeout: float = Field(default=20.0, ge=0)


class EpisodeScore(NamedTuple):
    """What a tuning keeps of an episode. Where contact does not end one, several flags may be set."""

    success: bool
    drove_into: bool
    hit_wall: bool
    struck: bool
    timeout: bool
    time_ratio: float | None  # of a success

    @classmethod
    def of(cls, episode: Finished, allow_contact: bool) -> Self:
        score, success = json.loads(episode.score), episode.outcome == "success"
        counts = {
            "drove_into": "contacts_driving",
            "hit_wall": "wall_collisions",
            "struck": "contacts_struck",
        }
        # Without `allow_contact`, only the contact that ended the episode counts: a protocol may excuse
        # others, as `replay` does with someone who appears on top of the robot.
        happened = {
            kind: score["contact"] == kind or (allow_contact and score[count] > 0)
            for kind, count in counts.items()
        }
        time_ratio = score["time_ratio"] if success else None
        return cls(success, **happened, timeout=episode.outcome == "timeout", time_ratio=time_ratio)

    def risk(self, penalties: Penalties) -> float:
        return float(sum(penalty * getattr(self, kind) for kind, penalty in penalties))


def summarise(episodes: Sequence[EpisodeScore], penalties: Penalties) -> dict[str, Estimate]:
    """Each field of `EpisodeScore`, and `risk`, with 95% intervals."""
    rates = {
        kind: intervals.rate(sum(getattr(one, kind) for one in episodes), len(episodes))
        for kind in ("success", *Penalties.model_fields)
    }
    return rates | {
        "risk": _mean_risk(one.risk(penalties) for one in episodes),
        "time_ratio": intervals.mean(one.time_ratio for one in episodes),
    }


def paired_change(
    before: Sequence[EpisodeScore], after: Sequence[EpisodeScore], penalties: Penalties
) -> dict[str, Estimate]:
    """The paired differences, after minus before. The time ratio uses only cases in which both arrive."""
    pairs = list(zip(before, after, strict=True))
    times = (new.time_ratio - old.time_ratio for old, new in pairs if old.time_ratio and new.time_ratio)
    risks = (new.risk(penalties) - old.risk(penalties) for old, new in pairs)
    return {"risk": _mean_risk(risks), "time_ratio": intervals.mean(times)}


def _mean_risk(risks: Iterable[float]) -> Estimate:
    """The mean with its 95% interval. If all are 0 there is no interval, as Student's would have no width."""
    found = intervals.mean(risks)
    return Estimate(0.0, None, None) if found == (0, 0, 0) else found
