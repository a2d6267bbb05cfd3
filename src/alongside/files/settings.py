"""Settings that are frozen dataclasses, checked by Pydantic as the tables in `toml_table` are.

They stay dataclasses so that they take positional arguments, and work with `dataclasses.replace`.
"""

import dataclasses
import functools
from typing import Annotated, Any, ClassVar, get_args

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from alongside.errors import AlongsideError
from alongside.files.validation import expected


def setting(default: Any = dataclasses.MISSING, **limits: float) -> Any:
    """A field whose number has limits, under Pydantic's names: ge, gt, le and lt."""
    return dataclasses.field(default=default, metadata=limits)


class CheckedSettings:
    """Checks each field against its type and limits, and turns NumPy's numbers into Python's."""

    usual_limits: ClassVar[dict[str, float]] = {}  # of every number, unless its `setting` gives others

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):  # type: ignore[arg-type]
            value = getattr(self, field.name)
            if value is not field.default and not dataclasses.is_dataclass(field.type):
                object.__setattr__(self, field.name, self._checked(field, value))
        self.check()

    def check(self) -> None:
        """Override this for checks that involve several fields."""

    def name_of(self, field: str) -> str:
        """What messages call a field."""
        return field

    def _checked(self, field: dataclasses.Field[Any], given: Any) -> Any:
        kind: Any = field.type
        kinds = {kind, *get_args(kind)}
        limits = self.usual_limits | dict(field.metadata) if kinds & {int, float} else {}
        adapter = _adapter(kind, tuple(limits.items()))
        value = given.tolist() if hasattr(given, "tolist") else given
        if isinstance(value, list):
            value = tuple(value)
        elif bool in kinds and value in (0, 1):
            value = bool(value)
        try:
            return adapter.validate_python(value)
        except ValidationError:
            wanted = expected(adapter.json_schema())
            raise AlongsideError(f"{self.name_of(field.name)} must be {wanted}, not {given!r}.") from None


@functools.cache
def _adapter(kind: Any, limits: tuple[tuple[str, Any], ...]) -> TypeAdapter[Any]:
    """Made on first use, so that defaults cost nothing at import."""
    config = ConfigDict(strict=True, allow_inf_nan=False)
    return TypeAdapter(Annotated[kind, Field(**dict(limits))], config=config)
