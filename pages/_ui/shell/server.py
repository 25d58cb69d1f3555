"""What the server does for every visitor: whom it lets in, and how it notices that someone has left."""

import asyncio
import re
import secrets
import sys
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit.runtime import Runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from fairdash.engine.held_cases import HeldCases, idle_hours
from fairdash.engine.memory import return_memory, use_returnable_memory
from fairdash.stats.runtime.warm_up import compile_in_background

OPEN_SERVER_WARNING = (
    "This dashboard can be reached from other machines, and it has no sign-in or encryption of its own. "
    "Put it behind an authenticating proxy before anyone uploads confidential data."
)
_THIS_MACHINE = ("127.0.0.1", "localhost", "::1")
_COOKIE = "fairdash_browser"
_COOKIE_SECONDS = 365 * 24 * 3600
"""It must outlast the closing of the browser. It names no case, and opens none once those have been forgotten."""

CASES = HeldCases()


def is_open_to_others() -> bool:
    return st.get_option("server.address") not in _THIS_MACHINE


class OwnOriginOnly:
    """Refuses a connection from another site's page, which Streamlit would judge by looking up this machine's IP."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_refused = scope["type"] == "websocket" and not _is_own_origin(Headers(scope=scope))
        await (WebSocketClose(code=1008) if is_refused else self.app)(scope, receive, send)


def _is_own_origin(headers: Headers) -> bool:
    if "origin" not in headers:
        return True
    try:
        origin = urlsplit(headers["origin"])
    except ValueError:
        return False
    listed = {urlsplit(allowed).hostname for allowed in st.get_option("server.corsAllowedOrigins")} - {None}
    return origin.netloc == headers.get("host") or origin.hostname in listed


class NameEachBrowser:
    """Gives a browser a random name with the page, in a cookie that no script can read."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_page = scope.get("method") == "GET" and "text/html" in Headers(scope=scope).get("accept", "")
        if not is_page:
            await self.app(scope, receive, send)
            return
        request = Request(scope)
        name = _if_ours(request.cookies.get(_COOKIE)) or secrets.token_hex(32)
        is_secure = "https" in (scope["scheme"], request.headers.get("x-forwarded-proto"))
        cookie = f"{_COOKIE}={name}; Max-Age={_COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax{'; Secure' * is_secure}"

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("set-cookie", cookie)
            await send(message)

        await self.app(scope, receive, send_with_cookie)


MIDDLEWARE = [Middleware(OwnOriginOnly), Middleware(NameEachBrowser)]


def _if_ours(cookie: str | None) -> str | None:
    return cookie if cookie and re.fullmatch("[0-9a-f]{64}", cookie) else None


def browser_name() -> str | None:
    return _if_ours(st.context.cookies.get(_COOKIE))


def connection_name() -> str:
    return script.session_id if (script := get_script_run_ctx()) else ""


@dataclass
class _Connection:
    forget: Callable[[], None]
    seen_at: float


_connections: dict[str, _Connection] = {}
_watchers: list[asyncio.Task[None]] = []


def is_serving() -> bool:
    """False under Streamlit's test runner, which has neither a server nor a browser."""
    return bool(_watchers)


def watch_connection(forget: Callable[[], None]) -> None:
    _connections.setdefault(connection_name(), _Connection(forget, time.monotonic()))


def drop_upload(file_id: str) -> None:
    """Streamlit would otherwise keep its own copy until the visitor leaves."""
    if (script := get_script_run_ctx()) and isinstance(script.uploaded_file_mgr, MemoryUploadedFileManager):
        script.uploaded_file_mgr.remove_file(script.session_id, file_id)


async def _watch() -> None:
    while True:
        await asyncio.sleep(1)
        has_forgotten = CASES.sweep(Runtime.instance().is_active_session, time.monotonic())
        closed = [name for name in list(_connections) if _close_if_gone(name)]
        if has_forgotten or closed:
            await asyncio.to_thread(return_memory)


def _close_if_gone(name: str) -> bool:
    """Streamlit's session holds what its pages showed, so it goes as soon as it has no case to come back to."""
    connection, runtime = _connections[name], Runtime.instance()
    if runtime.is_active_session(name):
        connection.seen_at = time.monotonic()
        return False
    # Just inside the time for which Streamlit keeps a session, after which it could not be closed properly.
    may_return = time.monotonic() - connection.seen_at < 0.9 * st.get_option("server.disconnectedSessionTTL") - 1
    if may_return and CASES.is_held_by(name):
        return False
    _connections.pop(name).forget()
    runtime.close_session(name)
    return True


def require_private_hooks(runtime: Runtime) -> None:
    """Without one of these, uploads would reach the disk or stay in memory, with no sign of it."""
    hooks = {
        "MultiPartParser.spool_max_size": hasattr(MultiPartParser, "spool_max_size"),
        "MemoryUploadedFileManager": isinstance(getattr(runtime, "uploaded_file_mgr", None), MemoryUploadedFileManager),
        "MemoryUploadedFileManager.remove_file": hasattr(MemoryUploadedFileManager, "remove_file"),
        "Runtime.is_active_session": hasattr(runtime, "is_active_session"),
        "Runtime.close_session": hasattr(runtime, "close_session"),
    }
    if missing := [name for name, is_there in hooks.items() if not is_there]:
        raise RuntimeError(
            f"fairdash will not start: the installed Streamlit or Starlette lacks {', '.join(missing)}, so uploads "
            "could not be kept off the disk and dropped from memory. Install the versions in requirements.txt."
        )


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    require_private_hooks(Runtime.instance())
    idle_hours()
    # By default an upload of over a megabyte passes through a temporary file.
    MultiPartParser.spool_max_size = sys.maxsize
    use_returnable_memory()
    if is_open_to_others():
        print(f"Warning: {OPEN_SERVER_WARNING}", file=sys.stderr, flush=True)
    compile_in_background()
    _watchers.append(asyncio.create_task(_watch()))
    yield
    _watchers.pop().cancel()
