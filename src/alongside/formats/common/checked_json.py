"""Reading a JSON file into the types that a format's documentation gives it."""

from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from alongside.errors import AlongsideError
from alongside.files.source import Source

Content = TypeVar("Content")


def read_json(path: Path, kind: type[Content]) -> Content:
    try:
        return TypeAdapter(kind).validate_json(path.read_text("utf-8-sig", errors="replace"))
    except ValidationError as error:
        first = error.errors()[0]
        if first["type"] == "json_invalid":
            raise Source(path).damaged(first["msg"]) from None
        place = "".join(f"[{part!r}]" for part in first["loc"]) or "the top"
        raise AlongsideError(f"{path}, at {place}: {first['msg']}. Mend or remove the entry.") from None
