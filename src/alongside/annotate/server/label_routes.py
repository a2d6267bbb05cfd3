"""Saving, listing and counting labels."""

from typing import Annotated

from fastapi import APIRouter, Body, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from alongside.annotate.server.context import Visit, reply
from alongside.annotate.store import instructions, labels, listing, marks
from alongside.annotate.store.versions import Id
from alongside.annotate.values import Kind, Name, Prose, Status

router = APIRouter(prefix="/api")


async def save(request: Request) -> Response:
    """A plain route, since FastAPI's handling of parameters would add a quarter to each save."""
    state = request.app.state
    try:
        edit = labels.Edit.model_validate_json(await request.body())
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None
    state.project.check_place(edit)
    return reply(await state.saves.do((request.state.person, edit)))


@router.get("/labels")
def own_labels(visit: Visit, kind: Kind, item: Name | None = None) -> Response:
    return reply(listing.own_labels(visit.database, visit.person, **_given(kind=kind, item=item)))


@router.get("/labels/{label}")
def history(visit: Visit, label: Id) -> Response:
    return reply(listing.with_history(visit.database, visit.person, label))


@router.get("/list")
def label_page(
    visit: Visit,
    status: Status | None = None,
    kind: Kind | None = None,
    item: Name | None = None,
    owner: Name | None = None,
    offset: listing.Offset = 0,
) -> Response:
    wanted = _given(status=status, kind=kind, item=item, owner=owner)
    return reply(listing.label_page(visit.database, visit.person, offset, **wanted))


@router.get("/session")
async def session() -> Response:
    """An open page asks now and then, to learn that its link has been revoked."""
    return reply(True)


@router.get("/work")
def own_work(visit: Visit) -> Response:
    done = marks.finished(visit.database, person=visit.person.name)
    return reply({"counts": listing.own_counts(visit.database, visit.person), "finished": done})


@router.post("/finished")
def finish(visit: Visit, kind: Kind, item: Name, on: bool) -> Response:
    visit.project.media.recording(item)
    marks.set_mark(visit.database, visit.person.name, marks.FINISHED, kind, item, on=on)
    return reply(on)


@router.get("/progress")
def progress(visit: Visit) -> Response:
    tracks = listing.tracks_labelled(visit.database) if visit.person.reviews else None
    return reply({"rows": listing.progress(visit.database, visit.person), "tracks_labelled": tracks})


@router.get("/instructions/{kind}")
def read_instructions(visit: Visit, kind: Kind) -> Response:
    return reply(instructions.read_instructions(visit.database, kind))


@router.post("/instructions/{kind}")
def write_instructions(
    visit: Visit, kind: Kind, text: Annotated[Prose, Body()], base: Annotated[int, Body()]
) -> Response:
    return reply(instructions.write_instructions(visit.database, visit.person, kind, text, base))


def _given(**filters: str | None) -> dict[str, str]:
    return {name: value for name, value in filters.items() if value is not None}
