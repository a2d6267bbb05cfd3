"""A training's output file, and the checkpoint beside it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alongside.errors import AlongsideError
from alongside.files.atomic import new_file
from alongside.files.model_file import Card, read_model


@contextmanager
def training_into(path: Path, force: bool) -> Iterator[tuple[Path, Path]]:
    """Yield where to write the model, and where to keep a checkpoint until then."""
    with new_file(path, force=force) as scratch:  # first, so that a bad place costs no training
        checkpoint = path.with_name(f"{path.name}.checkpoint")
        yield scratch, checkpoint
    checkpoint.unlink(missing_ok=True)


def holds(path: Path, card: Card) -> bool:
    """Whether the file holds the model of this card. Any other model there is refused."""
    if path.exists() and read_model(path)[0] != card:
        raise AlongsideError(
            f"{path} was trained on other data or settings. Choose another folder, or use --force."
        )
    return path.exists()
