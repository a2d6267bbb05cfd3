"""Reading a JSON file into the types that a format's documentation gives it."""

import codecs
import gc
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from alongside.errors import AlongsideError
from alongside.files.source import Source

Content = TypeVar("Content")


def read_json(path: Path, kind: type[Content], *, skip: Sequence[str] = ()) -> Content:
    """Arrays of numbers under the keys `skip` are left out without being parsed."""
    try:
        content = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    except OSError as error:
        raise AlongsideError(f"{path} cannot be read: {error.strerror}. Check the path.") from error
    if skip:
        # With no quote in it, an array ends at the last bracket before the next key or a closing brace.
        arrays = rf'"(?:{"|".join(map(re.escape, skip))})"\s*:\s*\[[^"]*\](?=\s*(?:\}}|,\s*"\w+"\s*:))'
        content = re.sub(arrays.encode(), b'"":0', content)  # a key that nothing reads
    was_collecting = gc.isenabled()
    gc.disable()  # a log is millions of lists, and looking among them for cycles doubles the time
    try:
        return TypeAdapter(kind).validate_json(content.decode(errors="replace"))
    except ValidationError as error:
        if skip:  # so that the message has the file's own lines and columns
            return read_json(path, kind)
        first = error.errors()[0]
        if first["type"] == "json_invalid":
            raise Source(path).damaged(first["msg"]) from None
        place = "".join(f"[{part!r}]" for part in first["loc"]) or "the top"
        raise AlongsideError(f"{path}, at {place}: {first['msg']}. Mend or remove the entry.") from None
    finally:
        if was_collecting:
            gc.enable()
