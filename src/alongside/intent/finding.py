"""Finding the JSON object in a reply that may be fenced, chatty or cut off."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

Said = dict[str, Any]
TRIES = 200  # pairs of brackets, which bounds the time on a reply that runs wild


def released_object(text: str) -> Said | None:
    """The one that the released scorer takes: all between the outermost brackets, or else the last."""
    spans = [(text.find(opening), text.rfind(closing)) for opening, closing in ("[]", "{}")]
    start, end = min((span for span in spans if 0 <= span[0] < span[1]), default=(0, -1))
    whole = _loaded(text[start : end + 1])
    return next(objects_from_last(text), None) if whole is None else _leading(whole)


def objects_from_last(text: str) -> Iterator[Said]:
    """Brackets are paired with no regard for quotes, so lists get a turn after the braces."""
    for brackets in (r"(\{)|\}", r"(\[)|\]"):
        opened, pairs = list[int](), list[slice]()
        for bracket in re.finditer(brackets, text):
            if bracket[1]:
                opened.append(bracket.start())
            elif opened:
                pairs.append(slice(opened.pop(), bracket.end()))
        for pair in islice(reversed(pairs), TRIES):
            if (found := _leading(_loaded(text[pair]))) is not None:
                yield found


def _loaded(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _leading(value: Any) -> Said | None:
    first = value[0] if isinstance(value, list) and value else value
    return first if isinstance(first, dict) else None
