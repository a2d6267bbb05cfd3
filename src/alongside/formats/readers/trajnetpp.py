"""TrajNet++: a JSON object on each line, either a position or a window onto the positions (a "scene")."""

import json
import re

import polars as pl

from alongside.errors import AlongsideError
from alongside.files.columns import TEXT, WHOLE, Column, convert
from alongside.files.source import Source
from alongside.formats.common import eth_rate
from alongside.formats.common.rows import missing_fps, to_scene, usual_frames, without_lost
from alongside.world.scene import Scene

TRACK = {
    "f": Column(0, WHOLE),
    "p": Column(1, TEXT),
    "x": Column(2, optional=True),
    "y": Column(3, optional=True),
}
RECORD = re.compile(r'\s*\{\s*"(scene|track)"\s*:\s*\{.*"p"\s*:')


def recognises(source: Source) -> bool:
    return bool(RECORD.match(next((line for line in source.lines if line.strip()), "")))


def read(source: Source, *, fps: float | None = None, unit: str = "m") -> Scene:
    """The whole file is one scene. The `fps` of its windows counts rows, not frame numbers."""
    path = source.path
    cells, rates, predicted = _records(source)
    rows, lost = without_lost(convert(path, cells, TRACK, comma=False))
    rows = rows.select("line", "x", "y", frame="f", agent=pl.col("p").str.strip_suffix(".0"))
    once = rows.unique(["agent", "frame", "x", "y"], keep="first", maintain_order=True)
    if fps is None:
        step = usual_frames(once)
        if len(once) and (len(rates) != 1 or step is None):
            raise missing_fps(path, step)
        fps = eth_rate.FPS if eth_rate.is_eth_sequence(once) else min(rates, default=1) * (step or 1)
    return to_scene(
        path,
        once.with_columns(time=pl.col("frame") / fps).drop("frame"),
        {"format": "trajnetpp", "fps": fps, "unit": unit},
        left_out=lost | {"prediction": predicted, "repeated row": len(rows) - len(once)},
    )


def _records(source: Source) -> tuple[pl.DataFrame, set[float], int]:
    """The observed rows as text, the rates that the windows state, and the count of predicted rows."""
    path, rows, rates, predicted = source.path, [], set(), 0
    decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).decode
    with path.open(encoding=source.encoding, errors="replace") as file:
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            try:
                record = decode(line)
                if "scene" in record:
                    rates.add(float(record["scene"].get("fps") or 0))
                elif (track := record["track"]).get("prediction_number") or track.get("pred_number"):
                    predicted += 1  # the first has the number "0", which as text is true
                else:
                    rows.append(
                        (number, *(None if track[name] is None else str(track[name]) for name in TRACK))
                    )
            except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
                raise AlongsideError(
                    f"{path}, line {number}: expected a scene, or a track with {', '.join(TRACK)}, not "
                    f"{line.strip()[:80]!r}. Fix or remove the line. "
                    "If it is the last one, the file may have been cut off."
                ) from None
    cells = pl.DataFrame(rows, {"line": WHOLE} | dict.fromkeys(TRACK, TEXT), orient="row")
    return cells, {rate for rate in rates if 0 < rate < float("inf")}, predicted
