"""`alongside annotate serve`, `link`, `import` and `export`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from alongside.cli.output import AsJson, Force, print_json, print_tables, working
from alongside.errors import AlongsideError

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Label recordings in the browser.")

Folder = Annotated[
    Path,
    Argument(metavar="PROJECT", help="A folder with scenes, or recordings/ in CoMind's layout, or both."),
]
DatabaseUrl = Annotated[
    str | None,
    Option(
        metavar="URL",
        envvar="ALONGSIDE_DATABASE",
        help="PostgreSQL, as postgresql://USER@HOST/NAME. Without it: SQLite, in PROJECT/labels.sqlite.",
    ),
]
FIRST_PERSON = "admin"


@app.command()
def serve(
    folder: Folder,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(help="0 takes any that is free.")] = 8765,
    url: Annotated[
        str | None, Option(metavar="ADDRESS", help="Where people reach it, such as through an HTTPS proxy.")
    ] = None,
    database: DatabaseUrl = None,
    as_json: AsJson = False,
) -> None:
    """Run the app. The first time, this makes the database and prints a reviewer's link."""
    from alongside import annotate

    def announce(address: str) -> None:
        _warn(project.problems)
        first = None if project.links() else project.link(FIRST_PERSON, "reviewer")
        counts = {"tracks": len(project.tracks.in_order), "recordings": len(project.media.recordings)}
        if as_json:
            print_json({"address": address, "link": first, **counts, "problems": project.problems})
        else:
            print("Tracks: {tracks:,}. Recordings: {recordings:,}.".format(**counts), f"Serving at {address}")
            if first:
                print(f"Open this reviewer's link, which is shown only once:\n\n  {first}\n")
            print("`alongside annotate link PROJECT NAME` makes a link for each person. Ctrl-C stops.")
        sys.stdout.flush()

    with annotate.Project(folder, database) as project:
        with working("Reading the project"):
            _ = project.problems
        annotate.serve(project, host=host, port=port, url=url, on_ready=announce)


@app.command()
def link(
    folder: Folder,
    name: Annotated[str | None, Argument(help="Whose link. Without it, the links are listed.")] = None,
    role: Annotated[
        str | None, Option(help="labeller, reviewer or program. Without it: as before, or labeller.")
    ] = None,
    hide_suggestions: Annotated[
        bool | None,
        Option(
            "--hide-suggestions/--show-suggestions",
            help="Whether this person is never shown a suggestion. Without it: as before, or shown.",
        ),
    ] = None,
    revoke: Annotated[
        bool, Option("--revoke", help="End this person's link at once. Their labels stay.")
    ] = False,
    database: DatabaseUrl = None,
    as_json: AsJson = False,
) -> None:
    """Make a person's secret link, revoke it, or list the links."""
    from alongside.annotate import Project

    if (revoke or name is None) and (role or hide_suggestions is not None):
        raise AlongsideError(
            "--role and --hide-suggestions apply to a new link. Give a name, and no --revoke."
        )
    if revoke and name is None:
        raise AlongsideError("Give the name of the person whose link is to be revoked.")
    with Project(folder, database) as project:
        if name is not None and not revoke:
            if not project.database.setting("address"):  # a project that has been served was checked then
                project.check_not_empty()
            made = project.link(name, role, hide_suggestions=hide_suggestions)
            *_, row = (one for one in project.links() if one["person"] == name)
            about = {key: row[key] for key in ("person", "role", "hide_suggestions")}
            print_json(about | {"link": made}) if as_json else print(made)
            return
        if name is not None:
            project.revoke(name)
        links = project.links()
    if as_json:
        print_json({"links": links})
        return
    from alongside.report.tables import Table

    rows = [
        [
            one["person"],
            one["role"],
            "hidden" if one["hide_suggestions"] else "offered",
            *((one[when] or "")[:16].replace("T", " ") for when in ("created", "revoked")),
        ]
        for one in links
    ]
    header = ["Person", "Role", "Suggestions", "Made (UTC)", "Revoked (UTC)"]
    print_tables([Table("Links", header, rows, "" if rows else "None yet. Give a name to make one.")])


@app.command("import")
def import_(
    folder: Folder,
    file: Annotated[Path, Argument(help="A project file of VIA 3.")],
    task: Annotated[
        str | None,
        Option(help="joint-attention, anticipation or handover. Without it, the attributes' names decide."),
    ] = None,
    recording: Annotated[
        str | None, Option(metavar="NAME", help="The recording, if the videos' paths do not name it.")
    ] = None,
    video: Annotated[
        str | None, Option(help="leader, helper or both: what VIA showed, if the video's name does not tell.")
    ] = None,
    source: Annotated[
        str | None, Option(metavar="NAME", help="Whose work it is. Without it, earlier imports tell.")
    ] = None,
    database: DatabaseUrl = None,
    as_json: AsJson = False,
) -> None:
    """Add a VIA 3 project's segments and boxes to the review queue."""
    from alongside.annotate import Project, import_via

    with Project(folder, database) as project:
        result = import_via(project, file, task=task, recording=recording, video=video, source=source)
    if as_json:
        print_json(result._asdict())
        return
    print(f"Events imported as {result.task}: {result.imported:,}. Already there: {result.already_there:,}.")
    print(f"Their source is {result.source}.")
    _warn(result.notes)


@app.command()
def export(
    folder: Folder,
    out: Annotated[Path | None, Option(metavar="DIR", help="Without it: PROJECT/export.")] = None,
    accepted_only: Annotated[
        bool, Option("--accepted-only", help="Leave out unreviewed labels, and the heuristic's responses.")
    ] = False,
    database: DatabaseUrl = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write labelled scenes and CoMind's annotation files, and say what became of every label."""
    from alongside.annotate import Project, export_labels
    from alongside.annotate.consensus import OUTCOMES
    from alongside.report.tables import Table

    with Project(folder, database) as project, working("Exporting"):
        result = export_labels(project, out, accepted_only=accepted_only, force=force)
    if as_json:
        print_json(result._asdict())
        return
    rows = [
        [meaning, *(f"{counts.get(outcome, 0):,}" for counts in result.outcomes.values())]
        for outcome, meaning in OUTCOMES.items()
        if any(outcome in counts for counts in result.outcomes.values())
    ]
    note = "export.json lists each label with its outcome." if rows else "There are none yet."
    tables = [Table("Labels", ["Outcome", *result.outcomes], rows, note)]
    if project.tracks.in_order:
        origins = {"person": 0, "heuristic": 0} | result.responses
        rows = [[origin, f"{count:,}"] for origin, count in origins.items()]
        tables.append(
            Table("Responses in the scenes", ["Origin", "Tracks"], rows, "The column is `response_origin`.")
        )
    print_tables(tables, written=result.folder)
    _warn(result.notes)


def _warn(notes: Iterable[str]) -> None:
    for note in notes:
        print(note, file=sys.stderr)
