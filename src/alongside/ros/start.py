"""Starting the node and its log, and closing both."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from alongside.ros.config import Config
from alongside.ros.connection import Connection
from alongside.ros.controller import Controller
from alongside.ros.log import RunLog
from alongside.ros.node import Node, ended_by_signals
from alongside.runs import ControllerInfo, RunInfo

DESCRIPTION = (
    "Logged over ROS, as the robot's own sensors saw it. An episode that ends before the robot has arrived "
    "counts as cancelled, or as a time-out if it has lasted five minutes."
)


def drive(
    connection: Connection,
    config: Config,
    arguments: dict[str, Any],
    controller: Controller,
    out: Path | None,
) -> None:
    """Control the robot until a signal or ROS ends the node, and log to the folder `out`."""
    with ExitStack() as stack:
        stack.callback(connection.close)
        log = None
        if out:
            log = RunLog(out.resolve(), describe(config, arguments, controller), arguments["person_radius"])
            stack.callback(log.close)
        node = Node(connection, config, controller, arguments["person_radius"], log)
        with ended_by_signals(node.watchdog):
            node.run()
            stack.close()  # still safe from a second Ctrl-C


def describe(config: Config, arguments: dict[str, Any], controller: Controller) -> RunInfo:
    settings = controller.builder.current.planner.settings
    own = {key: value for key, value in arguments.items() if key != "preset"}
    return RunInfo(
        scenario="robot",
        description=DESCRIPTION,
        protocol=config.model_dump(exclude={"robot", "planner", "workspace"}),
        robot=config.robot,
        goal_tolerance=settings.goal_tolerance,
        heading_tolerance=None if config.goal_heading == "never" else settings.heading_tolerance,
        allow_contact=True,
        controllers=[ControllerInfo(name=str(arguments["predictor"]), settings=own | settings.flat())],
    )
