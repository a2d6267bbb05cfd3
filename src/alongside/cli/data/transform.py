"""`alongside data convert`, `curate` and `label`: scenes in, scenes out."""

import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import Option

from alongside.cli.output import AsJson, Force, print_json, print_tables, working
from alongside.cli.reading import Data, Reader, reads_scenes
from alongside.cli.settings import with_changes
from alongside.errors import AlongsideError

if TYPE_CHECKING:
    from alongside.world.scene import Scene

Result = TypeVar("Result")

WHERE = "A file whose suffix gives the format (.parquet, .csv, .txt, .ndjson), or a folder."
Out = Annotated[Path | None, Option(metavar="PATH", help=f"{WHERE} Without it, nothing is written.")]
To = Annotated[
    str | None,
    Option(metavar="NAME", help="The format to write: alongside, csv, peroi, eth_ucy or trajnetpp."),
]


def _changes(names: str) -> Any:
    return Option("--set", metavar="NAME=VALUE", help=f"Change a setting. Repeatable. {names}")


@reads_scenes
def convert(
    read: Reader,
    data: Data,
    out: Annotated[Path, Option(metavar="PATH", help=WHERE)],
    to: To = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write scenes in another format."""
    scenes = read([data])
    notes = _write(scenes, out, to, force)
    if as_json:
        print_json({"scenes": list(scenes), "written": out, "notes": notes})
    else:
        print_tables([], written=out)


@reads_scenes
def curate(
    read: Reader,
    data: Data,
    out: Out = None,
    to: To = None,
    changes: Annotated[
        list[str] | None,
        _changes(
            "min_duration, max_jump, max_gap, min_length, "
            "max_speed, max_loop, max_pause (none is off), smooth."
        ),
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Apply PeRoI's filters to tracks, fill short dropouts, and smooth if asked."""
    from alongside.analysis import curation
    from alongside.report.curation_tables import curation_summary, curation_tables

    (filters,) = with_changes(changes, curation.Filters)
    results = _each("Curating", read([data]), lambda scene: curation.curate(scene, filters))
    notes = _write({name: result.scene for name, result in results.items()}, out, to, force)
    summary = curation_summary(results, filters)
    if as_json:
        print_json(summary | {"written": out, "notes": notes})
    else:
        print_tables(curation_tables(summary), written=out)


@reads_scenes
def label(
    read: Reader,
    data: Data,
    out: Out = None,
    to: To = None,
    changes: Annotated[
        list[str] | None,
        _changes(
            "Responses: zone, epsilon, phi (radians) and more. Groups: max_distance, min_time and more."
        ),
    ] = None,
    method: Annotated[
        str, Option(metavar="NAME", help="site; causal, as on a live robot; or cone, the plain one of PeRoI.")
    ] = "site",
    control: Annotated[
        Path | None,
        Option(metavar="PATH", help="Recordings of the place without a robot.  [default: those in DATA]"),
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Label people's responses to the robot, and find walking groups."""
    from alongside.analysis.groups import Grouping, detect_groups
    from alongside.analysis.responses import Cone, label_responses
    from alongside.analysis.responses.control import find_controls
    from alongside.analysis.summary.influence import influence
    from alongside.report.curation_tables import influence_tables, label_summary, label_tables

    cone, grouping = with_changes(changes, Cone, Grouping)
    scenes = read([data])
    given = list(read.without("robot")([control]).values()) if control else []
    controls = find_controls(list(scenes.values()), given)
    with working("Labelling"):
        for name, own in zip(scenes, controls, strict=True):
            labelled = label_responses(
                scenes[name], cone, method=method, control=own if method == "site" else ()
            )
            scenes[name] = detect_groups(labelled, grouping)
        has_label = [scene.agents.filter(kind="person")["response"].count() for scene in scenes.values()]
        found = influence(list(scenes.values()), sum(has_label), controls)[0]
    notes = _write(scenes, out, to, force)
    summary = label_summary(scenes)
    if as_json:
        print_json(summary | {"influence": asdict(found), "written": out, "notes": notes})
    else:
        responses, *others = label_tables(summary)
        print_tables([responses, *influence_tables(found), *others], written=out)


def _each(doing: str, scenes: dict[str, "Scene"], change: Callable[["Scene"], Result]) -> dict[str, Result]:
    """Empties `scenes`, so that a large one is freed as soon as it is done."""
    with working(doing):
        return {name: change(scenes.pop(name)) for name in list(scenes)}


def _write(scenes: dict[str, "Scene"], out: Path | None, to: str | None, force: bool) -> list[str]:
    from alongside.formats import export_scene, export_scenes

    if out is None:
        if to or force:
            raise AlongsideError("--to and --force apply to --out. Give that too.")
        return []
    if out.is_dir() or not out.suffix:
        notes = export_scenes(scenes, out, to or "alongside", force=force)
    elif len(scenes) == 1:
        notes = export_scene(next(iter(scenes.values())), out, to, force=force)
    else:
        raise AlongsideError(f"There are {len(scenes)} scenes, and {out} is one file. Give a folder.")
    for note in notes[:10]:
        print(note, file=sys.stderr)
    if len(notes) > 10:
        print(f"And {len(notes) - 10} more such notes, which --json lists.", file=sys.stderr)
    return notes
