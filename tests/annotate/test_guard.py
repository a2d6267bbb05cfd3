"""What is served to whom."""

import shutil
import time
from contextlib import closing

import httpx
import pytest
from annotating import Client, event, new_event, serving, video_path

from alongside.annotate import Project
from alongside.annotate.server import guard, label_routes, recording_routes, review_routes

pytestmark = pytest.mark.parametrize("database", [None])
VIDEO = "api/video?item=kitchen&which=leader"


def test_without_a_link_there_is_only_the_gate(project, join):
    routes = [
        route.path
        for module in (label_routes, recording_routes, review_routes)
        for route in module.router.routes
    ]
    paths = [
        *routes,
        "api/edits",
        VIDEO,
        "main.js",
        "index.html",
        "web/player.js",
        "docs",
        "openapi.json",
        "session",
    ]
    with httpx.Client(base_url=project.address, headers={"X-Person": ""}, trust_env=False) as stranger:
        for path in paths:
            for method in ("GET", "POST"):
                reply = stranger.request(method, path)
                assert (reply.status_code, reply.json()) == (401, {"message": "The link is not valid."})
        gate = stranger.get("/")
    assert (gate.status_code, gate.text, gate.headers["referrer-policy"]) == (401, guard.GATE, "no-referrer")
    ada = join("ada")
    for path in ("docs", "redoc", "openapi.json", "labels.sqlite", "%2e%2e/project.py", "a%00"):
        assert ada.get(path).status_code == 404


def test_other_names_sites_and_people_are_refused(join):
    ada = join("ada")
    for headers, status in (
        ({"Host": "rebound.example"}, 421),
        ({"Host": "localhost.example:80"}, 421),
        ({"Host": "["}, 421),
        ({"Host": "localhost:9"}, 200),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"X-Person": "bob"}, 401),
    ):
        assert ada.get(VIDEO, headers=headers).status_code == status
    del ada.headers["X-Person"]
    assert ada.edit(new_event(), event()).status_code == 403


def test_large_requests_are_refused_with_or_without_a_length(join):
    ada = join("ada")
    for path in ("session", "api/edits"):
        for content in (b" " * 300_000, iter([b" " * 100_000] * 3)):
            assert ada.post(path, content=content).status_code == 413


def test_revoking_ends_a_download_that_is_under_way(project, join):
    with video_path(project.folder, "kitchen", "leader").open("ab") as file:
        file.truncate(2**28)
    ada = join("ada")
    assert (
        ada.get(VIDEO, headers={"Range": "bytes=100-"}).headers["content-range"]
        == f"bytes 100-1048675/{2**28}"
    )
    with ada.stream("GET", VIDEO) as reply:
        with Project(project.folder) as elsewhere:
            elsewhere.revoke("ada")
        time.sleep(guard.RECHECK)
        with pytest.raises(httpx.RemoteProtocolError):
            reply.read()
    assert ada.get(VIDEO).status_code == 401


def test_only_the_projects_own_media_is_reached(folder, database):
    odd, outside = "Küche #1 & 50%?", shutil.copy(video_path(folder, "kitchen", "leader"), folder.parent)
    for name in (odd, "linked", "new\nline"):
        shutil.copytree(folder / "recordings/kitchen", folder / "recordings" / name)

    def lead_out(name):
        video_path(folder, name, "leader").unlink()
        video_path(folder, name, "leader").symlink_to(outside)

    lead_out("linked")
    with Project(folder) as project, serving(project), closing(Client(project.link("ada"), "ada")) as ada:
        assert (ada.read("project")["recordings"], len(project.problems)) == ([odd, "kitchen"], 2)
        lead_out("kitchen")
        asked = [(item, "leader") for item in ("linked", "kitchen", "..", "../recordings/kitchen")]
        for item, which in [*asked, (odd, "../../../hall.parquet"), (odd, "both"), (odd, "leader")]:
            reply = ada.get("api/video", params={"item": item, "which": which})
            assert reply.status_code == (200 if (item, which) == (odd, "leader") else 404)


def test_behind_https_the_cookie_is_secure_and_the_public_name_is_known(folder, database):
    with Project(folder) as project, serving(project, url="https://lab.example/labels/"):
        secret, headers = project.link("ada").partition("=")[2], {"Host": "lab.example", "X-Person": ""}
        reply = httpx.post(f"{project.address}session", content=secret, headers=headers, trust_env=False)
    cookie = reply.headers["set-cookie"]
    assert {"HttpOnly", "SameSite=strict", "Secure"} <= set(cookie.split("; "))
    assert secret not in cookie
