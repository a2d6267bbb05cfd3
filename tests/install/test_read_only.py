"""As an unprivileged user who cannot write where the package lies, as in a container or on a cluster."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from installing import PYTHON, Environment

pytestmark = [
    pytest.mark.install,
    pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can change user"),
]

NOBODY = 65534


@pytest.fixture(scope="module")
def installed(wheel):
    """Outside pytest's own folders, which only their owner may enter. So may root's Python."""
    is_open = all(folder.stat().st_mode & 0o001 for folder in Path(PYTHON).resolve().parents)
    python = PYTHON if is_open else shutil.which("python3", path=os.defpath)
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        environment = Environment(Path(name, "venv"), None, python)
        environment.install(f"{wheel}[cuda]")
        environment.account = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        yield environment


@pytest.fixture
def homeless(installed, inputs):
    installed.work = Path(tempfile.mkdtemp(dir=installed.folder.parent))
    os.chown(installed.work, NOBODY, NOBODY)
    shutil.copy(inputs / "walks.csv", installed.work)
    installed.variables = {"PATH": os.defpath, "HOME": "/nonexistent", "CUDA_VISIBLE_DEVICES": ""}
    return installed


def test_kernels_are_kept_in_a_writable_home_and_used_again(homeless):
    def kernels_after_a_run():
        homeless.run("alongside", "data", "curate", "walks.csv")
        return {file: file.stat().st_mtime_ns for file in homeless.work.glob(".cache/numba/**/*.nbc")}

    homeless.variables["HOME"] = str(homeless.work)
    first = kernels_after_a_run()
    assert first
    assert kernels_after_a_run() == first


def test_a_download_without_a_home_is_refused(homeless, port):
    assert "/nonexistent" in homeless.refusal(f"data get eth-ucy --mirror http://127.0.0.1:{port}")


def test_the_cuda_kernels_load_without_a_home(homeless):
    assert "no CUDA device" in homeless.refusal("bench --device cuda --predictor cv")


def test_the_demo_runs_without_a_home(homeless):
    homeless.alongside("demo")
    assert list(homeless.work.glob("runs/*/report.html"))
