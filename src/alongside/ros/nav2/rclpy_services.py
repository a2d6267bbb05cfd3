"""Services and actions in rclpy, on a node and a thread of their own.

rclpy takes longer to unpack a long path than the planner takes for a step, and no command may wait for it.
"""

import threading
from collections import deque
from collections.abc import Callable
from typing import Any

import rclpy
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.executors import SingleThreadedExecutor
from rclpy.task import Future

from alongside.ros.connection import NAME, import_message
from alongside.ros.controller import logger
from alongside.ros.nav2.services import Ending, GoalHandle

RESULT_TIMEOUT = 60  # s; Humble's default keeps 900 of the goals that Nav2 sends each second
CLOSE_TIMEOUT = 1.0  # s for which closing waits for results to go out


class RclpyServices:
    def __init__(self) -> None:
        self._node = rclpy.create_node(f"{NAME}_nav2", start_parameter_services=False, enable_rosout=False)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self._node)
        self._servers: list[Any] = []
        self._is_closing = False
        self._thread = threading.Thread(target=self._spin, name="services", daemon=True)
        self._thread.start()

    def serve(self, name: str, kind: Any, answer: Callable[[Any, Any], None]) -> None:
        def respond(request: Any, response: Any) -> Any:
            answer(request, response)
            return response

        self._node.create_service(kind, name, respond)

    def serve_action(self, name: str, kind: Any, is_open: Callable[[], bool]) -> deque[GoalHandle]:
        goals = deque[GoalHandle]()
        server = ActionServer(
            self._node,
            kind,
            name,
            execute_callback=lambda handle: kind.Result(),  # each goal brings its own
            goal_callback=lambda request: GoalResponse.ACCEPT if is_open() else GoalResponse.REJECT,
            handle_accepted_callback=lambda handle: goals.append(_GoalHandle(handle, self._executor)),
            cancel_callback=lambda handle: CancelResponse.ACCEPT,
            result_timeout=RESULT_TIMEOUT,
        )
        self._servers.append(server)
        self._executor.wake()
        return goals

    def canceller(self, name: str) -> Callable[[], None]:
        kind = import_message("action_msgs/srv/CancelGoal")
        client = self._node.create_client(kind, f"{name}/_action/cancel_goal")

        def cancel() -> None:
            if client.service_is_ready():
                client.call_async(kind.Request())  # with no id and no stamp, it means every goal

        return cancel

    def close(self) -> None:
        self._is_closing = True
        self._executor.wake()
        self._thread.join(CLOSE_TIMEOUT)
        self._executor.shutdown()
        for server in self._servers:
            server.destroy()
        self._node.destroy_node()

    def _spin(self) -> None:
        while not self._is_closing:
            try:
                self._executor.spin_once()
            except Exception:  # as when a client has gone; a later request to cancel must still be heard
                logger.exception("A request from Nav2 could not be answered.")
        for _ in range(5):  # a result takes a few turns to go out
            self._executor.spin_once(0.01)


class _GoalHandle:
    """The control thread hands the ending to the executor's, where alone the goal's state changes."""

    def __init__(self, handle: Any, executor: Any) -> None:
        self._handle, self._executor, self.request = handle, executor, handle.request
        self._ending = Future(executor=executor)
        handle.execute(self._execute)

    @property
    def is_cancel_requested(self) -> bool:
        return bool(self._handle.is_cancel_requested)

    def send_feedback(self, feedback: Any) -> None:
        self._handle.publish_feedback(feedback)

    def finish(self, ending: Ending, result: Any) -> None:
        self._ending.set_result((ending, result))
        self._executor.wake()

    async def _execute(self, handle: Any) -> Any:
        ending, result = await self._ending
        getattr(handle, ending)()
        return result
