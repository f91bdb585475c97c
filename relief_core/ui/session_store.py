"""Lets a browser come back to its work. Only its cookie leads there, and never an address."""

import re
import secrets
import threading
from collections.abc import Callable
from time import monotonic
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

from cachetools import TTLCache
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from relief_core.project.project import Project
from relief_core.project.record import Record

S = TypeVar("S")

COOKIE = "relief_lab"
HOURS = 24
BUDGET_BYTES = 2**30
_ENTRY_BYTES = 2**16  # the settings and the bookkeeping
_COOKIE_SECONDS = 30 * 24 * 3600
_TOKEN = re.compile(r"[0-9a-f]{64}")


def as_token(cookie: object) -> str | None:
    return cookie if isinstance(cookie, str) and _TOKEN.fullmatch(cookie) else None


class BrowserCookie:
    """Middleware that gives each browser a random token, which no script can read."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope) if scope["type"] == "http" else None
        if request is None or "text/html" not in request.headers.get("accept", ""):
            await self.app(scope, receive, send)
            return
        token = as_token(request.cookies.get(COOKIE)) or secrets.token_hex(32)
        cookie = f"{COOKIE}={token}; Path=/; Max-Age={_COOKIE_SECONDS}; HttpOnly; SameSite=Lax"
        is_secure = "https" in (scope["scheme"], request.headers.get("x-forwarded-proto"))

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.append("set-cookie", f"{cookie}; Secure" if is_secure else cookie)
                headers["cache-control"] = "no-store"  # or a proxy could hand the token to another
            await send(message)

        await self.app(scope, receive, send_with_cookie)


class SessionStore(Generic[S]):
    """Holds each browser's files and choices. Results last only as long as a tab holds them."""

    def __init__(
        self,
        new: Callable[[Record | None], S],
        budget: int = BUDGET_BYTES,
        clock: Callable[[], float] = monotonic,
    ) -> None:
        self._new = new
        self._lock = threading.Lock()
        self._open: WeakValueDictionary[str, S] = WeakValueDictionary()
        self._kept: TTLCache[str, Record] = TTLCache(
            budget, HOURS * 3600, clock, lambda kept: min(_ENTRY_BYTES + kept.n_bytes, budget)
        )

    def session(self, token: str) -> S:
        """All tabs of one browser get the same session."""
        with self._lock:
            session = self._open.get(token)
            kept = self._kept.get(token)
        if session is not None:
            return session
        session = self._new(kept)
        with self._lock:
            return self._open.setdefault(token, session)

    def keep(self, token: str, project: Project) -> None:
        present = project.snapshot()
        with self._lock:
            kept = self._kept.get(token)
            # Work that could not be read again must not give way to the example that stands in.
            is_unread = kept is not None and project.draft.saved_project is kept
            self._kept[token] = kept if kept and is_unread else present

    def expire(self) -> None:
        with self._lock:
            self._kept.expire()
