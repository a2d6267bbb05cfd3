"""The settings of `--set` and of a sweep that belong to the scenario, and not to the planner."""

from collections.abc import Mapping
from typing import Any

from alongside.errors import AlongsideError


def is_of_scenario(name: str) -> bool:
    return name == "ignore_robot" or name.partition(".")[0] == "sensing"


def split_changes(changes: Mapping[str, Any], sensing: Any = None) -> tuple[dict[str, Any], dict[str, Any]]:
    """Keyword arguments of `load_scenario`, and the planner's settings. `sensing` is a name or a table."""
    if "sensing" in changes and sensing is not None:
        raise AlongsideError("sensing is given twice. Give it once.")
    sensing = changes.get("sensing", sensing)
    own = {
        name.removeprefix("sensing."): value for name, value in changes.items() if name.startswith("sensing.")
    }
    if own and sensing is not None:
        own = (sensing if isinstance(sensing, dict) else {"preset": sensing}) | own
    options = {"sensing": own or sensing, "ignore_robot": changes.get("ignore_robot")}
    rest = {name: value for name, value in changes.items() if not is_of_scenario(name)}
    return {name: value for name, value in options.items() if value is not None}, rest
