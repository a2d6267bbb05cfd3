"""The kernel's passes over all cost terms. Numba cannot loop over functions, so they are chained here."""

from collections.abc import Callable
from typing import Any

from alongside.jit import inline
from alongside.plan.costs import TERMS
from alongside.plan.costs.term import BuiltInTerm

Piece = Callable[..., Any]

IS_COLLISION_COST = tuple(term.is_collision_cost for term in TERMS)


def _chain(method: str, link: Callable[[Piece, Piece, int], Piece]) -> Piece:
    chained: Piece = _nothing
    for row, term in enumerate(TERMS):
        if getattr(term, method) is not getattr(BuiltInTerm, method):
            chained = link(chained, getattr(term, method), row)
    return chained


@inline
def _nothing(*arguments: Any) -> bool:
    return False


def _then(earlier: Piece, piece: Piece, row: int) -> Piece:
    @inline
    def both(*arguments: Any) -> None:
        earlier(*arguments)
        piece(*arguments, row)

    return both


def _or(earlier: Piece, piece: Piece, _: int) -> Piece:
    @inline
    def either(*arguments: Any) -> bool:
        return bool(earlier(*arguments) | piece(*arguments))

    return either


add, add_person, bound, finish = (_chain(name, _then) for name in ("add", "add_person", "bound", "finish"))
prepare_person = _chain("prepare_person", _or)
