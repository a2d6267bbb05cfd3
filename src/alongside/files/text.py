"""Turning a text file's bytes into text. UTF-8, UTF-16 and UTF-32 are read."""

from json import detect_encoding  # by the first bytes, so it serves for any text and not only for JSON
from pathlib import Path

from alongside.files.sizes import LARGEST_TEXT, read_whole


def decoded(content: bytes, errors: str = "replace") -> str:
    """Lines end in \\n."""
    return content.decode(detect_encoding(content), errors).replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, errors: str = "replace") -> str:
    return decoded(read_whole(path, LARGEST_TEXT, "such a text file"), errors)


def read_lines(path: Path) -> list[str]:
    return read_text(path).split("\n")
