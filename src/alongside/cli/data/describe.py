"""`alongside data info` and `alongside data compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from alongside.checks import check_choice
from alongside.cli.output import AsJson, Force, print_json, print_tables, working
from alongside.cli.reading import Data, Reader, reads_scenes
from alongside.errors import AlongsideError
from alongside.files.atomic import check_new_file

if TYPE_CHECKING:
    from alongside.analysis.summary import Comparison
    from alongside.world.scene import Scene

Page = Annotated[Path | None, Option(metavar="FILE.html", help="Also write a report with plots.")]


@reads_scenes
def info(read: Reader, data: Data, out: Page = None, force: Force = False, as_json: AsJson = False) -> None:
    """Say what data holds, and how its people and robots move."""
    from alongside.report.dataset_summary import dataset_tables, scene_table

    (name,) = _names([data])
    datasets, comparison = _describe(read, {name: data}, out, force)
    if as_json:
        scenes = {key: _about(scene) for key, scene in datasets[name].items()}
        print_json(comparison.summaries[name].as_dict() | {"scenes": scenes, "report": out})
    else:
        print_tables([scene_table(datasets[name]), *dataset_tables(comparison)], report=out)


@reads_scenes
def compare(
    read: Reader,
    data: Annotated[list[Path], Argument(metavar="DATA...", help="Two or more files or folders.")],
    out: Page = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Put data sets side by side, and test their walking speeds."""
    from alongside.report.dataset_summary import dataset_tables

    if len({path.resolve() for path in data}) < max(len(data), 2):
        raise AlongsideError("Give two or more different data sets. For one, use `alongside data info`.")
    _, comparison = _describe(read, dict(zip(_names(data), data, strict=True)), out, force)
    if as_json:
        print_json(comparison.as_dict() | {"report": out})
    else:
        print_tables(dataset_tables(comparison), report=out)


def _describe(
    read: Reader, paths: dict[str, Path], out: Path | None, force: bool
) -> tuple[dict[str, dict[str, "Scene"]], "Comparison"]:
    from alongside.analysis.summary import compare_datasets

    if out is not None:
        check_choice("The suffix of --out", out.suffix.lower(), (".html",))
        check_new_file(out, force=force)
    datasets = {name: read([path]) for name, path in paths.items()}
    with working("Measuring"):
        comparison = compare_datasets(datasets)
        if out is not None:
            from alongside.report import write_dataset_report

            write_dataset_report(datasets, out, force=force, comparison=comparison)
    return datasets, comparison


def _names(paths: list[Path]) -> list[str]:
    """Short ones, if they differ."""
    from alongside.formats.reading import name_of

    names = list(map(name_of, paths))
    return names if len(set(names)) == len(names) else list(map(str, paths))


def _about(scene: "Scene") -> dict[str, Any]:
    sizes = {"agents": len(scene.agents), "points": len(scene.points), "start_ns": scene.start_ns}
    return sizes | scene.meta.model_dump(mode="json")
