"""Reading a JSON file into the types that a format's documentation gives it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_origin

from pydantic import FailFast, TypeAdapter, ValidationError

from alongside.errors import AlongsideError, damaged
from alongside.files.sizes import MB, read_whole
from alongside.files.text import decoded
from alongside.files.validation import in_json

Content = TypeVar("Content")

LARGEST = 1000 * MB
DEEPEST = 200  # which is where Pydantic's parser stops


def read_json(path: Path, kind: type[Content], *, skip: Sequence[str] = ()) -> Content:
    """Arrays of numbers under the keys `skip` are left out without being parsed."""
    content = decoded(read_whole(path, LARGEST, "a JSON file"))
    if skip:
        # With no quote in it, an array ends at the last bracket before the next key or a closing brace.
        arrays = rf'"(?:{"|".join(map(re.escape, skip))})"\s*:\s*\[[^"]*\](?=\s*(?:\}}|,\s*"\w+"\s*:))'
        content = re.sub(arrays, '"":0', content, flags=re.ASCII)  # a key that nothing reads
    checked: Any = (
        Annotated[kind, FailFast()] if get_origin(kind) is list else kind
    )  # or each item has an error
    try:
        return TypeAdapter[Content](checked).validate_json(content)
    except ValidationError as error:
        if skip:  # so that the message has the file's own lines and columns
            return read_json(path, kind)
        place, fault = in_json(error)
        if "recursion limit" in fault:
            raise AlongsideError(
                f"{path} is nested over {DEEPEST} deep, the limit. Check the file."
            ) from None
        if fault.startswith("Invalid JSON"):
            raise damaged(path, fault) from None
        raise AlongsideError(f"{path}, at {place}: {fault}. Fix or remove the entry.") from None
