import json
import subprocess
import sys
from pathlib import Path

# In a process of its own, since other tests compile kernels too.
PROGRAM = """
import json, pkgutil, sys
from importlib import import_module
from alongside.cli import app
from alongside.jit import is_cached

app(["compile", "--json"], standalone_mode=False)
kernels = set()
for package in (import_module(f"alongside.{name}") for name in ("plan", "predict", "forces", "simulate")):
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        if not module.name.endswith(("cuda", "environment")):  # which need extras
            found = vars(import_module(module.name)).values()
            kernels |= {one for one in found if is_cached(one) is not None}
# A kernel that only another one calls is part of that one's machine code.
inner = {(one.__module__, name) for one in kernels if one.overloads for name in one.__code__.co_names}
outer = [one for one in kernels if (one.__module__, one.__name__) not in inner]
print(json.dumps({f"{one.__module__}.{one.__name__}": bool(one.overloads) for one in outer}))
"""


def test_it_reaches_every_kernel_and_says_where_they_are():
    ended = subprocess.run([sys.executable, "-c", PROGRAM], stdout=subprocess.PIPE, check=True)
    said, reached = map(json.loads, ended.stdout.replace(b"}\n{", b"}\0{").split(b"\0"))
    assert any(Path(said["cache"]).rglob("roll_out-*.nbc"))
    assert len(reached) > 30
    # That one is for scoring recordings.
    assert {name for name in reached if not reached[name]} == {"alongside.predict.replay._replay"}


def test_without_a_cache_it_refuses(alongside, monkeypatch):
    monkeypatch.setattr("alongside.jit.is_cached", lambda kernel: None)
    status, _, message = alongside("compile")
    assert (status, "NUMBA_CACHE_DIR" in message) == (2, True)
