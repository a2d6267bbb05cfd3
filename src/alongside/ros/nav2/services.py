"""The interface to ROS 2's services and actions. `rclpy_services` implements it."""

from collections import deque
from collections.abc import Callable
from typing import Any, Literal, Protocol

Ending = Literal["succeed", "abort", "canceled"]  # as rclpy's goal handle names them


class GoalHandle(Protocol):
    """A goal that an action server has accepted."""

    request: Any

    @property
    def is_cancel_requested(self) -> bool: ...

    def send_feedback(self, feedback: Any) -> None: ...

    def finish(self, ending: Ending, result: Any) -> None: ...


class Services(Protocol):
    """The callbacks run on another thread than the control loop."""

    def serve(self, name: str, kind: Any, answer: Callable[[Any, Any], None]) -> None:
        """`answer` takes the request, and fills in the response."""
        ...

    def serve_action(self, name: str, kind: Any, is_open: Callable[[], bool]) -> deque[GoalHandle]:
        """Return the queue in which goals appear. They are rejected unless `is_open`."""
        ...

    def canceller(self, name: str) -> Callable[[], None]:
        """Return a function that cancels all goals of another node's action."""
        ...
