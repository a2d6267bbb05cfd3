"""Options that several of the commands have."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

TASKS = "joint-attention, anticipation or handover."
CONVENTIONS = "xyxy_pixels, xyxy_1000, yxyx_1000, xyxy_999, claude or qwen2.5."
SPLITS = "train, test, all, or a .txt list of recordings."

Data = Annotated[Path, Argument(metavar="DATA", help="A folder in CoMind's layout.")]
TaskName = Annotated[str, Option("--task", metavar="TASK", help=TASKS)]
NoContext = Annotated[bool, Option("--no-context", help="Show only the prediction frame.")]
SpeechAs = Annotated[str, Option("--speech", metavar="FORM", help="text, audio or none.")]
Official = Annotated[
    bool, Option("--official", help="Give only the helper's transcript, as the release does.")
]
