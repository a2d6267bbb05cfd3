"""Finding a data set's training, validation and test splits."""

import re
from collections.abc import Mapping
from itertools import takewhile

from alongside.checks import check_choice
from alongside.errors import AlongsideError
from alongside.world.scene import Scene

FIRST_TEST_SCENE = 27  # of NavWareSet
HELD_OUT = ("val", "test")
PARTS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
PARTS |= dict.fromkeys(("val", "valid", "validation"), "val")


def navwareset_number(scene: Scene) -> int | None:
    is_navwareset = any(step.arguments.get("format") == "navwareset" for step in scene.meta.steps)
    match = re.search(r"scene(\d+)", scene.meta.source or "", re.IGNORECASE)
    return int(match[1]) if is_navwareset and match else None


def stated_split(scene: Scene) -> str | None:
    """The data set's own split. NavWareSet has none, so its scenes below 27 train and the others test."""
    number = navwareset_number(scene)
    return scene.meta.split if number is None else "train" if number < FIRST_TEST_SCENE else "test"


def splits_of(scenes: Mapping[str, Scene]) -> dict[str, str | None]:
    """Each scene's part: its data set's own, or else the one that its folder or file is named after.

    A name such as hall_test may just mean a trial run, so it counts only beside a training part.
    """
    paths = {name: str(name).lower().split("/") for name in scenes}
    above = zip(*(path[:-1] for path in paths.values()), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, above)))  # common parent folders
    parts = {name: _part_in(re.findall("[a-z]+", " ".join(path[shared:]))) for name, path in paths.items()}
    if "train" not in parts.values():
        parts = {name: _part_in(path[shared:-1]) for name, path in paths.items()}
    return {name: stated_split(scene) or parts[name] for name, scene in scenes.items()}


def _part_in(words: list[str]) -> str | None:
    return next((PARTS[word] for word in words if word in PARTS), None)


def in_split(scenes: Mapping[str, Scene], split: str) -> dict[str, Scene]:
    check_choice("split", split, ("train", "val", "test", "all"))
    if split == "all":
        return dict(scenes)
    parts = splits_of(scenes)
    for name in (name for name, part in parts.items() if part is None):
        raise AlongsideError(f"{name} is in no split, so it has no {split} part. Use --split all.")
    if chosen := {name: scene for name, scene in scenes.items() if parts[name] == split}:
        return chosen
    present = sorted(set(map(str, parts.values())))
    raise AlongsideError(f"The data has no {split} part. Use --split {' or '.join([*present, 'all'])}.")


def for_training(scenes: Mapping[str, Scene], split: str) -> tuple[dict[str, Scene], dict[str, Scene]]:
    """The scenes to train on, and those to validate on. Test scenes are in neither, unless `split` is all."""
    check_choice("split", split, ("train", "all"))
    parts = splits_of(scenes) if split == "train" else {}
    training = {name: scene for name, scene in scenes.items() if parts.get(name) not in HELD_OUT}
    if scenes and not training:
        raise AlongsideError(
            "The data is all of its data set's validation or test part. Give its training part too, or "
            'train on it anyway with --split all (split="all").'
        )
    return training, {name: scene for name, scene in scenes.items() if parts.get(name) == "val"}


def check_scenes(**given: object) -> None:
    for name, scenes in given.items():
        if not (isinstance(scenes, Mapping) and all(isinstance(one, Scene) for one in scenes.values())):
            raise AlongsideError(f"{name} must map names to scenes, as read_scenes does, not {scenes!r:.80}.")
