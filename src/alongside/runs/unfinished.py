"""A run in progress. It is made inside its folder, and stays there after an interruption, to be resumed.

run.unfinished/fingerprint     a hash of everything that determines the episodes
run.unfinished/run/            what becomes the run
run.unfinished/done/NAME       an episode's row, written once its files are complete
"""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from alongside.errors import AlongsideError
from alongside.files.atomic import check_new_folder
from alongside.files.replacing import replace_result
from alongside.files.resuming import cannot_resume, exclusive_access
from alongside.files.scratch import clear_abandoned, naming_result, scratch_for
from alongside.files.write_errors import writing_to
from alongside.runs.cycles import Cycle
from alongside.runs.store import (
    CYCLES,
    MARKER,
    REPORT,
    SCENE,
    Episode,
    Run,
    RunInfo,
    finish_run,
    read_run,
    write_episode,
)
from alongside.world.scene import Scene

UNFINISHED, FINGERPRINT = "run.unfinished", "fingerprint"


@dataclass(frozen=True)
class UnfinishedRun:
    """Worker processes each get a copy, and add their episodes through it."""

    path: Path

    def count(self) -> int:
        return sum(1 for _ in self.path.glob("done/*"))

    def stored(self, folder: str) -> Episode | None:
        """The episode, if it was finished and its files still have the sizes that were recorded."""
        with suppress(OSError, ValueError, TypeError):
            row, sizes = json.loads((self.path / "done" / folder).read_bytes())
            if sizes == self._sizes(folder):
                return Episode(*row)
        return None

    def add(self, episode: Episode, scene: Scene, cycles: Sequence[Cycle]) -> None:
        with writing_to(self.path):
            shutil.rmtree(self.path / "run" / "episodes" / episode.folder, ignore_errors=True)
            write_episode(self.path / "run", episode, scene, cycles)
            record = json.dumps([episode, self._sizes(episode.folder)], default=lambda number: number.item())
            (self.path / "done" / episode.folder).write_text(record, encoding="ascii")

    def finish(self, info: RunInfo, episodes: Sequence[Episode]) -> Run:
        with writing_to(self.path):
            clear_abandoned(self.path / "run")
            finish_run(self.path / "run", info, episodes)
        return read_run(self.path / "run")

    def _sizes(self, folder: str) -> dict[str, int]:
        return {
            file.name: file.stat().st_size for file in (self.path / "run" / "episodes" / folder).iterdir()
        }


@contextmanager
def unfinished_run(out: Path, fingerprint: str | None, force: bool) -> Iterator[UnfinishedRun]:
    """Lock `out`, and start or resume a run in it. The results move into `out` when the `with` block ends.

    Without a fingerprint, an interrupted run cannot be resumed.
    """
    check_new_folder(out, MARKER, force, besides=UNFINISHED)
    run, is_new = UnfinishedRun((out / UNFINISHED).absolute()), not out.exists()
    with ExitStack() as lock, naming_result(out, run.path):
        lock.enter_context(exclusive_access(out))
        with writing_to(out):
            (run.path / "done").mkdir(parents=True, exist_ok=True)
        is_same = fingerprint is not None and _fingerprint(out) == fingerprint
        if not (is_same or force) and _fingerprint(out) and run.count():
            contents = f"{run.count():,} episodes of an unfinished run with other options, files or code"
            raise cannot_resume(out, f"{contents}. Its own command resumes it", "drop them")
        is_complete = False
        try:
            if not is_same:
                _start(run.path, fingerprint)
            yield run
            check_new_folder(out, MARKER, force, besides=UNFINISHED)
            with scratch_for(out) as scratch, writing_to(out):
                replace_result(run.path / "run", scratch, MARKER, _files_of_run(out))
            is_complete = True
        finally:
            if is_complete or fingerprint is None or not run.count():
                shutil.rmtree(run.path, ignore_errors=True)
                lock.close()
                with suppress(OSError):
                    if is_new:
                        out.rmdir()


def is_resumable(out: Path, fingerprint: str | None) -> bool:
    """Whether `out` holds this run unfinished, with no process at work on it and no run to replace."""
    if fingerprint is None or _fingerprint(out) != fingerprint or (out / MARKER).exists():
        return False
    with suppress(AlongsideError), exclusive_access(out):
        return True
    return False


def _start(path: Path, fingerprint: str | None) -> None:
    with writing_to(path):
        for name in ("done", "run"):
            shutil.rmtree(path / name, ignore_errors=True)
            (path / name).mkdir()
        (path / FINGERPRINT).write_text(fingerprint or "", encoding="ascii")


def _fingerprint(out: Path) -> str:
    with suppress(OSError):
        return (out / UNFINISHED / FINGERPRINT).read_text("ascii", "replace")
    return ""


def _files_of_run(folder: Path) -> list[str] | None:
    """The files of an earlier run, or None if it is too damaged to list them."""
    try:
        episodes = read_run(folder).episodes
    except AlongsideError:
        return None
    return [REPORT, *(f"episodes/{one.folder}/{name}" for one in episodes for name in (SCENE, CYCLES))]
