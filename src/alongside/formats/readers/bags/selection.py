"""Which of a bag's topics and frames are agents."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from alongside.errors import AlongsideError
from alongside.formats.common.ros_types import ODOMETRY, TRANSFORMS
from alongside.formats.readers.bags import naming
from alongside.formats.readers.bags.frames import IDENTITY, BagFrameTree
from alongside.formats.readers.bags.messages import UNNAMED, Bag, Stream, StreamKey
from alongside.formats.readers.bags.topics import check_readable, has_poses, likely_topics, unknown_arrays


class Candidate(NamedTuple):
    name: str
    kind: str
    origin: str  # its topic or frame
    streams: list[Stream]  # one for each frame in which it is given


class AgentSelection:
    """The agents that were asked for, or else the likely ones, the most trusted first."""

    def __init__(self, bag: Bag, asked: Sequence[str] | None) -> None:
        self._bag = bag
        self.left_out: Counter[str] = Counter()
        names = list(dict.fromkeys(name.lstrip("/") for name in asked or ()))
        every_tf = [name for name, topic in bag.topics.items() if topic.type in TRANSFORMS]
        asked_tf = [name for name in names if name in every_tf]
        spaces = {"", *(name.rpartition("/")[0] for name in asked_tf)}
        tf = [name for name in every_tf if not asked_tf or name.rpartition("/")[0] in spaces]
        self.tree = BagFrameTree(bag.path, bag.streams(tf))
        self.is_automatic = not names or bool(asked_tf)

        topics = [name for name in names or likely_topics(bag, self.left_out) if has_poses(bag, name)]
        streams = bag.streams(topics)
        bag.refused |= unknown_arrays(bag, names)
        check_readable(bag, names)
        self._connect(streams)
        if names and any(map(naming.is_base, self.tree.frames - self.tree.links.keys() | _frames(streams))):
            odometry = {name for name, topic in bag.topics.items() if topic.type == ODOMETRY}
            self._connect(bag.streams(odometry - {*topics}))
        if any(stream.key.member == UNNAMED for stream in streams):
            from alongside.formats.readers.bags.detections import with_names  # SciPy is slow to import

            streams = list(with_names(streams, self.tree))

        frames = [name for name in names if name not in topics and name not in asked_tf]
        for name in (name for name in frames if not self.tree.timing_link(name)):
            raise self.nothing_in(name)
        frames = list(dict.fromkeys(frames + (self._likely_frames() if self.is_automatic else [])))
        bodies, on_topics = list(map(self._of_frame, frames)), self._of_topics(streams)
        bases = [body for body in bodies if naming.is_base(body.name)]
        members = [one for one in on_topics if one.streams[0].key.member]
        singles = [one for one in on_topics if not one.streams[0].key.member]
        singles = singles if names else list(self._not_yet_known(singles, bodies))
        self.candidates = bases + members + [one for one in bodies if not naming.is_base(one.name)] + singles
        if not any(one.kind == "person" for one in self.candidates):
            check_readable(bag, bag.refused)
        for name, reason in bag.refused.items():
            self.left_out[f"/{name}: {reason}"] = bag.topics[name].messages

    def nothing_in(self, name: str | None) -> AlongsideError:
        problem = (
            f"has no topic of poses or moving frame called {name}" if name else "shows no robot or person"
        )
        topics = [f"/{topic}" for topic in self._bag.topics if has_poses(self._bag, topic)]
        frames = sorted(filter(self.tree.timing_link, self.tree.frames))
        undefined = [f"/{name}" for name, topic in self._bag.topics.items() if not topic.is_defined]
        choices = ", ".join((topics + frames)[:40])
        remedy = f"Choose with --topics (topics=) from {choices}." if choices else "Record /tf or odometry."
        if undefined:
            remedy += f" It does not define the types of {', '.join(undefined[:10])}: record those as MCAP."
        return AlongsideError(f"{self._bag.path} {problem}. {remedy}")

    def _connect(self, streams: list[Stream]) -> None:
        owners = defaultdict(set)
        for key, _, _ in streams:
            owners[key.child].add(naming.numbered_owner(key.topic))
        for index, stream in enumerate(streams):
            if len(owners[stream.key.child] - {""}) > 1:  # several robots, each with its own base_link
                streams[index] = stream._replace(key=stream.key._replace(child=""))
        for stream in sorted(streams, key=lambda stream: (not _is_filtered(stream), -len(stream.stamps))):
            self.tree.add_if_missing(stream)

    def _likely_frames(self) -> list[str]:
        """Bases, people, and bodies that move by themselves; but nothing that is a part of one of these."""
        chains = {frame: self.tree.chain(frame) for frame in sorted(self.tree.links)}
        above_bases = {name for frame, chain in chains.items() if naming.is_base(frame) for name in chain[1:]}
        taken: list[str] = []
        for frame in sorted(chains, key=lambda frame: len(chains[frame])):
            link, is_person = self.tree.links[frame], naming.has_word(frame, naming.PERSON)
            above = [name for name in chains[frame][1:] if name in taken or naming.is_base(name)]
            if above and not (is_person and all(naming.kind_of(name, "robot") != "person" for name in above)):
                continue
            moves = not link.is_constant or (is_person and not link.is_static)
            is_free = moves and frame not in above_bases and not naming.is_world(frame)
            if naming.is_base(frame):
                is_free = self.tree.timing_link(frame) is not None and not naming.has_word(
                    frame, naming.GOAL_WORDS
                )
            if is_free and (naming.is_base(frame) or naming.is_body(frame)):
                taken.append(frame)
        return taken

    def _of_frame(self, frame: str) -> Candidate:
        link = self.tree.timing_link(frame)
        assert link
        self.left_out["repeated or broken transform"] += link.ignored
        kind = naming.kind_of(f"{link.topic} {frame}", "")
        if not kind:  # a part of a robot, unless it is named otherwise
            kind = "robot" if any(map(naming.is_base, self.tree.chain(frame))) else "person"
        return Candidate(frame, kind, frame, [Stream(StreamKey(link.topic, frame), link.stamps, IDENTITY)])

    def _of_topics(self, streams: list[Stream]) -> list[Candidate]:
        groups, sizes = defaultdict(list), Counter[str]()
        for stream in streams:
            groups[stream.key.topic, stream.key.member, stream.key.child].append(stream)
            sizes[stream.key.topic] += len(stream.stamps)
        bodies = Counter(topic for topic, _, _ in groups)
        found = []
        for (topic, member, child), parts in groups.items():
            if member:
                longest = max(parts, key=lambda part: len(part.stamps))  # a detector's class may flicker
                kind = longest.key.kind or naming.kind_of(member)
            else:
                is_own = self._bag.topics[topic].type == ODOMETRY or naming.is_own_pose(topic)
                kind = naming.kind_of(f"{topic} {child}", "robot" if is_own else "person")
            name = member or (child if bodies[topic] > 1 else "") or topic
            found.append(Candidate(name, kind, f"/{topic}", parts))
        return sorted(found, key=lambda one: -sizes[one.origin[1:]])

    def _not_yet_known(self, singles: list[Candidate], bodies: list[Candidate]) -> Iterator[Candidate]:
        """Skip further estimates of a known body, which may have drifted too far to match by position."""
        frames = {body.name for body in bodies}
        robot = next((body.name for body in bodies if body.kind == "robot" and naming.is_base(body.name)), "")
        for one in singles:
            key = one.streams[0].key
            is_own = naming.is_own_pose(key.topic)
            above = frames.intersection(self.tree.chain(key.child))
            if same := (min(above, default="") or (robot if is_own else "")):
                if not any(link.topic == key.topic for link in self.tree.links.values()):
                    self.left_out[f"{one.origin}: the same body as {same}"] += len(one.streams[0].stamps)
            else:
                robot = one.name if is_own else robot
                yield one


def _frames(streams: list[Stream]) -> set[str]:
    return {stream.key.frame for stream in streams}


def _is_filtered(stream: Stream) -> bool:
    return naming.has_word(stream.key.topic, {"filtered", "ekf", "ukf", "combined"})
