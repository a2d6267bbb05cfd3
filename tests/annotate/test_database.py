"""Migrations, the stored form, and the commands."""

import json
import shutil
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from annotating import video_path
from sqlalchemy import create_engine, text
from typer.testing import CliRunner

from alongside import AlongsideError
from alongside.annotate import Project, export_labels, serve
from alongside.annotate.review_queue import Filter
from alongside.annotate.store.decisions import Decision
from alongside.annotate.store.instructions import read_instructions
from alongside.annotate.store.links import Person, holders_of, open_session
from alongside.annotate.store.listing import all_labels, first_answers, with_history
from alongside.annotate.store.marks import finished
from alongside.annotate.store.reviews import decide_all
from alongside.annotate.store.schema import metadata
from alongside.cli import app
from alongside.intent.tasks import HANDOVER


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
def test_a_database_serves_one_project_and_hides_no_labels(folder, tmp_path, database):
    first, second = folder, tmp_path / "second"
    second.mkdir()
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


def install_version_1(folder, database, *statements):
    """The kept file, or its rows in PostgreSQL's tables of that version, after `statements`."""
    file = shutil.copy(Path(__file__).with_name("version1.sqlite"), folder / "labels.sqlite")
    with closing(sqlite3.connect(file)) as old:
        old.row_factory = sqlite3.Row
        old.executescript(";".join(statements))
        tables = {
            table.name: list(map(dict, old.execute(f"SELECT * FROM {table}")))
            for table in metadata.sorted_tables
        }
    if not database:
        return
    file.unlink()
    (folder / ".labels-elsewhere").write_text(tables["settings"][0]["value"])
    engine = create_engine(database.replace("postgresql:", "postgresql+psycopg:"))
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "alongside.annotate.store:migrations")
        command.upgrade(config, "1")
        connection.execute(text("DELETE FROM settings"))
        for table, rows in tables.items():
            copy = f"INSERT INTO {table} SELECT * FROM json_populate_recordset(NULL::{table}, :rows)"
            for row in rows if table in ("labels", "versions") else ():
                row["value"] = json.loads(row["value"])
            connection.execute(text(copy), {"rows": json.dumps(rows)})
    engine.dispose()


def test_of_two_acceptances_in_version_1_the_later_counts_until_a_reviewer_decides(folder, database):
    def copy(table, key, changes):
        return (
            f"CREATE TEMP TABLE b AS SELECT * FROM {table} WHERE {key} LIKE '5ab1%'",
            f"""UPDATE b SET {key} = '{"b" * 32}', value = '{{"response": "neutral"}}', {changes}""",
            f"INSERT INTO {table} SELECT * FROM b; DROP TABLE b",
        )

    labels = copy("labels", "id", "owner = 'b', changed = '2030'")
    install_version_1(
        folder, database, *labels, *copy("versions", "label", "author = replace(author, 'a', 'b')")
    )
    with Project(folder, database) as project:

        def written():
            listed = json.loads((export_labels(project, force=True).folder / "export.json").read_text())[
                "labels"
            ]
            return [(one["owner"], one["reviewed_by"]) for one in listed if one["outcome"] == "accepted"]

        assert written() == [("b", "r")]
        (item,) = project.review_queue.page(Filter(kind="response", state="open"))["items"]
        decision = Decision(action="accept", label=min(item["seen"]), seen=item["seen"])
        decide_all(project.database, Person("s", "reviewer"), [decision])
        assert written() == [("a", "s")]


def test_version_1_opens_whole(folder, database):
    install_version_1(folder, database)
    with Project(folder, database) as project:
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
        assert [one["value"] for one in first_answers(database, "response", "hall")] == [
            {"response": "neutral"}
        ]
        assert len(first_answers(database, "joint-attention", "kitchen")) == 2
        assert read_instructions(database, "handover")["text"] == "Mark every handover."
        assert finished(database) == [{"person": "a", "kind": "handover", "item": "kitchen"}]
        assert export_labels(project).outcomes == {
            "response": {"accepted": 1},
            "joint-attention": {"unreviewed": 2},
            "anticipation": {"unreviewed": 1},
            "handover": {"unreviewed": 1},
        }
        undo = Decision(action="undo", seen={response["id"]: 4})
        assert decide_all(database, Person("s", "reviewer"), [undo])[0][0]["status"] == "submitted"


def test_version_2_opens_whole(folder):
    shutil.copy(Path(__file__).with_name("version2.sqlite"), folder / "labels.sqlite")
    with Project(folder) as project:
        items = project.review_queue.page(Filter())["items"]
        assert [item["state"] for item in items] == ["accepted", "open", "open", "accepted"]
        assert [items[2]["labels"][0][name] for name in ("comment", "reply")] == ["Why?", "Far away"]
        undo = Decision(action="undo", seen=items[3]["seen"])
        (labels,) = decide_all(project.database, Person("r", "reviewer"), [undo])
        assert {one["owner"]: one["status"] for one in labels} == {
            "a": "accepted",
            "b": "overruled",
            "r": "deleted",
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
    with pytest.raises(AlongsideError, match="nothing to label"):
        CliRunner().invoke(app, ["annotate", "link", str(tmp_path / "empty"), "ada"], catch_exceptions=False)
    (folder / "labels.sqlite").write_text("no database" * 100)
    with pytest.raises(AlongsideError, match="not a database"):
        Project(folder)


def test_a_damaged_transcript_and_a_missing_video_cost_only_what_needs_them(folder):
    (folder / "recordings/kitchen/transcripts/helper_trimmed_sync_transcript.json").write_text("")
    with Project(folder) as project:
        (problem,) = project.media.details("kitchen", HANDOVER)["problems"]
        assert problem.startswith("recordings/kitchen/transcripts/helper")
        video_path(folder, "kitchen", "helper").rename(video_path(folder, "kitchen", "leader_helper"))
        assert project.media.lacking("kitchen") == {"anticipation": "helper_trimmed_sync.mp4"}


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
    for options, wanted in ((["--hide-suggestions"], True), ([], True), (["--show-suggestions"], False)):
        run("link", "rex", "--revoke")
        again = json.loads(run("link", "rex", *options, "--json").stdout)
        assert (again["role"], again["hide_suggestions"]) == ("reviewer", wanted)
    assert json.loads(run("export", "--json").stdout)["files"] == ["scenes/hall.parquet"]
    assert "none yet" in run("export", "--force").stdout
