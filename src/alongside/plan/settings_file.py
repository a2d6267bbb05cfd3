"""The planner's settings as a TOML file: a version, and then values under the names that `--set` takes."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from alongside.checks import check_choice
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike, new_file
from alongside.files.model_names import is_model_path, model_in
from alongside.files.toml_file import NONE, dotted, or_none, read_toml
from alongside.plan.settings import PRESETS, Settings

VERSION = 2
# A file of version 1 states every value that there was. These leave out what has been added since.
AS_VERSION_1 = {"caution": 0.0, "stopping.weight": 0.0, "groups.weight": 0.0, "personal_space.offset": 0.0}


def load_settings(preset: PathLike | Settings) -> Settings:
    """A preset by its name, the settings in a .toml file, or those given."""
    if isinstance(preset, Settings):
        return preset
    if isinstance(preset, str | os.PathLike) and Path(preset).suffix.lower() == ".toml":
        return _read(Path(preset))
    check_choice("A preset that is no .toml file", preset, PRESETS)
    return PRESETS[str(preset)]


def write_settings(
    settings: Settings, path: PathLike, *, remarks: Iterable[str] = (), force: bool = False
) -> None:
    """Every value is written, so that the file means the same after a default has changed."""
    if Path(path).suffix.lower() != ".toml":
        raise AlongsideError(f"{path} must end in .toml, or the planner will not take it for a file.")
    lines = ["# " + "".join(c if c.isprintable() else " " for c in remark) for remark in remarks]
    values = {"version": VERSION} | settings.flat()
    if is_model_path(settings.forces):
        values["forces"] = os.path.relpath(Path(settings.forces).resolve(), Path(path).resolve().parent)
    for name, value in values.items():
        lines.append(f"{name} = {json.dumps(NONE if value is None else value, ensure_ascii=False)}")
    with new_file(path, force=force) as scratch:
        scratch.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _read(path: Path) -> Settings:
    written = read_toml(path)
    version, base = written.pop("version", VERSION), written.pop("preset", "default")
    if version not in (1, VERSION):
        raise AlongsideError(
            f"{path} has format version {version}, and up to {VERSION} are known. Upgrade alongside."
        )
    values = {name: or_none(value) for name, value in dotted(written)}
    if version == 1:  # `straight_on` then applied to reactive rollouts alone
        values = AS_VERSION_1 | values | ({"straight_on": 0.0} if values.get("reactive") is False else {})
    if "forces" in values:
        values["forces"] = model_in(path.resolve().parent, values["forces"])
    try:
        check_choice("preset", base, PRESETS)
        return PRESETS[base].changed(values)
    except AlongsideError as error:
        raise AlongsideError(f"{path}: {error}") from error
