"""Scripts and styles of pages. Reports and the annotation app share head.html, player.js and style.css."""

from importlib.resources import files


def asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")
