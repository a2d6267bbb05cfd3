"""Finding routes round walls.

`Routes` gives the exact shortest routes of a disc, for many people at once, on a visibility graph.
`Guide` leads one robot along such a route.
"""

from alongside.routes.guide import Guide
from alongside.routes.routes import Routes

__all__ = ["Guide", "Routes"]
