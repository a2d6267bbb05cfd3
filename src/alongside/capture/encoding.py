"""Writing video that browsers play and seek in."""

from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from alongside.capture.media import open_media
from alongside.capture.video import Frame, Size, video_stream
from alongside.world.arrays import Floats

if TYPE_CHECKING:
    from av import VideoStream
    from av.container import OutputContainer

H264 = {"crf": "18", "preset": "veryfast"}


def open_output(path: Path) -> "OutputContainer":
    """Open a file to write. An MP4 file gets its index at the start, so that browsers can stream it."""
    import av

    options = {"movflags": "+faststart"} if path.suffix.lower() == ".mp4" else {}
    return av.open(f"file:{path}", "w", options=options)


def add_h264(output: "OutputContainer", size: Size, fps: int) -> "VideoStream":
    stream = output.add_stream("h264", fps, options=H264)
    stream.width, stream.height = (side + side % 2 for side in size)  # colour is stored for 2 by 2 pixels
    stream.pix_fmt, stream.gop_size, stream.thread_type = "yuv420p", max(fps // 2, 1), "AUTO"
    return stream


def shown_size(path: Path, frame: Frame) -> Size:
    """The size at which a player shows it: upright, and stretched if the stored pixels are not square."""
    with open_media(path) as container:
        aspect = video_stream(container, path).sample_aspect_ratio or Fraction(1)
    aspect = aspect if 1 / 4 <= aspect <= 4 else Fraction(1)
    return frame.turned((round(frame.picture.width * aspect), frame.picture.height))


def nearest(times: Floats, wanted: Floats) -> list[int]:
    """For each wanted time, the index of the nearest of the rising `times`."""
    return [int(number) for number in ((times[1:] + times[:-1]) / 2).searchsorted(wanted)]
