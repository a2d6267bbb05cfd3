"""Questionnaires: their data files, and how a study put them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from alongside.errors import AlongsideError, suggestion, within
from alongside.files.toml_table import TomlTable
from alongside.study.study_file import Scale, Use, read_checked

BUILT_IN = Path(__file__).parent

Key = Annotated[str, Field(pattern=r"^[A-Za-z]\w*$")]
Ends = Annotated[list[str], Field(min_length=2, max_length=2)]  # words at the lowest and the highest answer


class Item(TomlTable):
    label: str
    cues: list[str] = Field([])  # words by which its question is known in a header
    reversed: bool = False
    either_way: Ends | None = None  # its ends as they are scored, if labs print them either way round


class Subscale(TomlTable):
    label: str
    items: list[str] = Field(min_length=1)
    better: Literal["low", "high"]
    optional: bool = False
    weighted: bool = False  # by comparisons of each two items, as in NASA-TLX


class Questionnaire(TomlTable):
    title: str
    source: str = ""
    points: int = Field(ge=2, le=1001)
    ends: Ends | None = None
    test_items: bool = False  # each item is an outcome in its own right
    items: dict[Key, Annotated[Item, BeforeValidator(lambda x: {"label": x} if isinstance(x, str) else x)]]
    subscales: dict[Key, Subscale] = Field(min_length=1)

    def check(self) -> None:
        for name, subscale in self.subscales.items():
            for item in set(subscale.items) - self.items.keys():
                raise AlongsideError(f"subscales.{name} has no item {item!r}. {suggestion(item, self.items)}")
            if len(set(subscale.items)) < len(subscale.items):
                raise AlongsideError(f"subscales.{name} lists an item twice. List each once.")


@dataclass(frozen=True)
class Instrument:
    """A questionnaire with the subscales and the numbering that a study uses."""

    name: str
    form: Questionnaire
    scale: Scale
    items: dict[str, Item]
    subscales: dict[str, Subscale]

    def __post_init__(self) -> None:
        for key in self.scale.high_end.keys() - {key for key, item in self.items.items() if item.either_way}:
            raise AlongsideError(
                f"high_end.{key} does not apply, as no such item runs either way. Leave it out."
            )
        for key, item in self.items.items():
            if item.either_way and self.scale.high_end.get(key, "").lower() not in map(
                str.lower, item.either_way
            ):
                low, high = item.either_way
                raise AlongsideError(
                    f"Labs print {item.label} either way round. State what its highest answer means: "
                    f'high_end.{key} = "{low}" or "{high}".'
                )

    @property
    def answers(self) -> range:
        start, step = self.scale.starts_at, self.scale.step
        return range(start, start + step * self.form.points, step)

    @property
    def labels(self) -> dict[str, str]:
        """The labels of the items, and then those of the subscales."""
        items = {key: item.label for key, item in self.items.items()}
        return items | {key: subscale.label for key, subscale in self.subscales.items()}

    @property
    def tested(self) -> list[str]:
        return [*(self.items if self.form.test_items else ()), *self.subscales]

    def is_reversed(self, key: str) -> bool:
        ends = self.items[key].either_way
        return self.items[key].reversed != bool(ends and self.scale.high_end[key].lower() == ends[0].lower())

    def ends(self, key: str) -> list[str]:
        """The words at the lowest and the highest answer, as they were printed."""
        if ends := self.items[key].either_way:
            return ends[::-1] if self.scale.high_end[key].lower() == ends[0].lower() else ends
        return self.form.ends or []


def load_instrument(name: str, use: Use, study: Path) -> Instrument:
    path = BUILT_IN / f"{name.lower()}.toml" if use.file is None else study.parent / use.file
    with within(f"{study}, questionnaires.{name}"):
        if use.file is None and name.lower() not in (known := [one.stem for one in BUILT_IN.glob("*.toml")]):
            raise AlongsideError(
                f'It is not built in. {suggestion(name, known)} Name your own with file = "…".'
            )
        form = read_checked(path, Questionnaire)
        optional = [key for key, subscale in form.subscales.items() if subscale.optional]
        for key in set(use.include) - set(optional):
            raise AlongsideError(f"{key!r} is no optional subscale. {suggestion(key, optional)}")
        used = {key: one for key, one in form.subscales.items() if key in use.include or not one.optional}
        scored, listed = ({i for one in some.values() for i in one.items} for some in (used, form.subscales))
        items = {key: item for key, item in form.items.items() if key in scored or key not in listed}
        return Instrument(name, form, use, items, used)
