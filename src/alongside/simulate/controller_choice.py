"""The controllers that `--controller` or a sweep names, and the settings that are their parameters."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from alongside.errors import AlongsideError, within
from alongside.simulate.baselines import BASELINES
from alongside.simulate.controllers import Orca, WithController
from alongside.simulate.named_controllers import read_controller

Value = TypeVar("Value")

CROWDNAV = "crowdnav-orca"


def load_controller(name: str, folder: Path = Path()) -> WithController | Orca:
    """A baseline's name, "module:Class", an installed name, or a .toml file such as a tuning's."""
    if (plain := name.lower().replace("_", "-")) == CROWDNAV:
        return Orca()
    if not plain.endswith(".toml"):
        return WithController(plain if plain in BASELINES else name)
    return WithController(*read_controller(folder / name))


def split_parameters(
    changes: Mapping[str, Value], controllers: Iterable[WithController | Orca]
) -> tuple[list[dict[str, Value]], dict[str, Value]]:
    """Each controller's changes, which are named as in "dwa.horizon"; and the others."""
    owners = {key: key.rpartition(".")[0] for key in changes}
    names = [one.name for one in controllers]
    for key, owner in owners.items():
        if owner not in names and (owner in BASELINES or ":" in owner):
            raise AlongsideError(f"{key} is for the controller {owner}. Add that, or leave it out.")
        if owner == CROWDNAV:
            raise AlongsideError(f"{CROWDNAV} has the published settings, and no parameters. Use orca.")
    own = [{key: changes[key] for key, owner in owners.items() if owner == name} for name in names]
    return own, {key: changes[key] for key, owner in owners.items() if owner not in names}


def checked(controller: WithController | Orca, changes: Mapping[str, Any]) -> WithController | Orca:
    """The controller with these changes. It is created once, so that a mistake shows before any episode."""
    if isinstance(controller, Orca):
        return controller
    with within(controller.name):
        return controller.changed(changes)
