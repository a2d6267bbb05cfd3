"""The forces of `neurosfm`: five small networks, each fused into a loop over a block."""

from alongside.jit import Record, inline


@inline
def evaluate(model: Record, force: int, block: Record) -> None:
    pass
