"""The parts that data sets come in."""

import re
from collections.abc import Mapping

from alongside.checks import check_choice
from alongside.errors import AlongsideError
from alongside.world.scene import Scene

FIRST_TEST_SCENE = 27  # of NavWareSet


def navwareset_number(scene: Scene) -> int | None:
    is_navwareset = any(step.arguments.get("format") == "navwareset" for step in scene.meta.steps)
    match = re.search(r"scene(\d+)", scene.meta.source or "", re.IGNORECASE)
    return int(match[1]) if is_navwareset and match else None


def stated_split(scene: Scene) -> str | None:
    """The data set's own. NavWareSet has none, so its scenes below 27 train and the others test."""
    number = navwareset_number(scene)
    return scene.meta.split if number is None else "train" if number < FIRST_TEST_SCENE else "test"


def in_split(scenes: Mapping[str, Scene], split: str) -> dict[str, Scene]:
    check_choice("split", split, ("train", "val", "test", "all"))
    if split == "all":
        return dict(scenes)
    for name in (name for name, scene in scenes.items() if stated_split(scene) is None):
        raise AlongsideError(f"{name} is in no split, so it has no {split} part. Use --split all.")
    if chosen := {name: scene for name, scene in scenes.items() if stated_split(scene) == split}:
        return chosen
    present = sorted({str(stated_split(scene)) for scene in scenes.values()})
    raise AlongsideError(f"The data has no {split} part. Use --split {' or '.join([*present, 'all'])}.")


def check_scenes(**given: object) -> None:
    for name, scenes in given.items():
        if not (isinstance(scenes, Mapping) and all(isinstance(one, Scene) for one in scenes.values())):
            raise AlongsideError(f"{name} must map names to scenes, as read_scenes does, not {scenes!r:.80}.")
