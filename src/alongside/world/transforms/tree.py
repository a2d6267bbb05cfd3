"""The shape of a tree of coordinate frames, whether it is read from a bag or heard from a robot."""

from typing import Generic, Protocol, TypeVar


class HasParent(Protocol):
    @property
    def parent(self) -> str: ...


LinkType = TypeVar("LinkType", bound=HasParent)


class FrameTree(Generic[LinkType]):
    def __init__(self) -> None:
        self.links: dict[str, LinkType] = {}  # each frame's pose in its parent, by the frame's name

    def chain(self, frame: str) -> list[str]:
        """The frames from this one up to its root. A loop of frames ends where it closes."""
        chain = [frame]
        while (link := self.links.get(chain[-1])) and link.parent not in chain:
            chain.append(link.parent)
        return chain

    def root(self, frame: str) -> str:
        return self.chain(frame)[-1]

    def steps(self, frame: str, target: str) -> list[tuple[str, bool]]:
        """The links from `frame` to `target`, which share a root, and whether each is passed upwards."""
        up, down = self.chain(frame), self.chain(target)
        rising = [(name, True) for name in up if name not in down]
        return rising + [(name, False) for name in reversed(down) if name not in up]
