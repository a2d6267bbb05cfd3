"""The scripts and styles of pages. The annotation app shares player.js and style.css with the reports."""

from importlib.resources import files


def asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")
