"""The errors with which the server refuses a request."""

from typing import Any

from alongside.errors import AlongsideError

NO_LABEL = "There is no such label."


class RefusedError(AlongsideError):
    status = 422


class ForbiddenError(RefusedError):
    status = 403


class AbsentError(RefusedError):
    """Also for what is somebody else's, so that its being there gives nothing away."""

    status = 404


class ConflictError(RefusedError):
    status = 409

    def __init__(self, current: dict[str, Any], message: str = "") -> None:
        super().__init__(message or f"{current['author']} has changed this meanwhile.")
        self.current = current
