"""Middleware that checks every request: its Host header, its origin (against CSRF), and its session."""

import base64
import hashlib
import ipaddress
import time
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from alongside.annotate.server.batches import Batches
from alongside.annotate.store.database import Database
from alongside.annotate.store.links import Person, holders_of, open_session, owner_of
from alongside.web import asset

STATIC = Path(__file__).parents[1] / "static"
SESSION_AGE = 90 * 86400  # s
RECHECK = 0.25  # s between looks at the link of a download that is under way

_ENTER = (STATIC / "enter.js").read_text(encoding="utf-8")
_ENTER_DIGEST = base64.b64encode(hashlib.sha256(_ENTER.encode()).digest()).decode()
GATE = (
    f"{asset('head.html')}<title>alongside</title>"
    f"<p>Open the link that you were given.</p><script>{_ENTER}</script>"
)
HEADERS = [
    (name.encode(), value.encode())
    for name, value in {
        "content-security-policy": f"default-src 'self'; script-src 'self' 'sha256-{_ENTER_DIGEST}'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
        "cache-control": "no-store",
        "cross-origin-opener-policy": "same-origin",
        "cross-origin-resource-policy": "same-origin",
        "referrer-policy": "no-referrer",
        "x-content-type-options": "nosniff",
    }.items()
]


class _RevokedError(Exception):
    pass


class Guard:
    def __init__(self, app: ASGIApp, database: Database, url: str | None) -> None:
        self.app, self.database, self.url = app, database, urlsplit(url or "")
        self.cookie = f"alongside-{database.setting('project')}"  # browsers share cookies between ports
        self._holders = Batches[str, Person | None](partial(holders_of, database))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *HEADERS]
            await send(message)

        if scope["type"] != "http":
            return
        request = Request(scope, receive)
        if response := await self._sign_in_or_refuse(request):
            await response(scope, receive, send_with_headers)
        else:
            await self._serve(request, send_with_headers)

    async def _sign_in_or_refuse(self, request: Request) -> Response | None:
        """Answer a sign-in or refuse the request. None lets it through to the app."""
        headers, asked = request.headers, (request.method, request.scope["path"])
        if not self._is_ours(headers.get("host", "")):
            return _refusal(421, "This server does not go by that name. Start it with --url.")
        # Another site's page can send a custom header only if CORS allows it, which it never does here.
        is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        if (is_foreign and asked != ("GET", "/")) or (request.method != "GET" and "x-person" not in headers):
            return _refusal(403, "Only this site's own pages may ask that.")
        if asked == ("POST", "/session"):
            return await self._enter(request)
        token = request.cookies.get(self.cookie)
        person = token and await self._holders.do(token)
        if not person:
            return (
                HTMLResponse(GATE, 401) if asked == ("GET", "/") else _refusal(401, "The link is not valid.")
            )
        if unquote(headers.get("x-person", "")) not in ("", person.name):
            return _refusal(401, "Somebody else's link has been opened in this browser.")
        request.state.person = person
        return None

    async def _serve(self, request: Request, send: Send) -> None:
        """Run the app, and break off a streamed response if the person's link is revoked meanwhile."""
        checked, is_revoked = time.monotonic(), False

        async def send_while_valid(message: Message) -> None:
            nonlocal checked, is_revoked
            if message.get("more_body") and time.monotonic() - checked > RECHECK:
                if is_revoked := not await self._holders.do(request.cookies[self.cookie]):
                    raise _RevokedError
                checked = time.monotonic()
            await send(message)

        try:
            await self.app(request.scope, request.receive, send_while_valid)
        except Exception:  # which may be wrapped in an exception group
            if not is_revoked:  # otherwise the server drops the connection
                raise

    async def _enter(self, request: Request) -> Response:
        secret = (await request.body()).decode(errors="replace")
        if "ask" in request.query_params:  # the page asks its user before one person takes another's place
            new = await run_in_threadpool(owner_of, self.database, secret)
            old = await self._holders.do(request.cookies.get(self.cookie, ""))
            if new and old and new != old.name:
                return _refusal(409, f"This browser is signed in as {old.name}. Sign in as {new} instead?")
        if not (token := await run_in_threadpool(open_session, self.database, secret)):
            return _refusal(401, "The link is not valid.")
        response = Response(status_code=204)
        secure = self.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
        # Without a path, the cookie gets the page's own folder, and so a proxy's prefix.
        response.set_cookie(
            self.cookie, token, SESSION_AGE, path=None, secure=secure, httponly=True, samesite="strict"
        )
        return response

    def _is_ours(self, host: str) -> bool:
        """Against DNS rebinding: accept only localhost, the configured host name, or an IP address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in ("localhost", self.url.hostname) or bool(ipaddress.ip_address(name))
        except ValueError:
            return False


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"message": message}, status)
