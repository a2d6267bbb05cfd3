"""Starts `alongside ros`, and Nav2 with the node in the place of its controller server.

    ros2 launch ./alongside.launch.py settings:=robot.toml nav2_launch:=FILE nav2_params:=FILE

Other arguments, such as map:=, reach Nav2's launch file.
"""

from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    Shutdown,
)
from launch.launch_description_sources import AnyLaunchDescriptionSource
from launch_ros.actions import SetRemap

ARGUMENTS = {
    "settings": (None, "The node's TOML file"),
    "nav2_launch": ("", "The launch file that starts your Nav2. Without it, the node starts alone"),
    "nav2_params": ("", "Nav2's parameter file, if that launch file takes one as params_file"),
    "namespace": ("", "The robot's namespace"),
    "use_sim_time": ("false", "Whether time comes from /clock"),
    "rviz": ("false", "Whether to start RViz"),
}
SERVER_TIMEOUT = 500  # ms for a goal to be accepted; Nav2's 20 may be too few for rclpy to unpack a long path


def generate_launch_description() -> LaunchDescription:
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=meaning)
        for name, (default, meaning) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=start)])


def start(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    ros = ["--ros-args", "-p", f"use_sim_time:={given['use_sim_time'].lower()}"]
    for rule in (f"__ns:=/{given['namespace'].strip('/')}", "/tf:=tf", "/tf_static:=tf_static"):
        ros += ["-r", rule]
    command = ["alongside", "ros", given["settings"], "--ros", "2", "--", *ros]
    actions = [ExecuteProcess(cmd=command, output="screen", on_exit=[Shutdown()], sigterm_timeout="30")]
    if given["rviz"].lower() == "true":
        actions.append(
            ExecuteProcess(cmd=["rviz2", "-d", str(Path(__file__).with_name("alongside.rviz")), *ros])
        )
    if given["nav2_launch"]:
        actions.append(nav2(given["nav2_launch"], given["nav2_params"]))
    return actions


def nav2(launch_file: str, params_file: str) -> Action:
    """Nav2's own controller server still starts. With these two services moved, nobody ever configures it."""
    from nav2_common.launch import RewrittenYaml

    moved = [
        SetRemap(f"controller_server:~/{name}", f"~/unused/{name}") for name in ("change_state", "get_state")
    ]
    arguments = []
    if params_file:
        rewrites = {"default_server_timeout": str(SERVER_TIMEOUT)}
        arguments = [("params_file", RewrittenYaml(params_file, param_rewrites=rewrites, convert_types=True))]
    included = IncludeLaunchDescription(AnyLaunchDescriptionSource(launch_file), launch_arguments=arguments)
    return GroupAction([*moved, included])
