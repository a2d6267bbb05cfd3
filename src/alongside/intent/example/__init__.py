"""Small made-up recordings in CoMind's layout, whose labels can be told from the video and the speech."""

import random
import uuid
from collections.abc import Callable
from pathlib import Path

from alongside.checks import check_count
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike, new_folder
from alongside.intent.events import Event, write_events
from alongside.intent.splits import disjoint_splits, write_splits
from alongside.intent.tasks import ROLES, TASKS

MARKER = "SYNTHETIC.txt"
RECORDINGS, EPISODES = 6, 12


def write_example(
    folder: PathLike,
    *,
    recordings: int = RECORDINGS,
    episodes: int = EPISODES,
    seed: int = 0,
    force: bool = False,
    progress: Callable[[], object] = lambda: None,
) -> dict[str, int]:
    """Write the synthetic data set, and return each task's number of events. Its test split has labels."""
    from alongside.intent.example.drawing import COUNTERS
    from alongside.intent.example.filming import film
    from alongside.intent.example.script import write_script
    from alongside.intent.recordings import Recording

    check_count("recordings", recordings, 2, 1000)
    check_count("episodes", episodes, 1, 1000)
    check_count("seed", seed, 0, 2**63)
    _refuse_to_lose_recordings(Path(folder))
    rng, people = random.Random(seed), dict[str, list[str]]()
    events = {task: list[Event]() for task in TASKS.values()}
    with new_folder(folder, marker=MARKER, force=force) as scratch:
        for number in range(recordings):
            name, script = str(uuid.UUID(int=rng.getrandbits(128), version=4)), write_script(episodes, rng)
            film(Recording(scratch / "recordings" / name), script, COUNTERS[number % len(COUNTERS)], rng)
            for episode in script:
                for task, label in episode.labels().items():
                    events[task].append(Event(name, episode.frame, label))
            # Every third leader comes back to help, as some of CoMind's people do.
            people[name] = [f"P{2 * number + 1:02d}", f"P{2 * number + (-1 if number % 3 == 2 else 2):02d}"]
            progress()
        for task, listed in events.items():
            write_events(listed, scratch / "annotations" / task.file_name, version="synthetic")
        write_splits(disjoint_splits({name: {*pair} for name, pair in people.items()}), scratch / "split")
        rows = (
            f"{name},{role},{pair[at]}\n" for name, pair in people.items() for at, role in enumerate(ROLES)
        )
        (scratch / "participants.csv").write_text("recording,role,participant\n" + "".join(rows))
        about = "These recordings were drawn by `alongside intent example`, and show no real people:"
        (scratch / MARKER).write_text("\n".join([about, *people]) + "\n")
    return {task.name: len(listed) for task, listed in events.items()}


def _refuse_to_lose_recordings(folder: Path) -> None:
    if (folder / MARKER).is_file():
        drawn = (folder / MARKER).read_text(errors="replace").splitlines()
        for own in (path for path in folder.glob("recordings/[!.]*") if path.name not in drawn):
            raise AlongsideError(f"{own} is not part of the example, and would be lost. Choose a new folder.")
