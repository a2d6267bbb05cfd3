"""`alongside predict fields`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from alongside.cli.output import Force, print_tables, working
from alongside.errors import AlongsideError


def fields(
    models: Annotated[
        list[str], Argument(metavar="MODEL...", help="sfm, srfm, neurosfm or a trained model's file.")
    ],
    out: Annotated[Path, Option(metavar="FILE", help="The page.")] = Path("force-fields.html"),
    force: Force = False,
) -> None:
    """Plot the force fields of models, side by side."""
    from alongside.report.force_fields import write_force_fields

    for model in models:
        if models.count(model) > 1:
            raise AlongsideError(f"{model} is given twice. Give each model once.")
    with working("Reading the forces"):
        page = write_force_fields({model: model for model in models}, out, force=force)
    print_tables([], page=page)
