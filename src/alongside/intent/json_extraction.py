"""Finding the JSON object in a reply that may be fenced, chatty or cut off."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

JsonObject = dict[str, Any]
MAX_PAIRS = 200  # of brackets to try, which bounds the time spent on an endless reply


def official_object(text: str) -> JsonObject | None:
    """The object that CoMind's scorer takes: the text between the outermost brackets, or else the last."""
    spans = [(text.find(opening), text.rfind(closing)) for opening, closing in ("[]", "{}")]
    start, end = min((span for span in spans if 0 <= span[0] < span[1]), default=(0, -1))
    whole = _loaded(text[start : end + 1])
    return next(objects_from_last(text), None) if whole is None else _first_object(whole)


def objects_from_last(text: str) -> Iterator[JsonObject]:
    """Yield the text's JSON objects, last first. Pairing ignores quotes, so lists are tried as well."""
    for brackets in (r"(\{)|\}", r"(\[)|\]"):
        opened, pairs = list[int](), list[slice]()
        for bracket in re.finditer(brackets, text):
            if bracket[1]:
                opened.append(bracket.start())
            elif opened:
                pairs.append(slice(opened.pop(), bracket.end()))
        for pair in islice(reversed(pairs), MAX_PAIRS):
            if (found := _first_object(_loaded(text[pair]))) is not None:
                yield found


def _loaded(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _first_object(value: Any) -> JsonObject | None:
    first = value[0] if isinstance(value, list) and value else value
    return first if isinstance(first, dict) else None
