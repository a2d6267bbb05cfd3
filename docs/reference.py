"""Writes commands.md and api.md from the code. A test holds them current."""

import inspect
from enum import Enum
from importlib import import_module
from pathlib import Path
from typing import Protocol

from typer.main import get_command

from alongside.cli import app

PACKAGES = (
    *("", "formats", "analysis.curation", "analysis.responses", "analysis.groups", "analysis.summary"),
    *("predict", "forces", "training", "plan", "simulate", "simulate.tuning"),
    *("runs", "report", "study", "bench"),
    *("capture.calibration", "capture.tracking", "capture.sync", "capture.scans", "intent", "annotate"),
)
SOURCE = "`python docs/reference.py` writes this page from the code."


def commands():
    lines = ["# Commands", "", f"`alongside COMMAND --help` says the same. {SOURCE}", ""]
    lines += [
        "- A command prints tables or, with `--json`, one JSON object. Progress goes to standard error.",
        "- A mistake in the input exits with 2 and one message. A traceback is a bug.",
        "- Nothing is replaced without `--force`, and an interrupted command leaves no half-written result.",
    ]
    for words, command in _leaves(["alongside"], get_command(app)):
        flags = [one.opts[0] for one in command.params if one.opts[0] in ("--force", "--json")]
        arguments = [one for one in command.params if one.param_type_name == "argument"]
        usage = " ".join([*words, *map(_name, arguments), *(f"[{flag}]" for flag in flags)])
        lines += ["", f"## {' '.join(words[1:])}", "", f"`{usage}`", "", _paragraph(command.help), ""]
        for one in command.params:
            if one.opts[0] not in flags and not one.hidden:
                lines.append(f"- `{_name(one)}`: {_paragraph(one.help)}{_default(one)}".rstrip(": "))
    return "\n".join(lines).replace("\n\n\n", "\n\n").rstrip() + "\n"


def api():
    lines = ["# Python names", "", f"Each topic's page has examples, and `help` has the rest. {SOURCE}"]
    listed = set()
    for package in PACKAGES:
        module = import_module(f"alongside.{package}".rstrip("."))
        lines += ["", f"## `{module.__name__}`", ""]
        for name in module.__all__:
            value = getattr(module, name)
            if (inspect.isfunction(value) or inspect.isclass(value)) and id(value) not in listed:
                listed.add(id(value))
                lines.append(f"- **`{name}`**{_parameters(value)} {_summary(value)}".rstrip())
    return "\n".join(lines) + "\n"


def _leaves(words, command):
    if not hasattr(command, "commands"):
        yield words, command
    for name, child in getattr(command, "commands", {}).items():
        yield from _leaves([*words, name], child)


def _name(parameter):
    placeholder = parameter.metavar or parameter.name.upper()
    if parameter.param_type_name == "argument":
        return placeholder
    names = "/".join(parameter.opts + parameter.secondary_opts)
    return names if parameter.is_flag else f"{names} {placeholder}"


def _default(parameter):
    is_stated = parameter.default is None or isinstance(parameter.default, bool | list | tuple)
    return "" if is_stated or parameter.default == "" else f" [default: {parameter.default}]"


def _paragraph(text):
    return " ".join((text or "").split("\n\n")[0].split())


def _parameters(value):
    if inspect.isclass(value) and (issubclass(value, Exception | Enum) or Protocol in value.__bases__):
        return ""
    parameters = inspect.signature(value).parameters.values()
    stars = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    names = (stars.get(one.kind, "") + one.name + "=" * (one.default is not one.empty) for one in parameters)
    return f" `({', '.join(names)})`"


def _summary(value):
    text = value.__doc__ or ""
    return "" if text.startswith(f"{value.__name__}(") else _paragraph(text)  # a dataclass's made-up one


PAGES = {"commands.md": commands, "api.md": api}

if __name__ == "__main__":
    for name, write in PAGES.items():
        Path(__file__).with_name(name).write_text(write(), "utf-8")
