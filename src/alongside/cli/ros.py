"""`alongside ros`."""

import logging
import os
import sys
import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from alongside.checks import check_choice
from alongside.cli.controller_options import find_own_modules
from alongside.cli.output import AsJson, print_json, working
from alongside.cli.ros_setup import ROBOTS, check_robot, copy_example
from alongside.errors import AlongsideError


def ros(
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="A TOML file of the robot and its topics.")
    ] = None,
    ros_arguments: Annotated[
        list[str] | None, Argument(metavar="[-- ROS_ARGUMENTS...]", help="ROS's own, such as remappings.")
    ] = None,
    version: Annotated[
        int | None, Option("--ros", metavar="1|2", envvar="ROS_VERSION", help="The version of ROS.")
    ] = None,
    check: Annotated[
        bool,
        Option("--check", help="Drive nothing: listen for 5 s, and print what is there and a TOML file."),
    ] = False,
    example: Annotated[
        str | None,
        Option(
            metavar="|".join(ROBOTS), help="Write that robot's settings, a launch file and an RViz layout."
        ),
    ] = None,
    out: Annotated[
        Path | None,
        Option(
            metavar="DIR", help="Where the log or the example goes.  [default: a new folder in runs/, or .]"
        ),
    ] = None,
    no_log: Annotated[bool, Option("--no-log", help="Store nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Steer a real robot, as a node of ROS 1 or ROS 2. This is no substitute for an emergency stop."""
    arguments = ros_arguments or []
    if file and (str(file) == "--ros-args" or ":=" in str(file)):  # there is no FILE before ROS's own
        file, arguments = None, [str(file), *arguments]
    if example is not None:
        if file or arguments or check or no_log:
            raise AlongsideError("--example only writes files, and takes nothing but --out and --json.")
        return copy_example(example, out or Path(), as_json)
    if not (file or check):
        raise AlongsideError(
            "Give a TOML file. To get one, use --check, or --example with your robot's name."
        )
    if version is None:
        raise AlongsideError("ROS_VERSION is not set. Source ROS's setup.bash, or give --ros 1 or --ros 2.")
    check_choice("--ros", version, (1, 2))
    if out and (no_log or check):
        raise AlongsideError(
            f"--out does not apply with {'--check' if check else '--no-log'}. Leave one out."
        )
    find_own_modules([":"])  # the file may name a module:Class
    if check or not file:
        return check_robot(file, version, arguments, as_json)
    folder = out or Path("runs", f"ros-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}")
    return _steer(file, version, arguments, None if no_log else folder, as_json)


def _steer(file: Path, version: int, ros_arguments: list[str], folder: Path | None, as_json: bool) -> None:
    from alongside.ros.config import read_config
    from alongside.ros.connection import connect
    from alongside.ros.controller import Controller, logger
    from alongside.ros.log import check_log_folder
    from alongside.ros.start import drive
    from alongside.runs.store import MARKER

    if folder:
        check_log_folder(folder)
    with working("Starting"):
        config, arguments, workspace = read_config(file)
        if config.nav2 and version == 1:
            raise AlongsideError(f"{file}: Nav2 is for ROS 2. In ROS 1, leave out [nav2].")
        controller = Controller(config, arguments, workspace)
    connection = connect(version, ros_arguments)
    handler = logging.StreamHandler()  # unlike print, it outlives a full disk
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))
    logger.handlers, logger.propagate = [handler], False
    logger.setLevel(logging.INFO)
    drive(connection, config, arguments, controller, folder)
    logged = folder if folder and (folder / MARKER).is_file() else None
    if as_json:
        print_json({"run": logged})
    elif logged:
        print(f"Run: {logged}\nTo see it: alongside report {logged}")
    else:
        print("Nothing was logged.", file=sys.stderr)
