"""Which label stands for each track and event, and why each of the others does not."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from alongside.annotate.matching import matched
from alongside.annotate.store.database import Row
from alongside.annotate.store.links import PROGRAM
from alongside.annotate.values import RESPONSE, choices

OUTCOMES = {
    "accepted": "Written: accepted by a reviewer",
    "unreviewed": "Written: not reviewed yet",
    "duplicate": "Left out: agrees with the label that is written",
    "overruled": "Left out: differs from an accepted label, or from the majority",
    "disputed": "Left out: labels differ, and none has a majority. Accept one, or return the others",
    "same_frame": "Left out: another event has its frame, and the file holds one. Move either by a frame",
    "returned": "Left out: returned by a reviewer",
    "draft": "Left out: unfinished",
    "not_accepted": "Left out: not reviewed yet",
    "no_track": "Left out: its track is no longer in the project",
}
WRITTEN = ("accepted", "unreviewed")


def outcomes(labels: Sequence[Row], *, accepted_only: bool) -> dict[str, str]:
    """By each label's id. Of labels that are equally good, the first is written."""
    result, items = {}, defaultdict(list)
    for label in labels:
        if label["status"] in ("draft", "returned"):
            result[label["id"]] = label["status"]
        elif accepted_only and label["status"] != "accepted":
            result[label["id"]] = "not_accepted"
        else:
            items[label["kind"], label["item"]].append(label)
    for (kind, _), candidates in items.items():
        for group in matched(kind, candidates):
            result.update(_settle(kind, group))
        if kind != RESPONSE:
            frames = set()
            for label in sorted(candidates, key=lambda label: label["status"] != "accepted"):
                if result[label["id"]] in WRITTEN:
                    if label["value"]["frame"] in frames:
                        result[label["id"]] = "same_frame"
                    frames.add(label["value"]["frame"])
    return result


def _settle(kind: str, group: list[Row]) -> Iterator[tuple[str, str]]:
    accepted = [label for label in group if label["status"] == "accepted"]
    voters = accepted or [label for label in group if label["origin"] != PROGRAM] or group
    best, votes = Counter(choices(kind, label["value"]) for label in voters).most_common(1)[0]
    chosen = next(label for label in voters if choices(kind, label["value"]) == best)
    for label in group:
        if 2 * votes <= len(voters):
            yield label["id"], "disputed"
        elif label is chosen:
            yield label["id"], "accepted" if label["status"] == "accepted" else "unreviewed"
        else:
            yield label["id"], "duplicate" if choices(kind, label["value"]) == best else "overruled"
