"""Serving tracks and recordings. Names from the query are looked up, never joined to a path."""

import re

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse
from starlette.datastructures import MutableHeaders

from alongside.annotate.errors import ForbiddenError
from alongside.annotate.server.context import Visit, reply
from alongside.annotate.store import listing, marks
from alongside.annotate.store.versions import id_of
from alongside.annotate.values import CUES, REQUIRED, RESPONSE, Kind, Name
from alongside.annotate.vocabulary import LEVEL_2, LEVEL_3, nouns_in
from alongside.intent.tasks import JOINT_ATTENTION, TASKS, task_named
from alongside.intent.taxonomy import VERBS
from alongside.web.colours import COLOURS

LONGEST_RANGE = 2**20  # bytes

router = APIRouter(prefix="/api")


@router.get("/project")
def overview(visit: Visit) -> Response:
    project, database, person = visit
    tasks = {
        name: {"views": task.views, "size": task.size, "cues": CUES[name], "required": REQUIRED[name]}
        for name, task in TASKS.items()
    }
    return reply(
        {
            "id": database.setting("project"),
            "name": project.folder.resolve().name.encode(errors="replace").decode(),
            "person": person._asdict(),
            "tracks": len(project.tracks.in_order),
            "recordings": list(project.media.recordings),
            "lacking": {name: project.media.lacking(name) for name in project.media.recordings},
            "problems": project.problems if person.reviews else [],
            "tasks": tasks,
            "verbs": VERBS,
            "colours": COLOURS,
        }
    )


@router.get("/tracks")
def tracks(visit: Visit) -> Response:
    """The scene, the agent and the id of this person's label, with uncertain tracks first."""
    return reply([(*track, id_of(visit.person.name, *track)) for track in visit.project.tracks.in_order])


@router.get("/clip")
def clip(visit: Visit, item: Name, agent: Name) -> Response:
    return reply(visit.project.tracks.clip(item, agent))


@router.post("/suggestion")
def suggestion(visit: Visit, kind: Kind, item: Name, agent: Name = "") -> Response:
    """No other route gives a suggestion, so that history can say whether it was shown."""
    project, database, person = visit
    if person.hide_suggestions:
        raise ForbiddenError("This link shows no suggestions.")
    suggested: object = None
    if kind == RESPONSE:
        suggested = project.tracks.track(item, agent).suggestion
    elif kind == JOINT_ATTENTION.name:
        intervals, agent = project.media.recording(item).shared_gaze(), ""
        suggested = None if intervals is None else intervals.tolist()
    if suggested:
        marks.set_mark(database, person.name, marks.SHOWN, kind, item, agent)
    return reply(suggested)


@router.get("/recording")
def recording(visit: Visit, kind: Kind, item: Name) -> Response:
    return reply(visit.project.media.details(item, task_named(kind)))


@router.get("/nouns")
def nouns(visit: Visit) -> Response:
    own = listing.latest_events(visit.database, visit.person)
    return reply({"nouns": nouns_in(own) | visit.project.nouns, "level2": LEVEL_2, "level3": LEVEL_3})


@router.get("/video")
def video(visit: Visit, request: Request, item: Name, which: Name) -> Response:
    headers = MutableHeaders(scope=request.scope)
    # A browser asks for all the rest of a file, and would be sent much that it never shows.
    if rest := re.fullmatch(r"bytes=([0-9]{1,18})-", headers.get("range", "")):
        headers["range"] = f"bytes={rest[1]}-{int(rest[1]) + LONGEST_RANGE - 1}"
    return FileResponse(visit.project.media.video(item, which), media_type="video/mp4")
