"""`alongside predict watch`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from alongside.cli.output import AsJson, Force, print_json, print_tables, progress
from alongside.cli.predict import Data
from alongside.cli.reading import Reader, reads_scenes
from alongside.errors import AlongsideError


@reads_scenes
def watch(
    read: Reader,
    data: Data,
    out: Annotated[Path, Option(metavar="FILE", help="The model with its memory.")] = Path(
        "site.safetensors"
    ),
    start_from: Annotated[
        str, Option("--from", metavar="MODEL", help="stride, or such a model's file, whose memory grows.")
    ] = "stride",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Build stride's site memory from recordings of one place, all in one frame."""
    from alongside.files.atomic import check_new_file
    from alongside.files.model_names import SUFFIX
    from alongside.predict import BUILT_IN, load_predictor
    from alongside.predict.learned.stride import Stride
    from alongside.report.tables import Table

    if str(out) in BUILT_IN:
        raise AlongsideError(f"--predictor {out} would mean the built-in one. Use --out {out}{SUFFIX}")
    check_new_file(out, force=force)
    if not isinstance(predictor := load_predictor(start_from), Stride):
        raise AlongsideError(f"Only stride has a site memory, and {start_from} is no stride model.")
    scenes, before = sorted(read(data).values(), key=lambda one: one.start_ns), predictor.memory.minutes
    with progress("Watching", len(scenes)) as advance:
        for done, scene in enumerate(scenes, 1):
            predictor.watch_scene(scene)
            advance(done)
    memory = predictor.memory
    if memory.minutes == before:
        raise AlongsideError("Nobody is in view for the 5.6 s that a walk takes. Check the frame rate.")
    predictor.save(out, force=force)
    found = {"minutes": memory.minutes - before, "walks": len(memory.walks), "trust": memory.trust}
    if as_json:
        print_json({"model": out} | found)
    else:
        title = "Watched people for {minutes:.1f} minutes. The memory holds {walks:,} walks"
        note = f"To score it, run: alongside predict score OTHER_DATA --predictor {out} --predictor stride"
        print_tables([Table(title.format(**found), [], [], note)], model=out)
