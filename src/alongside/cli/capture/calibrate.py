"""`alongside capture calibrate`."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from alongside.capture.outputs import check_outputs
from alongside.cli.output import AsJson, Force, print_json, print_tables, progress
from alongside.errors import AlongsideError

if TYPE_CHECKING:
    from alongside.capture.calibration import Calibration, Lens


def calibrate(
    video: Annotated[
        Path | None,
        Argument(metavar="VIDEO", help="A video or picture from the camera, to draw the grid on."),
    ] = None,
    points: Annotated[
        Path | None,
        Option(
            "--points",
            "--pairs",
            metavar="FILE",
            help="Four or more rows of u, v in pixels and x, y in metres.",
        ),
    ] = None,
    matrix: Annotated[
        Path | None, Option("--matrix", "--homography", metavar="FILE", help="3 × 3, from pixels to metres.")
    ] = None,
    board: Annotated[
        str | None,
        Option(
            "--board",
            "--checkerboard",
            metavar="9x6",
            help="VIDEO shows a checkerboard with this many inner corners.",
        ),
    ] = None,
    lens: Annotated[
        Path | None, Option(metavar="FILE", help="Intrinsics from --board, OpenCV, ROS or Kalibr.")
    ] = None,
    pixel_order: Annotated[
        str | None,
        Option(metavar="ORDER", help="Of --points or --matrix: column,row as is usual, or row,column."),
    ] = None,
    flip_y: Annotated[bool, Option("--flip-y", help="Reverse y, for mirrored axes.")] = False,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="[default: camera.json, or lens.json for a lens alone]")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Find a fixed camera's lens and its homography to the floor, and draw a metre grid as a check."""
    from PIL import Image

    from alongside.capture.calibration import draw_grid, read_calibration, read_lens, write_calibration
    from alongside.capture.calibration.camera import MIRRORED
    from alongside.capture.video import read_frames
    from alongside.files.atomic import new_file

    floor = points or matrix
    if (points and matrix) or (board and lens):
        raise AlongsideError(
            f"Give {'--board or --lens' if board and lens else '--points or --matrix'}, not both."
        )
    if not floor and (flip_y or pixel_order or not board):
        raise AlongsideError("Give --points or --matrix for the floor, or only --board for the lens.")
    out = out or Path("camera.json" if floor else "lens.json")
    if out.suffix.lower() != ".json":
        raise AlongsideError(f"{out} must end in .json.")
    grid = out.with_suffix(".png") if video and floor else None
    check_outputs([out, grid], [video, floor, lens], force=force)

    own_lens = _fitted_lens(video, board) if board else read_lens(lens) if lens else None
    frame = next(read_frames(video, fps=1)) if video else None
    size = frame.size if frame else None
    camera = read_calibration(floor, own_lens, size, pixel_order=pixel_order) if floor else None
    camera = camera.flipped() if camera and flip_y else camera
    if camera and frame and grid:
        with new_file(grid, force=force) as scratch:
            Image.fromarray(draw_grid(frame.pixels(), camera)).save(scratch)
    if result := camera or own_lens:
        write_calibration(result, out, force=force)

    summary, notes = _summary(camera, own_lens), []
    if camera and len(camera.residuals) == 4:
        notes.append("Four pairs always fit exactly. Check the grid, or give more.")
    if summary.get("mirrored"):
        notes.append(MIRRORED)
    for note in notes:
        print(note, file=sys.stderr)
    if as_json:
        print_json(summary | {"written": out, "grid": grid, "notes": notes})
    else:
        _print(summary, out, grid)


def _fitted_lens(video: Path | None, board: str) -> "Lens":
    from alongside.capture.calibration import fit_lens
    from alongside.capture.video import count_frames

    if not video or not (counts := re.fullmatch(r"(\d+) *[x×,] *(\d+)", board.lower())):
        raise AlongsideError(
            "--board takes the inner corners along each side, such as 9x6, and needs a VIDEO."
        )
    with progress("Finding the board", count_frames(video)) as advance:
        return fit_lens(video, (int(counts[1]), int(counts[2])), advance)


def _summary(camera: "Calibration | None", lens: "Lens | None") -> dict[str, Any]:
    summary: dict[str, Any] = {}
    if camera:
        errors, lens = camera.residuals, camera.lens
        summary |= {
            "homography": camera.homography.tolist(),
            "size": camera.size,
            # A bare matrix does not say on which side of its horizon the floor is.
            "mirrored": camera.is_mirrored if camera.size or len(errors) else None,
            "pairs": len(errors),
            "residual_m": float((errors**2).mean() ** 0.5) if len(errors) else None,
            "residuals_m": errors.tolist(),
        }
    if lens:
        summary |= {"size": summary.get("size") or lens.size, "lens_residual_px": lens.residual}
        summary |= {"camera_matrix": lens.matrix.tolist(), "distortion": lens.distortion.tolist()}
        summary["fisheye"] = lens.fisheye
    return summary


def _print(summary: dict[str, Any], out: Path, grid: Path | None) -> None:
    from alongside.report.tables import Table

    rows = [["Picture", "{} × {} pixels".format(*summary["size"])]] if summary["size"] else []
    if errors := summary.get("residuals_m"):
        rows.append(["Residual", f"{summary['residual_m']:.3f} m over {len(errors)} pairs"])
        rows.append(["Largest", f"{max(errors):.3f} m, at pair {errors.index(max(errors)) + 1}"])
    if "camera_matrix" in summary:
        (fx, _, cx), (_, fy, cy), _ = summary["camera_matrix"]
        rows.append(["Lens model", "fisheye" if summary["fisheye"] else "pinhole"])
        rows.append(["Focal length", f"{fx:.1f}, {fy:.1f} pixels"])
        rows.append(["Principal point", f"{cx:.1f}, {cy:.1f} pixels"])
        rows.append(["Distortion", ", ".join(f"{term:.4f}" for term in summary["distortion"])])
    if residual := summary.get("lens_residual_px"):
        rows.append(["Board's residual", f"{residual:.2f} pixels"])
    print_tables([Table("Calibration", ["", ""], rows, "")], written=out, grid=grid)
