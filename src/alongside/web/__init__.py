"""The track player and the styles, for any page that shows a scene."""

from importlib.resources import files


def asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")
