"""`alongside predict`: training motion models, and the benchmarks that train."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from alongside.cli.output import AsJson, Force, print_json, print_tables, progress, working
from alongside.cli.reading import Reader, reads_scenes
from alongside.errors import AlongsideError

if TYPE_CHECKING:
    from alongside.analysis.intervals import Estimate
    from alongside.report.tables import Table
    from alongside.training.config import TrainingConfig
    from alongside.world.scene import Scene

    Scenes = dict[str, Scene]
    Outcome = tuple[dict[str, Any], Table]  # for --json, and for people

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Score, train and benchmark predictors.")
benchmark = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Train and score models under a fixed protocol."
)
app.add_typer(benchmark, name="benchmark")

Data = Annotated[list[Path], Argument(metavar="DATA...", help="Files, bags or folders of tracks.")]
Extra = Annotated[
    list[Path] | None,
    Option(metavar="DATA", help="Force models: tracks that help at first and are phased out. Repeatable."),
]
Steps = Annotated[int | None, Option(metavar="N", help="[default: the model's own]")]
Seed = Annotated[int, Option(metavar="N", help="Of the first weights and every random choice.")]
Device = Annotated[str, Option(metavar="NAME", help="cpu or cuda.")]


@app.command()
@reads_scenes
def train(
    read: Reader,
    model: Annotated[
        str, Argument(metavar="MODEL", help="stride, hst, ddl or neurosfm; or sfm or srfm to calibrate.")
    ],
    data: Data,
    out: Annotated[Path | None, Option(metavar="FILE", help="[default: MODEL.safetensors]")] = None,
    start_from: Annotated[
        str | None,
        Option("--from", metavar="MODEL", help="Fine-tune the shipped stride, hst or ddl, or such a file."),
    ] = None,
    extra: Extra = None,
    split: Annotated[
        str,
        Option(metavar="NAME", help="train leaves out the data's validation and test scenes; all does not."),
    ] = "train",
    steps: Steps = None,
    seed: Seed = 0,
    without: Annotated[
        list[str] | None,
        Option(metavar="FORCE", help="Leave out obstacle, pedestrian, robot or group. Repeatable."),
    ] = None,
    device: Device = "cpu",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Fit a model to recorded tracks. After an interruption, the same command goes on."""
    from alongside.files.atomic import check_new_file
    from alongside.files.model_names import SUFFIX
    from alongside.forces import MODELS
    from alongside.predict import BUILT_IN
    from alongside.training.config import TrainingConfig

    config = TrainingConfig(model, steps, seed, without or (), device, fine_tunes=start_from is not None)
    out = out or Path(model + SUFFIX)
    if str(out) in BUILT_IN:
        raise AlongsideError(f"--predictor {out} would mean the built-in one. Use --out {out}{SUFFIX}")
    check_new_file(out, force=force)
    if model in MODELS and start_from is not None:
        raise AlongsideError(f"--from is for stride, hst and ddl. Drop it to train {model} afresh.")
    if model in MODELS:
        result, table = _train_forces(config, read(data), read(extra or []), split, out, force)
    elif extra or without:
        raise AlongsideError(
            f"--extra and --without are for force models. Give {model} all its data as DATA."
        )
    else:
        result, table = _train_network(config, read(data), split, start_from, out, force)
    if as_json:
        print_json({"model": out} | result)
    else:
        print_tables([table], model=out)


def _train_forces(
    config: "TrainingConfig", scenes: "Scenes", extra: "Scenes", split: str, out: Path, force: bool
) -> "Outcome":
    from alongside.report.tables import Table
    from alongside.training.forces.rollouts import SETTINGS, sampled_errors
    from alongside.training.forces.train import train_to_file, training_dataset

    with working("Preparing the tracks"):
        dataset = training_dataset(scenes, extra, split, config.seed)
    with progress("Training", len(config.schedule())) as advance:
        trained = train_to_file(config, dataset, out, force=force, on_step=advance)
    ade = {
        name: dict(zip(SETTINGS, sampled_errors(one, dataset.trajectories, dataset.subsets[0]), strict=True))
        for name, one in (("straight line", None), (config.model, trained))
    }
    tracks = sum(trained.card.trained_on.values())
    rows = [[name, *(f"{value:.3f}" for value in values.values())] for name, values in ade.items()]
    note = "The model has seen these tracks. For held-out figures, run: alongside predict benchmark forces"
    if held_out := len(scenes) + len(extra) - len(dataset.recorded):
        note = f"Validation and test scenes left out: {held_out:,}. {note}"
    title = f"Trained on {tracks:,} tracks. Rollout ADE in metres, by what is known"
    return {"tracks": tracks, "training_ade": ade}, Table(title, ["", *SETTINGS], rows, note)


def _train_network(
    config: "TrainingConfig", scenes: "Scenes", split: str, start_from: str | None, out: Path, force: bool
) -> "Outcome":
    from alongside.files.model_file import read_model
    from alongside.report.tables import Table
    from alongside.training.networks.train import train_predictor

    model, steps, seed, device = config.model, config.steps, config.seed, config.device
    with progress("Training", steps or 0) as advance:
        train_predictor(
            model,
            scenes,
            out,
            split=split,
            start_from=start_from,
            steps=steps,
            seed=seed,
            device=device,
            force=force,
            on_step=advance,
        )
    counts = read_model(out)[0].trained_on
    title = f"Trained on {sum(counts.values()):,} windows from {len(counts):,} of {len(scenes):,} scenes"
    note = f"To score it, run: alongside predict score OTHER_DATA --predictor {out}"
    if len(counts) < len(scenes):
        note = f"The other scenes are too short, or are their data set's validation or test part. {note}"
    return {"windows": sum(counts.values()), "scenes": len(counts)}, Table(title, [], [], note)


@benchmark.command()
@reads_scenes
def forces(
    read: Reader,
    data: Data,
    out: Annotated[
        Path, Option(metavar="DIR", help="Keeps the folds' models; a second run goes on from them.")
    ] = Path("runs/forces"),
    extra: Extra = None,
    steps: Steps = None,
    seed: Seed = 0,
    device: Device = "cpu",
    workers: Annotated[int | None, Option(metavar="N", help="Processes.  [default: all cores]")] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """PeRoI's Table VII: rollout error of sfm, srfm, neurosfm and its ablations."""
    from alongside.report.tables import Table
    from alongside.training.forces.rollouts import SETTINGS
    from alongside.training.forces.table_vii import FULL, ForceBenchmark

    scenes, more = read(data), read(extra or [])
    with working("Preparing the tracks"):
        job = ForceBenchmark(scenes, out, extra=more, steps=steps, seed=seed, device=device)
    with progress("Training and scoring", len(job.jobs)) as advance:
        results = job.run(workers=workers, force=force, on_job=advance)
    if as_json:
        models = {
            row: {
                name: {k: v._asdict() for k, v in score._asdict().items()} for name, score in scores.items()
            }
            for row, scores in results.rows.items()
        }
        print_json(results._asdict() | {"rows": models, "models": out})
        return
    rows = [
        [
            row,
            *(
                cell
                for ade, over in scores.values()
                for cell in (_cell(ade, ""), _cell(over, "+") * (row != FULL))
            ),
        ]
        for row, scores in results.rows.items()
    ]
    header = ["", *(name for setting in SETTINGS for name in (setting.capitalize(), "Over neurosfm"))]
    note = "± gives 95% intervals over tracks; differences are paired."
    if results.lacks:
        note += f" The data has no {' and no '.join(results.lacks)}, so some rows are one model."
    title = f"Rollout ADE in metres of {results.tracks:,} tracks ({results.protocol})"
    print_tables([Table(title, header, rows, note)], models=out)


def _cell(estimate: "Estimate", sign: str) -> str:
    value, _, high = estimate
    return f"{value:{sign}.3f}" + ("" if high is None or value is None else f" ± {high - value:.3f}")
