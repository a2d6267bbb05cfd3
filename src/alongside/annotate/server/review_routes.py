"""Reviewing items, replying to a review, and agreement."""

from typing import Annotated

from fastapi import APIRouter, Body, Query, Response

from alongside.annotate.errors import RefusedError
from alongside.annotate.review_queue import Filter, item_of
from alongside.annotate.server.context import Visit, reply
from alongside.annotate.store import listing, reviews
from alongside.annotate.store.decisions import Decision
from alongside.annotate.store.versions import Id

router = APIRouter(prefix="/api")


@router.get("/items")
def items(visit: Visit, wanted: Annotated[Filter, Query()]) -> Response:
    visit.person.must_review()
    return reply(visit.project.review_queue.page(wanted))


@router.get("/items/{label}")
def item(visit: Visit, label: Id) -> Response:
    """Everybody's labels of the same track or event."""
    visit.person.must_review()
    return reply(item_of(visit.database, listing.label_for(visit.database, visit.person, label)))


@router.get("/makers")
def makers(visit: Visit) -> Response:
    visit.person.must_review()
    return reply(listing.makers(visit.database))


@router.post("/decision")
def decide(visit: Visit, decision: Decision) -> Response:
    (result,) = reviews.decide_all(visit.database, visit.person, [decision])
    if isinstance(result, RefusedError):
        raise result
    return reply(result)


@router.post("/decisions")
def decide_many(
    visit: Visit, decisions: Annotated[list[Decision], Body(max_length=listing.PAGE)]
) -> Response:
    """For each, the labels that it has changed, or null if it is refused."""
    results = reviews.decide_all(visit.database, visit.person, decisions)
    return reply([None if isinstance(result, RefusedError) else result for result in results])


@router.post("/replies")
def resubmit(visit: Visit, answer: reviews.Reply) -> Response:
    return reply(reviews.resubmit(visit.database, visit.person, answer))


@router.get("/agreement")
def agreement(visit: Visit) -> Response:
    visit.person.must_review()
    return reply(visit.project.agreement())
