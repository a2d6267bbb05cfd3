"""Finding routes round walls.

`Routes` gives the exact shortest routes of a disc, for many people at once, on a visibility graph.
"""

from alongside.routes.routes import Routes

__all__ = ["Routes"]
