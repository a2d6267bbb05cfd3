"""Reading a small YAML file of another program's."""

from pathlib import Path
from typing import Any

import yaml

from alongside.errors import AlongsideError
from alongside.files.sizes import MB, read_whole

LARGEST = MB
DEEPEST, MOST_ALIASES = 20, 10  # a few dozen aliases of aliases can stand for billions of values


def read_yaml(path: Path, remedy: str) -> Any:
    content = read_whole(path, LARGEST, "a YAML file")
    try:
        if _is_plain(content):
            if (values := yaml.safe_load(content)) is None:
                raise AlongsideError(f"{path} is empty, or holds only comments. {remedy}.")
            return values
    except AlongsideError:
        raise
    except (yaml.YAMLError, ValueError) as error:  # the latter from a date such as 2026-13-01
        line = f", line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise AlongsideError(f"{path}{line} is not valid YAML. {remedy}.") from error
    raise AlongsideError(
        f"{path} is nested over {DEEPEST} deep or has over {MOST_ALIASES} aliases, the limits. {remedy}."
    )


def _is_plain(content: bytes) -> bool:
    depth = aliases = 0
    for event in yaml.parse(content, yaml.SafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        aliases += isinstance(event, yaml.AliasEvent)
        if depth > DEEPEST or aliases > MOST_ALIASES:
            return False
    return True
