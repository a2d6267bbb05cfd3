"""What happens in a made-up recording. Positions are fractions of the helper's view."""

import random
from typing import NamedTuple

from alongside.intent.boxes import Box
from alongside.intent.labels import Anticipation, Handover, JointAttention, Label
from alongside.intent.tasks import ANTICIPATION, HANDOVER, JOINT_ATTENTION, RATE, Role, Task

Point = tuple[float, float]
LENGTH, WORD = 4.0, 0.25  # s that an episode and a word last
SPEAKS, POINTS, PREDICTION = 0.5, 1.2, 2.0  # s into an episode: the speech, the gesture, the prediction frame
PLACES = ((0.27, 0.33), (0.73, 0.33), (0.27, 0.67), (0.73, 0.67))
SIDE = 0.25  # of a thing's square
THINGS = {  # what the helper does with each, and its levels 2 and 3
    "tomato": ("cut", "vegetable", "vegetable_or_fruit"),
    "carrot": ("cut", "vegetable", "vegetable_or_fruit"),
    "lemon": ("press", "fruit", "vegetable_or_fruit"),
    "knife": ("pass", "kitchen_utensil", "utensil"),
    "spoon": ("pass", "spoon", "utensil"),
    "bowl": ("pass", "dish", "serveware"),
    "pan": ("pass", "cookware", "kitchenware"),
}
_SENTENCES = ("Could you {verb} the {thing}?", "Please {verb} the {thing}.", "Now {verb} 1 {thing}.")
_DELAYS = {"AG": 0.5, "A": 1.0, "G": 1.0, "O": 1.5}  # by cue, until the thing changes hands
_CUES = {"AG": ("verbal", "gestural"), "A": ("verbal",), "G": ("gestural",), "O": ("implicit",)}


class Episode(NamedTuple):
    """Four things lie on the counter. One person wants one, and says so, points, or has it on the board."""

    start: float
    things: dict[str, Point]
    target: str
    asker: Role
    cue: str  # as in CoMind: A for speech, G for a gesture, AG for both, O for neither
    sentence: str  # empty without speech

    @property
    def verb(self) -> str:
        return THINGS[self.target][0]

    @property
    def delay(self) -> float:
        return _DELAYS[self.cue]

    @property
    def frame(self) -> int:
        return round((self.start + PREDICTION) * RATE)

    def words(self) -> list[tuple[str, float, float]]:
        starts = (self.start + SPEAKS + WORD * count for count in range(100))
        spoken = zip(self.sentence.split(), starts, strict=False)
        return [(word, round(start, 3), round(start + 0.8 * WORD, 3)) for word, start in spoken]

    def box(self, view: Role, task: Task) -> Box:
        x, y = seen_by(view, self.things[self.target])
        box = Box(x - SIDE / 2 + task.views.index(view), y - SIDE / 2, SIDE, SIDE)
        return Box(*(round(value, 1) for value in box.scaled(task.size[1], task.size[1])))

    def labels(self) -> dict[Task, Label]:
        _, two, three = THINGS[self.target]
        now, cues = self.start + PREDICTION, _CUES[self.cue]
        shared = {"start_time": now, "end_time": now + self.delay}
        named = shared | {
            f"object_category_level_{n}": one for n, one in enumerate((self.target, two, three), 1)
        }
        labels: dict[Task, Label] = {}
        boxes = [self.box(view, JOINT_ATTENTION) for view in JOINT_ATTENTION.views]
        shown = ["gaze"] if self.cue == "O" else cues
        labels[JOINT_ATTENTION] = JointAttention.model_validate(
            named | {"bounding_boxes": boxes, "cue_types": shown}
        )
        if self.asker == "leader":
            nouns = {"nouns": [self.target], "nouns_level2": [two], "nouns_level3": [three]}
            action = {"bbox": self.box("helper", ANTICIPATION), "annot_type": self.cue, "verbs": [self.verb]}
            labels[ANTICIPATION] = Anticipation.model_validate(shared | nouns | action)
        if self.verb == "pass":
            flow, side = ("rtl", "left") if self.asker == "leader" else ("ltr", "right")
            handing = {"delivering_flow": flow, "initiator": side, "initiation_type": cues}
            labels[HANDOVER] = Handover.model_validate(
                named | handing | {"bbox": self.box(other(self.asker), HANDOVER)}
            )
        return labels


def other(role: Role) -> Role:
    return "helper" if role == "leader" else "leader"


def seen_by(view: Role, point: Point) -> Point:
    """A point of the helper's view in `view`. The two stand on opposite sides of the counter."""
    return point if view == "helper" else (1 - point[0], 1 - point[1])


def write_script(count: int, rng: random.Random) -> list[Episode]:
    episodes = []
    for number in range(count):
        things = {
            name: (x + rng.uniform(-0.015, 0.015), y + rng.uniform(-0.015, 0.015))
            for name, (x, y) in zip(rng.sample(list(THINGS), len(PLACES)), PLACES, strict=True)
        }
        target, (cue,) = rng.choice(list(things)), rng.choices(list(_CUES), (3, 4, 2, 1))
        verb = THINGS[target][0]
        asker: Role = "helper" if verb == "pass" and cue != "O" and rng.random() < 0.35 else "leader"
        sentence = rng.choice(_SENTENCES).format(verb=verb, thing=target) if "A" in cue else ""
        episodes.append(Episode(number * LENGTH, things, target, asker, cue, sentence))
    return episodes
