"""The manual's blocks, and a shell that runs their lines with `alongside` and `python` in this process."""

import io
import re
import runpy
import shutil
import subprocess
import sys
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from textwrap import dedent
from unittest import mock

import typer
from stand_ins import ROOT, make_stand_ins
from typer.main import get_command

from alongside.cli import app

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md"))]
NOT_RUN = {
    r"^(pip|make) ": "It installs, or runs these tests",
    r"/opt/ros|alongside-env|rclpy|^ros2 |ros --check|ros_robot|runs/first": "It needs ROS: `make test-ros`",
    r"dask|--cluster": "It needs a cluster",
    r"data get": "It downloads a data set. A stand-in takes its place",
    r"capture transcribe": "It downloads Whisper, as in `make test-models`",
    r"^python benchmarks/": "It is a timing",
}
# A command that has one of these options gets it. Port 0 is any that is free.
SMALL = {
    "--episodes": 2,
    "--recordings": 2,
    "--limit": 3,
    "--steps": 3,
    "--epochs": 1,
    "--workers": 1,
    "--port": 0,
}
# Bash does the expansions and loops, and these functions report what would have been called.
_REPORT = 'alongside() { echo alongside "$@"; }; python() { echo python "$@"; }; set -eu; '
_COMMANDS = get_command(app)


def blocks(page, language=r"\w*"):
    found = re.findall(r"^ *```(\w*)\n(.*?)^ *```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [dedent(text) for name, text in found if re.fullmatch(language, name)]


def lines_of(*scripts):
    """Without comments, and with continued lines joined."""
    text = re.sub(r"(?m)(^| +)#.*|\\\n", "", "".join(scripts))
    return [line for line in text.splitlines() if line]


def can_run(snippet):
    return not any(re.search(pattern, snippet) for pattern in NOT_RUN)


def calls_in(line):
    """The words of each call."""
    line = re.sub(r" (&|> \S+)$", "", line)
    bash = [shutil.which("bash"), "-c", _REPORT + line]
    said = subprocess.run(bash, env={"PATH": "/nonexistent"}, stdout=subprocess.PIPE, text=True, check=True)
    return [call.split() for call in said.stdout.splitlines()]


def options_of(words):
    """The names of the command's options. A line that `alongside` would not take raises."""
    command, rest = _COMMANDS, words[1:]
    while hasattr(command, "commands"):
        command = command.commands[rest.pop(0)]
    try:
        with redirect_stdout(io.TextIOWrapper(io.BytesIO())):
            command.make_context(command.name, rest)
    except typer.Exit:  # an option such as --show has done all there is to do
        return []
    return [name for parameter in command.params for name in parameter.opts]


def cut_down(words):
    return words + [f"{name}={SMALL[name]}" for name in options_of(words) if name in SMALL]


class Shell(ExitStack):
    """Calls `alongside`, the fixture. What it has started in the background ends with it."""

    def __init__(self, alongside):
        super().__init__()
        self.alongside = alongside

    def run(self, *lines):
        """Returns what the last line printed, if it called `alongside`."""
        output = ""
        for line in lines:
            make_stand_ins(line)
            output = "".join(self._call(words, line.endswith("&")) for words in calls_in(line))
            if redirected := re.search(r" > (\S+)$", line):
                Path(redirected[1]).write_text(output, "utf-8")
        return output

    def _call(self, words, in_background):
        if words[0] == "python":
            with mock.patch.object(sys, "argv", words[1:]):
                runpy.run_path(words[1], run_name="__main__")
            return ""
        if in_background:
            server = subprocess.Popen(
                [sys.executable, "-m", *cut_down(words)], stdout=subprocess.PIPE, text=True
            )
            self.enter_context(server)
            self.callback(server.terminate)
            assert server.stdout.readline(), words  # which says that it is ready
            return ""
        status, output, messages = self.alongside(" ".join(cut_down(words)[1:]))
        assert status == 0, f"{' '.join(words)}\n{messages}"
        return output
