"""Choosing the one label to export for each track or event, and the reason why each other is left out."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from operator import itemgetter

from alongside.annotate.matching import matched
from alongside.annotate.store.database import Row
from alongside.annotate.store.links import PROGRAM
from alongside.annotate.values import RESPONSE, SET_ASIDE, choices

OUTCOMES = {
    "accepted": "Written: accepted by a reviewer",
    "unreviewed": "Written: not reviewed yet",
    "duplicate": "Left out: agrees with the label that is written",
    "overruled": "Left out: differs from an accepted label, or from the majority",
    "disputed": "Left out: labels differ, and none has a majority. Accept one",
    "same_frame": "Left out: another event has its frame, and the file holds one. Move either by a frame",
    "rejected": "Left out: rejected by a reviewer",
    "returned": "Left out: returned by a reviewer",
    "draft": "Left out: unfinished",
    "not_accepted": "Left out: not reviewed yet",
    "no_track": "Left out: its track is no longer in the project",
}
WRITTEN = ("accepted", "unreviewed")


def items_in(kind: str, labels: Sequence[Row]) -> list[list[Row]]:
    """Group the labels of one scene or recording into items. Review and export both use these."""
    return matched(kind, [label for label in labels if label["status"] != "draft"])


def consensus_of(kind: str, item: list[Row]) -> Row | None:
    """An item's consensus: its accepted label, or else the oldest of a strict majority, or else None.

    Labels made by programs vote only if no person's label does.
    """
    if accepted := [label for label in item if label["status"] == "accepted"]:
        # Only in a database of version 1 are there several. The last decision then counts.
        voters, best = accepted, choices(kind, max(accepted, key=itemgetter("changed"))["value"])
    elif voters := [label for label in item if label["status"] not in SET_ASIDE]:
        voters = [label for label in voters if label["origin"] != PROGRAM] or voters
        best, votes = Counter(choices(kind, label["value"]) for label in voters).most_common(1)[0]
        if 2 * votes <= len(voters):
            return None
    return next((label for label in voters if choices(kind, label["value"]) == best), None)


def outcomes(labels: Sequence[Row], *, accepted_only: bool) -> dict[str, str]:
    """The key of OUTCOMES for each label's id. `labels` come oldest first."""
    result, places = {label["id"]: label["status"] for label in labels}, defaultdict(list)
    for label in labels:
        places[label["kind"], label["item"]].append(label)
    for (kind, _), some in places.items():
        for item in items_in(kind, some):
            chosen = consensus_of(kind, item)
            for label in item:
                if label["status"] not in SET_ASIDE:
                    result[label["id"]] = _outcome(label, chosen, accepted_only)
        if kind != RESPONSE:
            frames = set()
            for label in sorted(some, key=lambda label: label["status"] != "accepted"):
                if result[label["id"]] in WRITTEN:
                    if label["value"]["frame"] in frames:
                        result[label["id"]] = "same_frame"
                    frames.add(label["value"]["frame"])
    return result


def _outcome(label: Row, chosen: Row | None, accepted_only: bool) -> str:
    is_settled = chosen is not None and chosen["status"] == "accepted"
    if accepted_only and (label["status"] == "submitted" or not is_settled):
        return "not_accepted"
    if chosen is None:
        return "disputed"
    if label is chosen:
        return "accepted" if is_settled else "unreviewed"
    agrees = choices(label["kind"], label["value"]) == choices(label["kind"], chosen["value"])
    return "duplicate" if agrees else "overruled"
