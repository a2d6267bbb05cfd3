"""The nouns that forms complete, each with its levels 2 and 3."""

from collections.abc import Iterable
from pathlib import Path

from alongside.annotate.values import Value
from alongside.errors import AlongsideError
from alongside.files.toml_file import read_toml
from alongside.intent.events import read_events
from alongside.intent.tasks import TASKS
from alongside.intent.taxonomy import noun_hierarchy

Nouns = dict[str, tuple[str, str]]

# CoMind, S5, which names all of level 3 and these of level 2.
LEVEL_2 = (
    *("vegetable", "meat", "egg", "grain", "dairy", "spice", "sauce", "veggie protein", "kitchen utensil"),
    *("spoon", "spatula", "scrubber", "container", "cupboard", "prep area", "sink area", "stove"),
)
LEVEL_3 = (
    *("appliance", "area", "consumable", "container_packaging", "fixture", "food", "kitchenware", "misc"),
    *("protein", "seasoning", "serveware", "storage", "utensil", "vegetable_or_fruit"),
)


def read_nouns(folder: Path) -> Nouns:
    """Those of the folder's annotation files, and of its nouns.toml."""
    files = ((folder / "annotations" / task.file_name, task) for task in TASKS.values())
    events = (event for path, task in files if path.is_file() for event in read_events(path, task))
    nouns = noun_hierarchy(event.label for event in events if event.label)
    path = folder / "nouns.toml"
    for noun, above in read_toml(path).items() if path.is_file() else ():
        match above:
            case [str(level2), str(level3)]:
                nouns[noun] = level2, level3
            case _:
                raise AlongsideError(
                    f'{path}: write {noun} like this: knife = ["kitchen utensil", "utensil"]'
                )
    return {noun.lower(): above for noun, above in nouns.items()}


def nouns_in(events: Iterable[Value]) -> Nouns:
    return {event["noun"]: (event["noun_level2"], event["noun_level3"]) for event in events if event["noun"]}
