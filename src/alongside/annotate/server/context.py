"""The dependencies that FastAPI passes to each route."""

from typing import Annotated, Any, NamedTuple

from fastapi import Depends, Request, Response
from pydantic_core import to_json

from alongside.annotate.project import Project
from alongside.annotate.store.database import Database
from alongside.annotate.store.links import Person


class _Visit(NamedTuple):
    project: Project
    database: Database
    person: Person  # whom the guard has let in


async def _visit(request: Request) -> _Visit:
    project = request.app.state.project
    return _Visit(project, project.database, request.state.person)


Visit = Annotated[_Visit, Depends(_visit)]


def reply(content: Any, status: int = 200) -> Response:
    """JSON without FastAPI's encoder, which is slow for long lists."""
    return Response(to_json(content, inf_nan_mode="null"), status, media_type="application/json")
