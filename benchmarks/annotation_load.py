"""How long saves and pages of `alongside annotate serve` take, with 100,000 labels and 20 clients.

python benchmarks/annotation_load.py [--postgresql] [--seconds 20]

The server is a process of its own, and each client a thread with one connection. Half of the saves make a
label, and half change one. PostgreSQL must be installed, and a temporary server is started.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np

from alongside.annotate import Project
from alongside.annotate.store.schema import labels, now, versions
from alongside.annotate.store.versions import id_of
from alongside.annotate.values import checked
from alongside.intent.recordings import Recording
from alongside.intent.tasks import TASKS
from alongside.world.categories import RESPONSES

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from annotating import postgresql_server

CLIENTS, LABELS, ITEMS = 20, 100_000, 80
PAUSE = 0.5  # s between a paced client's saves, on average
PAGES = ("progress", "items?state=open", "agreement", "work")


def an_event(kind: str, start: float, rng: random.Random) -> dict:
    when = {"frame": round(30 * start), "time": start, "start": start, "end": start + rng.uniform(2, 3)}
    what = {"noun": rng.choice(["knife", "pan", "bowl"]), "verb": "grab", "flow": "ltr", "initiator": "left"}
    return checked(kind, when | what | {"boxes": [[rng.randrange(50), 0, 200, 200]], "cues": ["verbal"]})


def fill(project: Project) -> None:
    """Half are responses and half events, and two people have labelled each."""
    rng, rows = random.Random(0), []
    for number in range(LABELS):
        thing, turn = divmod(number, 2)
        place, item = divmod(thing // 2, ITEMS)
        kind = list(TASKS)[place % 3] if thing % 2 else "response"
        value = an_event(kind, 5.0 * place, rng) if thing % 2 else {"response": rng.choice(RESPONSES)}
        label = {"id": id_of(number), "edit": id_of(number), "owner": f"p{(item + turn) % CLIENTS}"}
        label |= {"kind": kind, "item": f"r{item}", "agent": "" if thing % 2 else str(place), "value": value}
        rows.append(label | {"status": "submitted", "version": 1, "own_version": 1, "changed": now()})
    made = {"action": "edit", "suggestion_shown": False, "time": now()}
    with project.database.writing() as connection:
        connection.execute(labels.insert(), rows)
        connection.execute(
            versions.insert(), [row | made | {"label": row["id"], "author": row["owner"]} for row in rows]
        )
        connection.exec_driver_sql("ANALYZE")
    for item in range(ITEMS):
        video = Recording(project.folder / "recordings" / f"r{item}").video("helper")
        video.parent.mkdir(parents=True)
        video.touch()


class Client:
    def __init__(self, address: str, name: str, link: str) -> None:
        self.connection, self.headers = HTTPConnection(urlsplit(address).netloc), {"X-Person": name}
        self.rng, self.name = random.Random(name), name
        self.connection.request("POST", "/session", link.partition("#key=")[2].encode(), self.headers)
        with self.connection.getresponse() as reply:
            reply.read()
            self.headers["Cookie"] = reply.headers["set-cookie"].partition(";")[0]
        self.headers["Content-Type"] = "application/json"
        self.connection.close()

    def timed(self, path: str, content: dict | None = None) -> float:
        body, start = content and json.dumps(content).encode(), time.perf_counter()
        self.connection.request("POST" if body else "GET", f"/api/{path}", body, self.headers)
        reply = self.connection.getresponse()
        text, taken = reply.read(), time.perf_counter() - start
        assert reply.status == 200, text
        return 1000 * taken

    def save_until(self, end: float, pause: float) -> list[float]:
        times, rng = [], self.rng
        while time.monotonic() < end:
            label, start = rng.randbytes(16).hex(), rng.uniform(0, 1800)
            edit = {"id": None, "value": None}
            place = {"label": label, "kind": "handover", "item": f"r{self.name[1:]}"}
            for _ in range(2):
                time.sleep(pause * rng.uniform(0, 2))
                edit = {
                    "id": rng.randbytes(16).hex(),
                    "base": edit["id"],
                    "before": edit["value"],
                    "value": an_event("handover", start, rng),
                }
                times.append(self.timed("edits", place | edit))
        self.connection.close()
        return times


def show(name: str, times: list[float], rate: str = "") -> None:
    median, most, worst = np.percentile(times, [50, 95, 100])
    print(f"| {name} | {len(times):,} | {rate} | {median:.1f} | {most:.1f} | {worst:.0f} |", flush=True)


def measure(address: str, links: dict[str, str], seconds: float) -> None:
    reviewer, *clients = (Client(address, name, link) for name, link in links.items())
    print("| Request | Count | A second | Median (ms) | 95% (ms) | Longest (ms) |\n|---|---|---|---|---|---|")
    for name, pause in (("saves, paced", PAUSE), ("saves, without a pause", 0.0)):
        start, pages = time.monotonic(), {page: [] for page in PAGES}
        with ThreadPoolExecutor(CLIENTS) as pool:
            saving = [pool.submit(client.save_until, start + seconds, pause) for client in clients]
            while pause and time.monotonic() < start + seconds:  # a reviewer opens a page each second
                for page, times in pages.items():
                    times.append(reviewer.timed(page))
                    time.sleep(1)
        times = [taken for one in saving for taken in one.result()]
        show(name, times, f"{len(times) / (time.monotonic() - start):.0f}")
        for page, times in pages.items() if pause else ():
            show(f"{page.partition('?')[0]}, meanwhile", times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--seconds", type=float, default=20)
    options = parser.parse_args()
    database = postgresql_server() if options.postgresql else nullcontext()
    with tempfile.TemporaryDirectory() as folder, database as url:
        with Project(Path(folder), url) as project:
            fill(project)
            links = {"reviewer": project.link("reviewer", "reviewer")}
            links |= {f"p{number}": project.link(f"p{number}") for number in range(CLIENTS)}
        command = [sys.executable, "-m", "alongside", "annotate", "serve", folder, "--port", "0"]
        command += ["--database", url] if url else []
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                measure(server.stdout.readline().split()[-1], links, options.seconds)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
