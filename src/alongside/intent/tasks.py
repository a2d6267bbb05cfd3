"""The three tasks, and what a model is shown for each (CoMind, 3.1 and 4)."""

from typing import Literal, NamedTuple

from alongside.checks import check_choice
from alongside.intent.boxes import Box
from alongside.intent.labels import Anticipation, Handover, JointAttention, Label

Role = Literal["leader", "helper"]
ROLES: tuple[Role, ...] = ("leader", "helper")
RATE, CONTEXT = 30, 10.0  # CoMind's frame rate in Hz; seconds of context before the prediction frame


class Task(NamedTuple):
    name: str
    released_name: str  # in the names of CoMind's files
    label: type[Label]
    views: tuple[Role, ...]  # side by side in the task's frame, from the left, in equal parts
    size: tuple[int, int]  # of that frame. Boxes are in its pixels, whatever size the videos have
    context_frames: int

    @property
    def file_name(self) -> str:
        return f"dataset_{self.released_name}_consolidated.json"

    def boxes_in(self, view: Role, label: Label) -> list[Box]:
        """The label's boxes whose centre lies in `view`."""
        seam = self.size[0] / 2
        return [box for box in label.boxes if self.views[0 if box.x + box.width / 2 < seam else -1] == view]


JOINT_ATTENTION = Task("joint-attention", "joint_attention", JointAttention, ROLES, (1408, 704), 0)
ANTICIPATION = Task("anticipation", "scoia", Anticipation, ("helper",), (1408, 1408), 5)
HANDOVER = Task("handover", "handover", Handover, ROLES, (1408, 704), 5)
TASKS = {task.name: task for task in (JOINT_ATTENTION, ANTICIPATION, HANDOVER)}


def task_named(name: str | Task) -> Task:
    if isinstance(name, Task):
        return name
    check_choice("task", name, TASKS)
    return TASKS[name]
