"""`alongside predict score` and `alongside predict benchmark eth-ucy`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from alongside.cli.controller_options import find_own_modules
from alongside.cli.output import AsJson, Force, print_json, print_tables, progress
from alongside.cli.predict import Data, Device, Seed
from alongside.cli.reading import Reader, reads_scenes
from alongside.errors import AlongsideError

if TYPE_CHECKING:
    from alongside.predict.scoring_summary import Score

Predictors = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="A name, a model's file or module:Class, to score beside cv. Repeatable."),
]


@reads_scenes
def score(
    read: Reader,
    data: Data,
    predictor: Predictors = None,
    protocol: Annotated[
        str, Option(metavar="NAME", help="standard, or bi3 for that data set's official windows.")
    ] = "standard",
    split: Annotated[
        str | None, Option(metavar="NAME", help="train, val, test or all.  [default: all; for bi3, test]")
    ] = None,
    online: Annotated[
        bool,
        Option("--online", help="Let stride learn the site as each recording unfolds, from the past only."),
    ] = False,
    from_minute: Annotated[
        float, Option(metavar="N", help="With --online, count the windows from this minute on.")
    ] = 0,
    plot: Annotated[
        Path | None,
        Option(metavar="FILE", help="With --online, an HTML page of error against minutes watched."),
    ] = None,
    workers: Annotated[
        int | None, Option(metavar="N", help="Processes.  [default: all cores for trained models]")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Score predictors on recorded tracks, beside constant velocity."""
    from alongside.files.atomic import check_new_file
    from alongside.predict.scoring import score_predictors
    from alongside.report.prediction_tables import score_tables

    if plot and not online:
        raise AlongsideError("--plot shows error against minutes watched. Add --online.")
    if force and not plot:
        raise AlongsideError("--force overwrites the file of --plot. Add --plot, or drop it.")
    if plot:
        check_new_file(plot, force=force)
    find_own_modules(predictor or ())
    scenes = read(data)
    with progress("Scoring", 100) as advance:
        scores = score_predictors(
            scenes,
            predictor or ["stride"] * online,
            protocol=protocol,
            split=split,
            online=online,
            from_minute=from_minute,
            workers=workers,
            on_progress=lambda share: advance(round(100 * share)),
        )
    written = {}
    if plot:
        from alongside.report.learning_page import write_learning_page

        written["plot"] = write_learning_page(scores, plot, force=force)
    if as_json:
        by_scene = {scene: _plain(own) for scene, own in scores.scenes.items()}
        print_json(scores._asdict() | {"overall": _plain(scores.overall), "scenes": by_scene} | written)
    else:
        print_tables(score_tables(scores), **written)


@reads_scenes
def eth_ucy(
    read: Reader,
    data: Annotated[Path, Argument(metavar="DATA", help="The folder of ETH/UCY's eight files.")],
    model: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="stride, hst or ddl, to train for each fold. Repeatable."),
    ] = None,
    predictor: Predictors = None,
    extra: Annotated[
        list[Path] | None,
        Option(metavar="DATA", help="Train with and without it, and score on its test part too. Repeatable."),
    ] = None,
    out: Annotated[
        Path,
        Option(metavar="DIR", help="Keeps the folds' models and scores; a second run goes on from them."),
    ] = Path("runs/eth-ucy"),
    steps: Annotated[int | None, Option(metavar="N", help="Of training.  [default: the model's own]")] = None,
    seed: Seed = 0,
    device: Device = "cpu",
    workers: Annotated[int | None, Option(metavar="N", help="Of training.  [default: all cores]")] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Leave one scene out of ETH/UCY. With --extra, PeRoI's Table VI.

    The options for reading, from --format on, apply to the extra data.
    """
    from alongside.report.prediction_tables import benchmark_tables
    from alongside.training.networks.eth_ucy import EthUcyBenchmark

    if read.options and not extra:
        raise AlongsideError(f"--{next(iter(read.options))} is for the extra data. Add --extra, or drop it.")
    find_own_modules(predictor or ())
    job = EthUcyBenchmark(
        Reader()([data]),
        out,
        models=model or (),
        predictors=predictor or (),
        extra=read(extra or []),
        steps=steps,
        seed=seed,
        device=device,
    )
    with progress("Training and scoring", len(job.jobs)) as advance:
        rows, extra_split = job.run(workers=workers, force=force, on_job=advance)
    models = out if model else None
    if as_json:
        plain = {name: _plain(row) for name, row in rows.items()}
        print_json({"rows": plain, "extra_split": extra_split, "models": models})
    else:
        print_tables(benchmark_tables(rows, extra_split), models=models)


def _plain(scores: Mapping[str, "Score"]) -> dict[str, Any]:
    return {
        name: {measure: estimate._asdict() for measure, estimate in one.measures.items()}
        | one.model_dump(exclude={"measures"})
        for name, one in scores.items()
    }
