"""Parsing a stored JSON header after checking its format version."""

from pathlib import Path

from pydantic import BaseModel, PositiveInt, ValidationError
from typing_extensions import Self

from alongside.errors import AlongsideError
from alongside.files.validation import in_json


class Versioned(BaseModel):
    version: PositiveInt

    @classmethod
    def parse(cls, text: str | bytes, path: Path, newest: int) -> Self:
        try:
            version = Versioned.model_validate_json(text).version
            if version <= newest:
                return cls.model_validate_json(text)
        except ValidationError as error:
            place, fault = in_json(error)
            raise AlongsideError(
                f"{path} is damaged (at {place}: {fault}). Restore it or make it again."
            ) from error
        raise AlongsideError(
            f"{path} has format version {version}, and {newest} is known. Upgrade alongside."
        )
