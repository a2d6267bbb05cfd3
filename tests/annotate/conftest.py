import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest
from annotating import Client, serving, write_material

from alongside.annotate import Project


@pytest.fixture(scope="session")
def material(tmp_path_factory):
    folder = tmp_path_factory.mktemp("material")
    write_material(folder)
    return folder


@pytest.fixture
def folder(material, tmp_path):
    return Path(shutil.copytree(material, tmp_path / "lab"))


@pytest.fixture(scope="session")
def postgresql():
    """The folder of a server's socket."""
    found = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
    if not found:
        pytest.skip("needs PostgreSQL")
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as home:

        def control(*arguments):
            command = [found, "-s", "-D", f"{home}/data", *arguments]
            subprocess.run(command, user=user, cwd=home, check=True, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(home, user)
        control("init", "-o", "--no-sync --auth=trust --username=lab --encoding=UTF8 --no-locale")
        control("start", "-l", f"{home}/log", "-o", f"-k {home} -c listen_addresses=''")
        yield home
        control("stop", "-m", "immediate")


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    """The URL of an empty one, or None."""
    if request.param == "sqlite":
        return None
    home, name = request.getfixturevalue("postgresql"), f"s{secrets.token_hex(6)}"
    with psycopg.connect(host=home, user="lab", dbname="postgres") as connection:
        connection.execute(f"CREATE SCHEMA {name}")  # much quicker than a database
    return f"postgresql://lab@/postgres?host={home}&options=-csearch_path%3D{name}"


@pytest.fixture
def project(folder, database):
    with Project(folder, database) as project, serving(project):
        yield project


@pytest.fixture
def join(project):
    with ExitStack() as clients:

        def join(name, role="labeller", **more):
            client = Client(project.link(name, role, **more), name)
            clients.callback(client.close)
            return client

        yield join


@pytest.fixture
def visit(browser):
    """Opens a link in a browser profile of its own. A script's error, or a breach of the policy, fails."""
    contexts, errors = [], []

    def visit(link, route=None, size=(920, 500)):
        contexts.append(browser.new_context(viewport={"width": size[0], "height": size[1]}))
        contexts[-1].set_default_timeout(20_000)
        contexts[-1].on("weberror", lambda error: errors.append(error.error))
        contexts[-1].on("console", lambda message: "Policy" in message.text and errors.append(message.text))
        page = contexts[-1].new_page()
        page.goto(link)
        page.wait_for_selector("main.sheet")
        if route:
            page.evaluate("route => location.hash = route", route)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not errors
