"""`alongside ros --check` and `--example`, which help to write the node's settings."""

import os
import shutil
from contextlib import closing
from pathlib import Path

from alongside.checks import check_choice
from alongside.cli.output import print_json, print_tables
from alongside.errors import AlongsideError

ROBOTS = ("stretch", "turtlebot4", "jackal")
SHARE = Path(__file__).parents[1] / "ros" / "share"
LISTEN_FOR = 5.0  # s


def copy_example(robot: str, folder: Path, as_json: bool) -> None:
    check_choice("--example", robot, ROBOTS)
    files = [folder / name for name in (f"{robot}.toml", "alongside.launch.py", "alongside.rviz")]
    for file in files:
        if file.exists() and file.read_bytes() != (SHARE / file.name).read_bytes():
            raise AlongsideError(f"{file} exists, and differs. Move it, or choose another folder with --out.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file in files:
            shutil.copyfile(SHARE / file.name, file)
    except OSError as error:
        raise AlongsideError(f"{folder} cannot be written: {error.strerror}. Choose another.") from error
    if as_json:
        print_json({"files": files})
    else:
        print(*files, sep="\n")


def check_robot(file: Path | None, version: int, ros_arguments: list[str], as_json: bool) -> None:
    from alongside.report.tables import Table
    from alongside.ros.check.advice import Advice
    from alongside.ros.check.listening import listen
    from alongside.ros.config import read_config
    from alongside.ros.connection import NAME, connect

    config = read_config(file)[0] if file else None
    os.environ["ROS_SUPER_CLIENT"] = "TRUE"  # a discovery server lists all topics only to such a client
    with closing(connect(version, ros_arguments, f"{NAME}_check")) as connection:
        findings = listen(connection, LISTEN_FOR, config)
    advice, records = Advice(findings), sorted(findings.records.items())
    notes = list(advice.notes())
    if findings.stop_reason is not None:
        reason = findings.stop_reason
        outcome = f"the node would stop: {reason}" if reason else "every input is there"
        notes.append(f"With {file}, {outcome}.")
    if as_json:
        topics = {
            name: {"type": one.info.type, "frame": one.frame, "rate_hz": one.rate, "latency_s": one.latency}
            for name, one in records
        }
        commands = {one.name: {"type": one.type, "subscribers": one.subscribers} for one in findings.commands}
        parents = {frame: edge.parent for frame, edge in findings.frames.links.items()}
        found = {"topics": topics, "commands": commands, "frames": parents, "notes": notes}
        return print_json(found | {"stop": findings.stop_reason, "toml": advice.settings()})
    rows = [
        [
            name,
            one.info.type,
            one.frame,
            _figure(one.rate, 1) if one.arrivals else "silent",
            _figure(one.latency, 1000),
        ]
        for name, one in records
    ]
    commands_taken = [[one.name, one.type, ", ".join(one.subscribers)] for one in findings.commands]
    frames = {one.frame for _, one in records} & findings.frames.links.keys()
    chains = sorted("tf: " + " > ".join(findings.frames.chain(frame)[::-1]) for frame in frames)
    print_tables(
        [
            Table("Inputs", ["Topic", "Type", "Frame", "Hz", "Latency, ms"], rows, "\n".join(chains)),
            Table("Commands", ["Topic", "Type", "Taken by"], commands_taken, ""),
        ]
    )
    return print(
        *(f"Note: {note}\n" for note in notes), "# A starting robot.toml", advice.settings(), sep="\n", end=""
    )


def _figure(value: float | None, scale: float) -> str:
    return "" if value is None else f"{value * scale:.1f}"
