"""A copy of the video with the tracks drawn on it. It shows people, so it is made only on request."""

from collections.abc import Callable
from fractions import Fraction
from itertools import chain
from pathlib import Path

import numpy as np

from alongside.capture.calibration import Calibration
from alongside.capture.calibration.grid import draw_label, draw_path
from alongside.capture.encoding import add_h264, open_output, shown_size
from alongside.capture.media import VideoFrame
from alongside.capture.outputs import check_outputs
from alongside.capture.tracking.detection import ordered_frames
from alongside.capture.video import read_frames
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike, new_file
from alongside.world.scene import Scene

TRAIL, STALE = 3.0, 0.5  # s
LONGEST = 1920  # pixels along a side
TICK = Fraction(1, 30_000)  # s
COLOURS = ((255, 230, 0), (0, 255, 255), (255, 90, 255), (120, 255, 90), (255, 150, 40), (255, 255, 255))


def check_overlay(path: Path, video: Path, *, force: bool) -> None:
    check_outputs([path], [video], force=force)
    if path.suffix.lower() != ".mp4":
        raise AlongsideError(f"{path} must end in .mp4.")


def write_overlay(
    video: PathLike,
    calibration: Calibration,
    scene: Scene,
    path: PathLike,
    *,
    fps: float | None = None,
    force: bool = False,
    on_frame: Callable[[int], object] = int,
) -> None:
    """Copy the video with the scene's tracks drawn on it. The people in it stay recognisable."""
    check_overlay(Path(path), Path(video), force=force)
    bounds, time, x, y, *_ = scene.packed
    names, firsts, lasts = scene.agents["agent"], time[bounds[:-1]], time[bounds[1:] - 1]
    frames = ordered_frames(read_frames(Path(video), fps, str), None, video)
    first = next(frames)
    shown = np.array(shown_size(Path(video), first))
    width, height = (shown * min(LONGEST / shown.max(), 1)).round().astype(int).tolist()
    pixels = (
        calibration.for_size(first.size).to_pixels(np.column_stack([x, y])) * (width, height) / first.size
    )
    with new_file(path, force=force) as scratch, open_output(scratch) as container:
        stream = add_h264(container, (width, height), 30)
        stream.codec_context.time_base = TICK  # each frame keeps its own time
        for frame in chain([first], frames):
            picture = frame.pixels((stream.width, stream.height)).copy()
            for agent in np.flatnonzero((firsts <= frame.time) & (frame.time <= lasts)).tolist():
                own, colour = time[bounds[agent] : bounds[agent + 1]], COLOURS[agent % len(COLOURS)]
                start, stop = bounds[agent] + own.searchsorted([frame.time - TRAIL, frame.time], "right")
                if frame.time - time[stop - 1] < STALE and (np.abs(pixels[stop - 1]) < 1e5).all():
                    draw_path(picture, pixels[start:stop], colour, 2)
                    draw_label(picture, names[agent], pixels[stop - 1], colour)
            drawn = VideoFrame.from_ndarray(picture)
            drawn.pts, drawn.time_base = round(frame.time / TICK), TICK
            container.mux(stream.encode(drawn))
            on_frame(frame.number + 1)
        container.mux(stream.encode())
