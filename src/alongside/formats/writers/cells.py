"""Users' text as the cells of a CSV file."""

import polars as pl

from alongside.files.cells import NO_NUMBER
from alongside.formats.writers.losses import some

FORMULA, NUMBER = r"^\s*[=+\-@]", r"^-[0-9]+(\.[0-9]+)?$"
# What a table's reader takes for padding, or for the end of a cell or row.
UNREADABLE = r"\p{Cc}|^[\s']|[\s']$"


def inert(text: pl.Series) -> pl.Series:
    """An apostrophe keeps a spreadsheet from running the cell as a formula. Our reader takes it off."""
    is_formula = text.str.contains(FORMULA) & ~text.str.contains(NUMBER)
    return text.zip_with(~is_formula.fill_null(False), "'" + text) if is_formula.any() else text


def as_cells(names: pl.Series) -> tuple[pl.Series, list[str]]:
    """Ids or labels that read back as they are written, with different ones still different."""
    is_empty = names.str.strip_chars().is_in(NO_NUMBER)
    is_decimal = names.str.contains(r"^-?\d+[.,]0+$")  # which reads as the whole number
    unfit = names.filter(names.str.contains(UNREADABLE) | is_empty | is_decimal).unique(maintain_order=True)
    taken, changes = set(names), dict[str, str]()
    for old, new in zip(unfit, unfit.str.replace_all(UNREADABLE, "_"), strict=True):
        while new in taken:
            new += "_"
        taken.add(changes.setdefault(old, new))
    pairs = some(f"{old!r} is {new!r}" for old, new in changes.items())
    notes = [f"Changed in {names.name}, to fit a cell: {pairs}."] * bool(changes)
    return inert(names.replace(changes) if changes else names), notes
