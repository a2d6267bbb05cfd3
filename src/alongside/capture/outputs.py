"""Checking that a command's outputs do not replace its inputs, or other files without `force`."""

from collections.abc import Iterable
from pathlib import Path

from alongside.errors import AlongsideError
from alongside.files.atomic import check_new_file


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None], *, force: bool) -> None:
    sources = [path for path in inputs if path and path.exists()]
    for output in filter(None, outputs):
        if output.exists() and any(map(output.samefile, sources)):
            raise AlongsideError(f"{output} is an input, and is never replaced. Choose another name.")
        check_new_file(output, force=force)
