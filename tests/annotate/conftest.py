import secrets
import shutil
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest
from annotating import PG_CTL, Client, postgresql_server, serving, write_material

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
    if not PG_CTL:
        pytest.skip("needs PostgreSQL")
    with postgresql_server() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    """The URL of an empty one, or None."""
    if request.param == "sqlite":
        return None
    url, name = request.getfixturevalue("postgresql"), f"s{secrets.token_hex(6)}"
    with psycopg.connect(url) as connection:
        connection.execute(f"CREATE SCHEMA {name}")  # much quicker than a database
    return f"{url}&options=-csearch_path%3D{name}"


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
