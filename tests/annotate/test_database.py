"""Migrations, the stored form, and the commands."""

import json
import shutil
import socket
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from typer.testing import CliRunner

from alongside import AlongsideError
from alongside.annotate import Project, export_labels, serve
from alongside.annotate.store.instructions import read_instructions
from alongside.annotate.store.links import Person, holders_of, open_session
from alongside.annotate.store.listing import all_labels, with_history
from alongside.annotate.store.marks import finished
from alongside.annotate.store.schema import metadata
from alongside.cli import app


def test_the_migrations_give_todays_tables_and_a_newer_format_is_refused(tmp_path, database):
    with Project(tmp_path, database) as project, project.database.writing() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '99'")
    with pytest.raises(AlongsideError, match="Upgrade alongside"):
        Project(tmp_path, database)
    if database:
        with pytest.raises(AlongsideError, match="Give --database"):
            Project(tmp_path)


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_a_database_serves_one_project_and_hides_no_labels(tmp_path, database):
    first, second = tmp_path / "first", tmp_path / "second"
    first.mkdir(), second.mkdir()
    with Project(first, database) as project:
        project.link("ada")
        its_id = project.database.setting("project")
    with pytest.raises(AlongsideError, match=f"Another project uses .* write {its_id}"):
        Project(second, database)
    shutil.copy(Path(__file__).with_name("version1.sqlite"), second / "labels.sqlite")
    with pytest.raises(AlongsideError, match="would hide"):
        Project(second, database)
    (second / ".labels-elsewhere").write_text("0123 the old one")
    with pytest.raises(AlongsideError, match="another database: the old one"):
        Project(second, database)
    (second / ".labels-elsewhere").write_text(f"{its_id}\n")
    with Project(second, database) as moved:
        assert len(moved.links()) == 1


def test_version_1_opens_whole(folder):
    shutil.copy(Path(__file__).with_name("version1.sqlite"), folder / "labels.sqlite")
    with Project(folder) as project:
        database = project.database
        assert [(link["person"], bool(link["revoked"])) for link in project.links()] == [
            ("a", False),
            ("r", True),
        ]
        assert holders_of(database, ["", open_session(database, "version-1-secret")]) == [None, Person("a")]
        response, *_ = labels = all_labels(database)
        assert [(label["owner"], label["source"]) for label in labels] == [
            *[("a", None)] * 4,
            (None, "VIA: old.json"),
        ]
        history = with_history(database, Person("a"), response["id"])["history"]
        assert [(one["status"], one["comment"], one["suggestion_shown"]) for one in history] == [
            ("submitted", None, True),
            ("returned", "Look again", False),
            ("submitted", None, True),
            ("accepted", None, False),
        ]
        assert read_instructions(database, "handover")["text"] == "Mark every handover."
        assert finished(database) == [{"person": "a", "kind": "handover", "item": "kitchen"}]
        assert export_labels(project).outcomes == {
            "response": {"accepted": 1},
            "joint-attention": {"unreviewed": 2},
            "anticipation": {"unreviewed": 1},
            "handover": {"unreviewed": 1},
        }


def test_mistakes_at_the_start_get_a_remedy(folder, tmp_path):
    for url in ("mysql://a:hunter2@b/c", "hunter2", f"postgresql://a:hunter2@/c?host={tmp_path}"):
        with pytest.raises(AlongsideError, match=r"postgresql://USER|Cannot open") as caught:
            Project(folder, url)
        assert "hunter2" not in str(caught.value)
    with Project(folder) as project, socket.create_server(("127.0.0.1", 0)) as taken:
        for options, remedy in (({"port": taken.getsockname()[1]}, "--port"), ({"url": "lab"}, "https://")):
            with pytest.raises(AlongsideError, match=remedy):
                serve(project, **options)
    (tmp_path / "empty").mkdir()
    with Project(tmp_path / "empty") as project, pytest.raises(AlongsideError, match="nothing to label"):
        serve(project)
    (folder / "labels.sqlite").write_text("no database" * 100)
    with pytest.raises(AlongsideError, match="not a database"):
        Project(folder)


def test_the_commands(folder):
    def run(command, *arguments):
        return CliRunner().invoke(app, ["annotate", command, str(folder), *arguments], catch_exceptions=False)

    assert run("link", "ada").stdout.startswith("http://127.0.0.1:8765/#key=")
    assert json.loads(run("link", "rex", "--role", "reviewer", "--json").stdout)["role"] == "reviewer"
    with pytest.raises(AlongsideError, match="apply to a new link"):
        run("link", "ada", "--revoke", "--role", "reviewer")
    links = json.loads(run("link", "ada", "--revoke", "--json").stdout)["links"]
    assert [bool(link["revoked"]) for link in links] == [True, False]
    assert "reviewer" in run("link").stdout
    assert json.loads(run("export", "--json").stdout)["files"] == ["scenes/hall.parquet"]
    assert "none yet" in run("export", "--force").stdout
