"""Where a scene comes from, and what was done to it."""

import json
from typing import Any

from pydantic import BaseModel, ConfigDict, field_validator
from pydantic_core import to_jsonable_python


class Step(BaseModel):
    """One thing that was done to make a scene."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    arguments: dict[str, Any] = {}

    @field_validator("arguments")
    @classmethod
    def _as_stored(cls, arguments: dict[str, Any]) -> Any:
        """Plain JSON values from the start, so that a step is equal to its stored copy."""

        def plain(value: Any) -> Any:
            return value.tolist() if hasattr(value, "tolist") else to_jsonable_python(value)

        return json.loads(json.dumps(arguments, default=plain))


class Meta(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    source: str | None = None
    site: str | None = None
    condition: str | None = None
    split: str | None = None  # the data set's own: train, val or test
    places: dict[str, tuple[float, float]] = {}  # named points, such as stations and destinations
    left_out: dict[str, int] = {}  # how many of the source's records were not used, by reason
    steps: tuple[Step, ...] = ()

    def after(self, step: Step) -> "Meta":
        return self.model_copy(update={"steps": (*self.steps, step)})
