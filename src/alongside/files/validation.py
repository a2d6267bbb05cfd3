"""Turning Pydantic's validation errors into messages for users."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

FORMS = {
    "missing": "It is missing.",
    "list_type": "Write a list in square brackets or, for entries with keys, head each [[NAME]].",
    "model_type": "Write a table of keys, headed [NAME], or [[NAME]] for each entry of a list.",
}
TYPES = {
    "number": "a finite number",
    "integer": "a whole number",
    "boolean": "true or false",
    "string": "text",
}
LIMITS = {
    "minimum": "of {} or more",
    "exclusiveMinimum": "above {}",
    "maximum": "up to {}",
    "exclusiveMaximum": "below {}",
}


def in_json(error: ValidationError) -> tuple[str, str]:
    """Where the first fault lies in a file that a program wrote, and what it is."""
    first = error.errors(include_url=False, include_input=False)[0]
    return "".join(f"[{key!r}]" for key in first["loc"]) or "the top", first["msg"]


def as_typed(fault: ErrorDetails, *, quote: bool = True) -> str:
    """The place of a fault in a file that a person typed, and what to write. `quote` shows the value."""
    said = FORMS.get(fault["type"]) or fault["msg"] + (f", not {fault['input']!r:.80}." if quote else ".")
    return ": ".join([*_place(fault["loc"]), str(cause_of(fault) or said)])


def expected(schema: Mapping[str, Any]) -> str:
    """What a value must be, from its JSON schema: "a finite number from 0 to 1", for example."""
    if "anyOf" in schema:  # the other choice is None
        return expected(schema["anyOf"][0])
    if "enum" in schema:
        return f"one of {', '.join(schema['enum'])}"
    if parts := schema.get("prefixItems"):
        return f"{len(parts)} values, each {expected(parts[0])}"
    is_whole = schema["type"] == "integer"
    limits = {name: format(schema[name], "d" if is_whole else "g") for name in LIMITS if name in schema}
    if limits.keys() == {"minimum", "maximum"}:
        return f"{TYPES[schema['type']]} from {limits['minimum']} to {limits['maximum']}"
    phrases = " and ".join(LIMITS[name].format(limit) for name, limit in limits.items())
    return f"{TYPES[schema['type']]} {phrases}".strip()


def cause_of(fault: ErrorDetails) -> Exception | None:
    """The exception that a validator of this package raised, if that caused the error."""
    cause: Exception | None = fault.get("ctx", {}).get("error")
    return cause


def _place(keys: Sequence[int | str]) -> list[str]:
    """Keys are joined as in TOML, and a list's items count from 1: ["trials", "item 2", "options.fps"]."""
    parts, follows_key = list[str](), False
    for key in (key for key in keys if key != "[key]"):
        if isinstance(key, int):
            parts.append(f"item {key + 1}")
        else:
            parts.append(f"{parts.pop()}.{key}" if follows_key else key)
        follows_key = isinstance(key, str)
    return parts
