"""Which of a bag's topics can be read, and which of them likely show a robot or people."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from alongside.errors import AlongsideError
from alongside.formats.common.ros_types import ARRAYS, SINGLES, TRANSFORMS, source_of
from alongside.formats.readers.bags import naming
from alongside.formats.readers.bags.messages import Bag

PREFERRED = ({"tracker", "capture"}, {"detector"}, {"anything"})  # among the sources of arrays


def has_poses(bag: Bag, name: str) -> bool:
    topic = bag.topics.get(name)
    return topic is not None and topic.is_defined and (topic.type in SINGLES or topic.type in ARRAYS)


def likely_topics(bag: Bag, left_out: Counter[str]) -> Iterator[str]:
    """The topics to read by default. Raw detections and markers count only if there is no tracker."""
    sources = {
        name: source
        for name, topic in bag.topics.items()
        if (source := source_of(topic.type))
        and topic.is_defined
        and not naming.has_word(name, naming.GOAL_WORDS)
        if source != "anything" or naming.has_word(name, naming.PERSON)
    }
    best = next((rank for rank in PREFERRED if rank.intersection(sources.values())), set())
    for name, (kind, messages, is_defined, _) in bag.topics.items():
        if not is_defined and (naming.has_word(kind, naming.CROWD) or kind in ARRAYS):
            left_out[f"/{name}: the bag does not define {kind.replace('/', '/msg/')}"] = messages
        elif has_poses(bag, name):
            if sources.get(name) in best if kind in ARRAYS else naming.is_body(name):
                yield name
            else:
                left_out[f"/{name}: not taken for a robot or person"] = messages


def unknown_arrays(bag: Bag, asked: Sequence[str]) -> dict[str, str]:
    """The topics that were asked for or seem to list people, but whose type has no rule; and the reason."""
    return {
        name: f"alongside does not know where a {topic.type} keeps positions in metres"
        for name, topic in bag.topics.items()
        if topic.has_list and topic.type not in (*ARRAYS, *TRANSFORMS)
        if (name in asked if asked else naming.has_word(topic.type, naming.CROWD))
    }


def check_readable(bag: Bag, topics: Iterable[str]) -> None:
    for name in (name for name in topics if name in bag.refused):
        raise AlongsideError(
            f"{bag.path}, /{name}: {bag.refused[name]}. docs/ros.md lists the types that are read. "
            "To do without this topic, name the others in --topics (topics=)."
        )
