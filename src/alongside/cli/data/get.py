"""`alongside data get`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from alongside.checks import check_choice
from alongside.cli.output import AsJson, print_json, progress
from alongside.errors import AlongsideError


def get(
    name: Annotated[
        str | None,
        Argument(metavar="[NAME]", help="eth-ucy, eth-original or navwareset. Without one, lists them."),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where to put it.  [default: the cache, or ALONGSIDE_DATA]")
    ] = None,
    mirror: Annotated[str | None, Option(metavar="URL", help="Another host with the same files.")] = None,
    force: Annotated[bool, Option("--force", help="Restore files that were changed.")] = False,
    as_json: AsJson = False,
) -> None:
    """Download a public data set, and show its terms and credit."""
    from alongside.formats.download import DATASETS, get_dataset

    shown = {
        key: {**one._asdict(), "bytes": one.size} for key, one in DATASETS.items() if name in (None, key)
    }
    if name is not None:
        check_choice("NAME", name, DATASETS)
        with progress("Downloading", 100) as show:
            folder = get_dataset(
                name,
                out,
                mirror=mirror,
                force=force,
                on_progress=lambda done, total: show(100 * done // total),
            )
        shown[name]["folder"] = str(folder)
    elif out or mirror or force:
        raise AlongsideError(f"Name the data set to download: one of {', '.join(DATASETS)}.")
    if as_json:
        print_json(shown[name] if name else shown)
        return
    for key, one in shown.items():
        print(f"{key} ({one['bytes'] / 1e6:.1f} MB): {one['description']}")
        for part in ("terms", "credit", "folder"):
            if part in one:
                print(f"  {part.capitalize()}: {one[part]}")
