"""The app, and running it."""

import gc
import ipaddress
import logging
import os
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from urllib.parse import urlsplit

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp

from alongside.annotate.errors import ConflictError
from alongside.annotate.project import HOST, PORT, Project
from alongside.annotate.review_queue import Filter
from alongside.annotate.server import label_routes, recording_routes, review_routes
from alongside.annotate.server.batches import Batches
from alongside.annotate.server.context import reply
from alongside.annotate.server.guard import STATIC, Guard
from alongside.annotate.store.labels import save_all
from alongside.checks import check_count
from alongside.errors import AlongsideError
from alongside.web import asset

LARGEST_REQUEST = 2**18  # bytes


def create_app(project: Project, url: str | None = None) -> ASGIApp:
    """`url` is where people reach it, if that is by a name other than localhost."""
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.project = project
    app.state.saves = Batches(partial(save_all, project.database))
    _ = project.nouns, project.problems  # reads the files now, and not while somebody waits
    app.add_route("/api/edits", label_routes.save, ["POST"])
    for routes in (label_routes, review_routes, recording_routes):
        app.include_router(routes.router)
    app.add_api_route("/web/style.css", lambda: Response(asset("style.css"), media_type="text/css"))
    app.add_api_route("/web/player.js", lambda: Response(asset("player.js"), media_type="text/javascript"))
    page = asset("head.html") + (STATIC / "index.html").read_text(encoding="utf-8")
    app.add_api_route("/", lambda: HTMLResponse(page))
    app.mount("/", StaticFiles(directory=STATIC))

    @app.exception_handler(AlongsideError)
    def refuse(_: Request, error: AlongsideError) -> Response:
        current = error.current if isinstance(error, ConflictError) else None
        message = str(error).replace(f"{project.folder}{os.sep}", "")
        return reply({"message": message, "current": current}, getattr(error, "status", 422))

    @app.exception_handler(RequestValidationError)
    def refuse_invalid(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        return reply({"message": ": ".join([*map(repr, first["loc"][-1:]), f"{first['msg']}."])}, 422)

    return RequestBodyLimitMiddleware(Guard(app, project.database, url), LARGEST_REQUEST)


def serve(
    project: Project,
    *,
    host: str = HOST,
    port: int = PORT,
    url: str | None = None,
    on_ready: Callable[[str], object] = lambda address: None,
) -> None:
    """Run the app until interrupted. Port 0 takes any that is free, and `on_ready` is told the address."""
    check_count("port", port, 0, 65535)
    url = url and _checked(url)
    project.check_not_empty()
    try:
        family, *_, place = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(place, family=family, backlog=512)
    except OSError as error:
        reason = error.strerror.partition(" (")[0] if error.strerror else error
        raise AlongsideError(
            f"Cannot listen on {host}:{port}: {reason}. Try another --port or --host."
        ) from None
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms
        bound, port = listener.getsockname()[:2]
        address = ipaddress.ip_address(bound)
        if not address.is_loopback and not (url or "").startswith("https:"):
            logging.getLogger(__name__).warning(
                "Without HTTPS, others on the network can read links and media."
            )
        name = "localhost" if address.is_unspecified else f"[{bound}]" if address.version == 6 else bound
        project.address = url or f"http://{name}:{port}/"
        config = uvicorn.Config(
            create_app(project, url),
            lifespan="off",
            ws="none",
            access_log=False,
            proxy_headers=False,
            log_level="warning",
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        project.agreement()  # from here on, both look only at what changes
        project.review_queue.page(Filter())
        with _quick_saves():
            on_ready(project.address)
            uvicorn.Server(config).run([listener])


@contextmanager
def _quick_saves() -> Iterator[None]:
    """Else a save would wait 5 ms behind a busy thread at each query, and for the collector's long passes.

    Both settings hold for the whole process. So they are changed only if serving is its main job, and undone.
    """
    with ExitStack() as undo:
        if threading.current_thread() is threading.main_thread():
            undo.callback(sys.setswitchinterval, sys.getswitchinterval())
            sys.setswitchinterval(2e-4)
            if not gc.get_freeze_count():
                undo.callback(gc.unfreeze)
                gc.freeze()
        yield


def _checked(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and not (parts.query or parts.fragment):
            return parts.geturl().rstrip("/") + "/"
    except ValueError:
        pass
    raise AlongsideError(f"The url must be like https://lab.example.org/labels/, not {url!r}.")
