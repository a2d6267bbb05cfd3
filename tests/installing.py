"""Clean environments outside the checkout, made by uv, and commands run in them as a user would."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[1]
PYTHON = os.environ.get("ALONGSIDE_TEST_PYTHON", sys.executable)


def uv(*words):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", "--no-config", *map(str, words)], check=True)


class Environment:
    """It replaces whatever `folder` held, and runs commands in `work`."""

    def __init__(self, folder, work, python=PYTHON, **variables):
        uv("venv", "--clear", "--python", python, folder)
        self.folder, self.work, self.account = folder, work, {}
        inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        self.variables = variables | inherited

    def install(self, *words):
        uv("pip", "install", "--python", self.folder, *words)

    def install_torch(self):
        """The pinned build, from where pip would look, since the newest is gigabytes of CUDA."""
        links = [f"--find-links={place}" for place in os.environ.get("PIP_FIND_LINKS", "").split()]
        self.install("torch", "--constraints", ROOT / "constraints.txt", *links)

    @contextmanager
    def started(self, program, *words):
        line = [self.folder / "bin" / program, *map(str, words)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(line, cwd=self.work, env=self.variables, **pipes, **self.account) as process:
            try:
                yield process
            finally:
                process.terminate()

    def run(self, program, *words, status=0):
        with self.started(program, *words) as process:
            output, messages = process.communicate(timeout=1800)
        assert process.returncode == status, output + messages
        assert "Traceback" not in messages, messages
        return output, messages

    def python(self, code, *words):
        return self.run("python", "-c", code, *words)[0]

    def alongside(self, line):
        return json.loads(self.run("alongside", *line.split(), "--json")[0])

    def refusal(self, line):
        return self.run("alongside", *line.split(), status=2)[1]
