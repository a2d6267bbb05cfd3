"""`alongside capture align`."""

import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from alongside.cli.output import AsJson, Force, print_json, print_tables, progress
from alongside.errors import AlongsideError
from alongside.files.atomic import check_new_file, new_file

if TYPE_CHECKING:
    from alongside.world.arrays import Floats


def align(
    source: Annotated[Path, typer.Argument(help="The cloud to move: PLY, PCD, LAS, .npy, text or a mesh.")],
    target: Annotated[Path, typer.Argument(help="The cloud that stays, such as MPS's semi-dense points.")],
    estimates: Annotated[
        Path | None, typer.Option(help="Matrices from source to target, of which some may be wild.")
    ] = None,
    images: Annotated[Path | None, typer.Option(help="The scanner's pictures, with their poses.")] = None,
    glasses: Annotated[
        Path | None, typer.Option(help="Where to find those pictures: an Aria recording or a COLMAP model.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Write the transform to this text file.")] = None,
    aligned: Annotated[Path | None, typer.Option(help="Write the moved source to this PLY file.")] = None,
    overlay: Annotated[
        Path | None, typer.Option(help="The PNG picture of both clouds. By default a temporary file.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Find the rigid transform from one point cloud to another."""
    import numpy as np

    from alongside.capture import scans
    from alongside.capture.rigid import moved
    from alongside.report.tables import Table

    results = [(out, ".txt"), (aligned, ".ply"), (overlay, ".png")]
    _check_results({path: suffix for path, suffix in results if path}, [source, target, estimates], force)
    clouds = scans.read_cloud(source), scans.read_cloud(target)
    starts = _estimates(estimates, images, glasses)
    try:
        found = scans.align(*clouds, starts)
    except scans.PoorFitError as error:
        scans.draw_overlay(*clouds, error.alignment, picture := _temporary(), force=True)
        raise AlongsideError(
            f"{source} on {target}: {error} The refused fit is drawn in {picture}"
        ) from error
    except AlongsideError as error:
        raise AlongsideError(f"{source} on {target}: {error}") from error
    with ExitStack() as files:
        if out:
            np.savetxt(files.enter_context(new_file(out, force=force)), found.transform, "%.17g")
        if aligned:
            cloud = clouds[0]._replace(points=moved(found.transform, clouds[0].points))
            scans.write_cloud(cloud, files.enter_context(new_file(aligned, force=force)))
        scans.draw_overlay(*clouds, found, picture := overlay or _temporary(), force=force or not overlay)
    figures = found.fit._asdict() | {"tolerance": found.tolerance}
    counts = {"estimates": 0 if starts is None else len(starts), "inliers": len(found.inliers)}
    if as_json:
        matrices = {"transform": found.transform.tolist(), "initial": found.initial.tolist()}
        print_json(matrices | figures | counts | {"overlay": picture, "out": out, "aligned": aligned})
        return
    rows = [[f"{value:.6f}" for value in row] for row in found.transform[:3]]
    note = (
        "From the identity."
        if starts is None
        else "From {inliers} of {estimates} estimates.".format(**counts)
    )
    tables = [
        Table("Source to target", ["x", "y", "z", "shift"], rows, note),
        Table("Fit", list(figures), [[f"{value:.3f}" for value in figures.values()]], ""),
    ]
    print_tables(tables, overlay=picture, transform=out, aligned=aligned)


def _check_results(suffixes: dict[Path, str], sources: list[Path | None], force: bool) -> None:
    for path, suffix in suffixes.items():
        if path.exists() and any(one and one.exists() and one.samefile(path) for one in sources):
            raise AlongsideError(f"{path} is a source, and is never replaced. Choose another name.")
        if path.suffix.lower() != suffix:
            raise AlongsideError(f"{path} would be a {suffix} file. End its name so.")
        check_new_file(path, force=force)


def _estimates(file: Path | None, images: Path | None, glasses: Path | None) -> "Floats | None":
    from alongside.capture.scans import read_estimates

    if not (images or glasses):
        return read_estimates(file) if file else None
    if file or not (images and glasses):
        raise AlongsideError("Give either --estimates, or both --images and --glasses.")
    from alongside.capture.scans.localising import MAP_VIEWS, QUERIES, localise
    from alongside.capture.scans.views import read_views

    queries, mapped = read_views(images), read_views(glasses)
    with progress("Pictures", min(len(queries), QUERIES) + min(len(mapped), MAP_VIEWS)) as advance:
        return localise(queries, mapped, advance)


def _temporary() -> Path:
    """So that a bare command leaves the user's folder as it is, and can be run again."""
    with tempfile.NamedTemporaryFile(prefix="alongside-overlay-", suffix=".png", delete=False) as file:
        return Path(file.name)
