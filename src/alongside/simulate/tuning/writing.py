"""Adding to a tuning's folder, one tuning at a time."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from alongside.errors import AlongsideError
from alongside.files.atomic import check_new_folder, new_file
from alongside.files.resuming import cannot_resume, exclusive_access
from alongside.files.write_errors import writing_to
from alongside.plan import Settings
from alongside.plan.settings_file import write_settings
from alongside.runs.sweeps.writing import CHANGES
from alongside.simulate.named_controllers import write_controller
from alongside.simulate.sweeps import digests
from alongside.simulate.tuning.objective import EpisodeScore
from alongside.simulate.tuning.results import EPISODES, LINE, MARKER, Key, Tuning, TuningInfo, read_tuning
from alongside.simulate.tuning.space import Tunable

MUST_STAY = {  # the fields that must be unchanged to resume, and the message if one is not
    "tuning": "its scenarios or seeds have changed",
    "space": "its search has changed",
    "penalties": "its penalties have changed",
    "seed": "the optimiser's seed has changed",
}


@contextmanager
def resumed(folder: Path, info: TuningInfo, force: bool) -> Iterator[Tuning]:
    """The tuning in `folder`, if it is this one, or else a new one. `force` drops another."""
    check_new_folder(folder, MARKER, force=True)
    with exclusive_access(folder):
        with writing_to(folder):
            tuning = _stored_or_new(folder, info, force)
        save(tuning)
        yield tuning


def save(tuning: Tuning) -> None:
    with new_file(tuning.path / MARKER, force=True) as scratch:
        scratch.write_text(tuning.info.model_dump_json(), encoding="utf-8")


def add_episodes(tuning: Tuning, episodes: Mapping[Key, EpisodeScore]) -> None:
    if episodes:
        with writing_to(tuning.path), (tuning.path / EPISODES).open("ab") as file:
            # Each line starts with its line break, which keeps it apart from one that was cut off.
            file.writelines(b"\n" + LINE.dump_json(pair) for pair in episodes.items())
        tuning.episodes.update(episodes)


def write_preset(tuning: Tuning, start: Tunable) -> None:
    info, number = tuning.info, tuning.chosen().number
    remarks = [
        f"Chosen by alongside tune: trial {number} of {info.name}, which had {info.planned} trials.",
        f"Scenarios: {'; '.join(info.tuning)}.",
        f"Searched: {', '.join(info.space)}.",
    ]
    if isinstance(chosen := start.changed(info.trials[number]), Settings):
        remarks.append(f"Predictor: {info.cells[0].values['predictor']}.")
        write_settings(chosen, tuning.preset, remarks=remarks, force=True)
    else:  # write every searched parameter, even one that keeps its default
        searched = chosen.changed(tuning.chosen().values)
        write_controller(chosen.name, searched.parameters, tuning.preset, remarks)
    info.preset = digests.of_bytes([tuning.preset.read_bytes()])
    save(tuning)


def _stored_or_new(folder: Path, info: TuningInfo, force: bool) -> Tuning:
    new = Tuning(folder, info, {})
    if not (folder / MARKER).exists():
        return new
    try:
        old = read_tuning(folder)
    except AlongsideError:
        if not force:
            raise
        (folder / EPISODES).unlink(missing_ok=True)
        return new
    if not force and new.preset.is_file() and digests.of_bytes([new.preset.read_bytes()]) != old.info.preset:
        raise AlongsideError(
            f"{new.preset} has been edited. Move it, or replace it with --force (force=True)."
        )
    info.preset = old.info.preset  # which stays until the new one is written, since a robot may be using it
    if (change := _change(old.info, info)) is None:
        info.trials = old.info.trials
        return Tuning(folder, info, old.episodes)
    if old.episodes and not force:
        raise cannot_resume(folder, f"another tuning: {change}")
    (folder / EPISODES).unlink(missing_ok=True)
    return new


def _change(old: TuningInfo, new: TuningInfo) -> str | None:
    changes = [text for name, text in MUST_STAY.items() if getattr(old, name) != getattr(new, name)]
    before = {cell.scenario: cell.digests for cell in old.cells}
    for cell in (cell for cell in new.cells if cell.scenario in before):
        changes += [
            text for part, text in CHANGES.items() if cell.digests[part] != before[cell.scenario][part]
        ]
    return next(iter(changes), None)
