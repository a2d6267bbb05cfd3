"""Material to annotate, a server on loopback, and people who use it."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from time import sleep
from urllib.parse import quote

import av
import httpx
import numpy as np
import polars as pl
import uvicorn

from alongside import Scene, write_scene
from alongside.annotate import create_app
from alongside.annotate.store.versions import id_of

PG_CTL = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
BITS = 8
SWERVES = {"wide": 1.5, "slight": 0.5, "none": 0.0}  # m


def write_numbered(path, milliseconds=None, *, rate=30, size=(64, 64), add=0, codec="libx264", sound=False):
    """Each frame shows its number plus `add` as stripes. H.264 gets B-frames."""
    path.parent.mkdir(parents=True, exist_ok=True)
    tick = Fraction(1, 1000) if milliseconds else 1 / Fraction(rate)
    with av.open(path, "w") as container:
        options = {"x264-params": "keyint=24:bframes=3:b-adapt=0:scenecut=0"} if codec == "libx264" else {}
        video = container.add_stream(codec, rate=rate, options=options, time_base=tick)
        video.width, video.height = size
        audio = container.add_stream("aac", rate=8000, layout="mono") if sound else None
        for number, stamp in enumerate(milliseconds or range(90)):
            stripes = ((number + add) >> np.arange(BITS) & 1).astype(np.uint8) * 255
            frame = av.VideoFrame.from_ndarray(np.tile(stripes.repeat(size[0] // BITS), (size[1], 1)), "gray")
            frame.pts, frame.time_base = stamp, tick
            container.mux(video.encode(frame))
        container.mux(video.encode())
        if audio:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 40_000), np.float32), "fltp", "mono")
            silence.sample_rate, silence.pts = 8000, 0
            container.mux([*audio.encode(silence), *audio.encode()])


def video_path(folder, recording, role):
    return folder / "recordings" / recording / "mp4s" / f"{role}_trimmed_sync.mp4"


def write_material(folder):
    time = np.arange(0, 12, 0.1)
    x = 1.3 * time - 9
    tracks = [
        pl.DataFrame({"time": time, "agent": name, "kind": "person", "x": x, "y": y * np.exp(-(x**2) / 4)})
        for name, y in SWERVES.items()
    ]
    tracks[-1] = tracks[-1].with_columns(y=pl.lit(8.0))
    tracks.append(pl.DataFrame({"time": time, "agent": "go1", "kind": "robot", "x": 0.0, "y": 0.0}))
    write_scene(Scene(pl.concat(tracks)), folder / "hall.parquet")
    write_numbered(video_path(folder, "kitchen", "leader"))
    write_numbered(video_path(folder, "kitchen", "helper"), add=100, size=(128, 96))
    kitchen = folder / "recordings" / "kitchen"
    for name in ("transcripts", "gaze"):
        (kitchen / name).mkdir()
    words = [{"word": "Pass", "start": 0.1, "end": 0.3}, {"word": "<b>it</b>", "start": 0.3, "end": 0.9}]
    said = {"segments": [{"start": 0.1, "end": 0.9, "text": "Pass <b>it</b>", "words": words}]}
    (kitchen / "transcripts/helper_trimmed_sync_transcript.json").write_text(json.dumps(said))
    (kitchen / "gaze/helper.csv").write_text("time,x,y\n0.5,0.25,0.75\n")
    (kitchen / "gaze/shared.csv").write_text("start,end\n1.0,2.0\n")
    (folder / "nouns.toml").write_text('knife = ["kitchen utensil", "utensil"]\n')


@contextmanager
def postgresql_server():
    """The URL of a new one, with the default settings and only a socket."""
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as home:

        def control(*arguments):
            command = [PG_CTL, "-s", "-D", f"{home}/data", *arguments]
            subprocess.run(command, user=user, cwd=home, check=True, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(home, user)
        control("init", "-o", "--no-sync --auth=trust --username=lab --encoding=UTF8 --no-locale")
        control("start", "-l", f"{home}/log", "-o", f"-k {home} -c listen_addresses=''")
        try:
            yield f"postgresql://lab@/postgres?host={home}"
        finally:
            control("stop", "-m", "immediate")


@contextmanager
def serving(project, wrap=lambda app: app, url=None):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        project.address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        app = wrap(create_app(project, url))
        server = uvicorn.Server(uvicorn.Config(app, lifespan="off", ws="none", log_config=None))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield project
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def behind_nginx(project):
    """Under /labels/, with the settings that the manual gives, but for TLS."""
    with tempfile.TemporaryDirectory() as home, socket.create_server(("127.0.0.1", 0)) as listener:
        port, kinds = listener.getsockname()[1], ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        Path(home, "nginx.conf").write_text(
            f"daemon off; master_process off; pid {home}/pid; events {{}} http {{ access_log off; "
            + "".join(f"{kind}_temp_path {home}; " for kind in kinds)
            + f"server {{ listen 127.0.0.1:{port}; "
            f"location /labels/ {{ proxy_pass {project.address}; proxy_buffering off; }} }} }}"
        )
        project.address = f"http://127.0.0.1:{port}/labels/"
        listener.close()
        with subprocess.Popen([NGINX, "-e", "stderr", "-c", f"{home}/nginx.conf"]) as nginx:
            try:
                while not Path(home, "pid").exists():  # which it writes once it listens
                    assert nginx.poll() is None
                    sleep(0.02)
                yield project
            finally:
                nginx.terminate()


def event(start=1.0, end=2.0, **fields):
    """Complete, for any of the tasks."""
    when = {"frame": round(30 * start), "time": start, "start": start, "end": end}
    return when | {"boxes": [[10, 10, 100, 100]], "cues": ["verbal"], "noun": "knife"} | fields


class Client(httpx.Client):
    def __init__(self, link, name):
        address, secret = link.split("#key=")
        super().__init__(base_url=address, headers={"X-Person": quote(name)}, verify=False, trust_env=False)
        self.name = name
        self.post("session", content=secret).raise_for_status()

    def read(self, path, **query):
        return self.get(f"api/{path}", params=query).raise_for_status().json()

    def edit(self, label, value, **changes):
        place = {name: label[name] for name in ("kind", "item", "agent")}
        edit = place | {"id": secrets.token_hex(16), "label": label["id"], "base": label.get("edit")}
        return self.post("api/edits", json=edit | {"value": value} | changes)

    def change(self, label, **fields):
        """As a page does, which says what it had in view."""
        return self.edit(label, label["value"] | fields, before=label["value"])

    def respond(self, agent, response):
        label = {"id": id_of(self.name, "hall", agent), "kind": "response", "item": "hall", "agent": agent}
        return self.edit(label, {"response": response}).raise_for_status().json()

    def mark(self, value, kind="joint-attention"):
        return self.edit(new_event(kind), value).raise_for_status().json()

    def review(self, label, action="accept", **more):
        """Of the label's item, as it is now unless `seen` is given."""
        seen = more.get("seen") or {
            one["id"]: one["version"] for one in self.read(f"items/{label['id']}")["labels"]
        }
        return self.post("api/decision", json={"action": action, "label": label["id"], "seen": seen} | more)

    def decide(self, label, action="accept", **more):
        changed = self.review(label, action, **more).raise_for_status().json()
        return next(one for one in changed if one["id"] == label["id"])


def new_event(kind="joint-attention"):
    return {"id": secrets.token_hex(16), "kind": kind, "item": "kitchen", "agent": ""}
