"""What the tables of scenario, sweep, study and ROS files have in common."""

from collections.abc import Collection
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from typing_extensions import Self

from alongside.errors import AlongsideError, suggestion
from alongside.files.validation import as_typed


class UnknownKeyError(AlongsideError):
    def __init__(self, key: str, known: Collection[str]) -> None:
        super().__init__(f"There is no key {key!r}. {suggestion(key, known)}")


class TomlTable(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False)

    @classmethod
    def checked(cls, written: dict[str, Any], *, quote: bool = True) -> Self:
        """Without `quote`, a message shows no value, which might be someone's name."""
        try:
            return cls.model_validate(written)
        except ValidationError as error:
            raise AlongsideError(as_typed(error.errors()[0], quote=quote)) from None

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise UnknownKeyError(key, cls.model_fields)
        return given

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self.check()
        return self

    def check(self) -> None:
        """Override this for checks that involve several keys."""

    def refuse(self, keys: Collection[str], subject: str) -> None:
        for key in sorted(self.model_fields_set.intersection(keys)):
            raise AlongsideError(f"{key} does not apply to {subject}. Leave it out.")
