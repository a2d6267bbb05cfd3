"""`alongside capture align`."""

from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from alongside.capture.outputs import check_outputs
from alongside.cli.output import AsJson, Force, print_json, print_tables, progress, working
from alongside.errors import AlongsideError
from alongside.files.atomic import new_file

if TYPE_CHECKING:
    from alongside.world.arrays import Floats


def align(
    source: Annotated[Path, typer.Argument(help="The cloud to move: PLY, PCD, LAS, .npy, text or a mesh.")],
    target: Annotated[Path, typer.Argument(help="The cloud that stays, such as MPS's semi-dense points.")],
    estimates: Annotated[
        Path | None,
        typer.Option(help="Transforms from source to target, some perhaps wild: JSON, .npy or text."),
    ] = None,
    images: Annotated[Path | None, typer.Option(help="The scanner's pictures, with their poses.")] = None,
    glasses: Annotated[
        Path | None, typer.Option(help="Where to find those pictures: an Aria recording or a COLMAP model.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Write the transform to this .txt or .json file.")] = None,
    aligned: Annotated[Path | None, typer.Option(help="Write the moved source to this PLY file.")] = None,
    overlay: Annotated[
        Path | None, typer.Option(help="The PNG picture of both clouds. By default SOURCE_on_TARGET.png.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Find the rigid transform from one point cloud to another.

    It starts from --estimates, or from --images found among those of --glasses, or else from the identity.
    """
    from alongside.capture import scans
    from alongside.report.tables import Table
    from alongside.world.transforms.matrices import moved

    check_outputs([out, aligned, overlay], [source, target, estimates], force=force)
    for path, suffixes in ((out, (".txt", ".json")), (aligned, (".ply",)), (overlay, (".png",))):
        if path and path.suffix.lower() not in suffixes:
            raise AlongsideError(f"{path} must end in {' or '.join(suffixes)}. Choose another name.")
    names = (path.name.partition(".")[0][:60] for path in (source, target))
    stem = overlay.with_suffix("") if overlay else Path("_on_".join(names))
    clouds = scans.read_cloud(source), scans.read_cloud(target)
    starts = _estimates(estimates, images, glasses)
    try:
        with working("Aligning"):
            found = scans.align(*clouds, starts)
    except scans.PoorFitError as error:
        scans.draw_overlay(*clouds, error.alignment, picture := _unused(Path(f"{stem}_refused")))
        raise AlongsideError(
            f"{source} on {target}: {error} The refused fit is drawn in {picture}"
        ) from error
    except AlongsideError as error:
        raise AlongsideError(f"{source} on {target}: {error}") from error
    with ExitStack() as files:
        if out:
            scans.write_transform(found.transform, files.enter_context(new_file(out, force=force)))
        if aligned:
            cloud = clouds[0]._replace(points=moved(found.transform, clouds[0].points))
            scans.write_cloud(cloud, files.enter_context(new_file(aligned, force=force)))
        scans.draw_overlay(*clouds, found, picture := overlay or _unused(stem), force=force)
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


def _unused(stem: Path) -> Path:
    """So that a picture which nobody named replaces none, and the same command can be run again."""
    names = (Path(f"{stem}{f'_{number}' * (number > 1)}.png") for number in count(1))
    return next(name for name in names if not name.exists())
