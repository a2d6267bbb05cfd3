"""Options that several of the commands have."""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

TASKS = "joint-attention, anticipation or handover."
CONVENTIONS = "xyxy_pixels, xyxy_1000, yxyx_1000, xyxy_999, claude or qwen2.5."
SPLITS = "train, test, all, or a .txt list of recordings."


def option(metavar: str, text: str, default: str = "") -> Any:
    return Option(metavar=metavar, help=text + (f"  [default: {default}]" if default else ""))


def folder_name(text: str) -> str:
    return re.sub(r"[^\w.-]+", "-", text)


Boxes = Annotated[str | None, option("NAME", CONVENTIONS, "the family's")]
Data = Annotated[Path, Argument(metavar="DATA", help="A folder in CoMind's layout.")]
TaskName = Annotated[str, Option("--task", metavar="TASK", help=TASKS)]
NoContext = Annotated[bool, Option("--no-context", help="Show only the prediction frame.")]
SpeechAs = Annotated[str, Option("--speech", metavar="FORM", help="text, audio or none.")]
Official = Annotated[
    bool, Option("--official", help="Give only the helper's transcript, as the release does.")
]
