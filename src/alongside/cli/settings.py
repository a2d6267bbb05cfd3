"""The option `--set NAME=VALUE`."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from alongside.errors import AlongsideError

WORDS = {"true": True, "false": False, "none": None}


def parse_changes(changes: Iterable[str] | None) -> dict[str, Any]:
    return dict(map(_parse, changes or ()))


def with_changes(changes: Iterable[str] | None, *classes: Any) -> list[Any]:
    """An instance of each dataclass in `classes`, with the NAME=VALUE changes that name its fields."""
    values, names = parse_changes(changes), [[field.name for field in fields(one)] for one in classes]
    known = [name for own in names for name in own]
    for name in values.keys() - known:
        raise AlongsideError(f"There is no setting {name!r}. Known: {', '.join(known)}.")
    texts = {field.name for one in classes for field in fields(one) if isinstance(field.default, str)}
    for name in (name for name, value in values.items() if isinstance(value, str) and name not in texts):
        raise AlongsideError(f"--set {name}={values[name]}: the value must be a number, true, false or none.")
    pairs = zip(classes, names, strict=True)
    return [one(**{name: values[name] for name in own if name in values}) for one, own in pairs]


def _parse(change: str) -> tuple[str, Any]:
    name, _, text = (part.strip() for part in change.partition("="))
    if not text:
        raise AlongsideError(f"--set {change}: write NAME=VALUE.")
    if text.lower() in WORDS:
        return name, WORDS[text.lower()]
    try:
        return name, int(text) if text.isdigit() else float(text)
    except ValueError:
        return name, text  # such as a model's name or path. A setting that takes a number refuses it
