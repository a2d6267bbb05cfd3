"""The options of every command that reads scenes."""

import functools
import inspect
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from alongside.errors import AlongsideError

if TYPE_CHECKING:
    from alongside.world.scene import Scene

Data = Annotated[Path, Argument(metavar="DATA", help="A file, a bag, or a folder of them.")]


def _option(name: str, kind: Any, metavar: str, help: str, *other_flags: str) -> inspect.Parameter:
    flag = f"--{name.replace('_', '-')}"
    annotation = Annotated[kind | None, Option(flag, *other_flags, metavar=metavar, help=help)]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


OPTIONS = (
    _option("format", str, "NAME", "The data's format, if it is not recognised."),
    _option("fps", float, "RATE", "Frame numbers per second, if the data does not settle it."),
    _option("unit", str, "NAME", "The data's unit of length: m, cm or mm."),
    _option("columns", str, "LIST", "A table's columns: x=east,time_ms=t, or in order: time,id,_,x,y."),
    _option("sheet", str, "NAME", "The sheet of a workbook."),
    _option("robot", list[str], "ID", "An agent that is a robot. Repeatable."),
    _option("workspace", Path, "FILE", "A ROS map's YAML file, as the workspace.", "--map"),
    _option("scale", float, "M", "Metres per pixel, for data in pixels."),
    _option(
        "homography", Path, "FILE", "A 3 × 3 matrix from pixels to metres, or a calibration.", "--calibration"
    ),
    _option("image_size", str, "WxH", "The video's size in pixels, for Ultralytics' tracks."),
    _option(
        "point", str, "NAMES", "The body part or marker that stands for a person, or several to average."
    ),
    _option("confidence", float, "SCORE", "Below which a body part counts as unseen.  [default: 0.6]"),
    _option("pixels", str, "NAME", "What a .vsp file's matrix takes: centred, row-column or column-row."),
    _option("speeds", str, "NAME", "walking, or any to accept people who run or creep."),
    _option("topics", list[str], "NAME", "A topic or tf frame to read from a bag. Repeatable."),
    _option("frame", str, "NAME", "The coordinate frame to bring a bag's poses into."),
    _option("odometry", Path, "FILE", "The robot's poses, for JRDB's labels."),
)


class Reader:
    """Reads with the options that the user gave, and says on standard error what it leaves out."""

    def __init__(self, **options: Any) -> None:
        self.options = {name: value for name, value in options.items() if value is not None and value != []}

    def __call__(self, paths: Sequence[Path]) -> dict[str, "Scene"]:
        found = [(path, name, scene) for path in paths for name, scene in self._read(path).items()]
        scenes = {name: scene for _, name, scene in found}
        if len(scenes) < len(found):
            scenes = {
                f"{(path if path.is_dir() else path.parent).as_posix()}/{name}": scene
                for path, name, scene in found
            }
        if len(scenes) < len(found):
            raise AlongsideError("The same scene is named twice. Give each once, or give their folder.")
        return scenes

    def without(self, option: str) -> "Reader":
        return Reader(**self.options | {option: None})

    def _read(self, path: Path) -> dict[str, "Scene"]:
        from alongside.formats import read_scenes

        others: list[Path] = []
        scenes = read_scenes(path, on_other_file=others.append, **self.options)
        if others:
            names = ", ".join(str(other.relative_to(path)) for other in others[:5])
            more = f" and {len(others) - 5} more" if len(others) > 5 else ""
            print(f"{path}: not read as scenes: {names}{more}.", file=sys.stderr)
        left_out = sum((Counter(scene.meta.left_out) for scene in scenes.values()), Counter[str]())
        for reason, count in left_out.items():
            print(f"{path}: {count:,} left out ({reason}).", file=sys.stderr)
        return scenes


def reads_scenes(command: Callable[..., None]) -> Callable[..., None]:
    """A decorator that adds OPTIONS to a command, and passes it a `Reader` made from them as `read`."""

    @functools.wraps(command)
    def with_options(**values: Any) -> None:
        read = Reader(**{option.name: values.pop(option.name, None) for option in OPTIONS})
        command(read=read, **values)

    own = [one for one in inspect.signature(command).parameters.values() if one.name != "read"]
    with_options.__signature__ = inspect.Signature([*own, *OPTIONS])  # type: ignore[attr-defined]
    with_options.__annotations__ = {one.name: one.annotation for one in (*own, *OPTIONS)}
    return with_options
