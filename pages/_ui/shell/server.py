"""What the server does for every visitor: whom it lets in, and how it notices that someone has left."""

import asyncio
import sys
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit.runtime import Runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from fairdash.engine.memory import return_memory
from fairdash.engine.workspace import Workspace
from fairdash.stats.runtime.warm_up import compile_in_background

OPEN_SERVER_WARNING = (
    "This dashboard can be reached from other machines, and it has no sign-in or encryption of its own. "
    "Put it behind an authenticating proxy before anyone uploads confidential data."
)
_THIS_MACHINE = ("127.0.0.1", "localhost", "::1")
_SECONDS_BEFORE_WORK_STOPS = 10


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


@dataclass
class _Visitor:
    space: Workspace
    forget: Callable[[], None]
    seen_at: float
    stopped: bool = False


_visitors: dict[str, _Visitor] = {}


def watch_for_leaving(space: Workspace, forget: Callable[[], None]) -> None:
    if (script := get_script_run_ctx()) and Runtime.exists():
        _visitors.setdefault(script.session_id, _Visitor(space, forget, time.monotonic()))


def drop_upload(file_id: str) -> None:
    """Streamlit would otherwise keep its own copy until the visitor leaves."""
    if (script := get_script_run_ctx()) and isinstance(script.uploaded_file_mgr, MemoryUploadedFileManager):
        script.uploaded_file_mgr.remove_file(script.session_id, file_id)


async def _watch_visitors() -> None:
    while True:
        await asyncio.sleep(1)
        if any([_look_for(session_id) for session_id in list(_visitors)]):  # noqa: C419 - every visitor is looked for
            await asyncio.to_thread(return_memory)


def _look_for(session_id: str) -> bool:
    """Stop the work of someone whose connection has dropped, and later forget them. Returns whether they are gone."""
    visitor, runtime = _visitors[session_id], Runtime.instance()
    if runtime.is_active_session(session_id):
        if visitor.stopped:
            visitor.space.go_on()
        visitor.seen_at, visitor.stopped = time.monotonic(), False
        return False
    seconds_away = time.monotonic() - visitor.seen_at
    # Just inside the time for which Streamlit keeps a session, after which it could not be closed properly.
    if seconds_away > 0.9 * st.get_option("server.disconnectedSessionTTL") - 1:
        _visitors.pop(session_id).forget()
        runtime.close_session(session_id)
        return True
    if seconds_away > _SECONDS_BEFORE_WORK_STOPS and not visitor.stopped:
        visitor.space.stop()
        visitor.stopped = True
    return False


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    # By default an upload of over a megabyte passes through a temporary file.
    MultiPartParser.spool_max_size = sys.maxsize
    if is_open_to_others():
        print(f"Warning: {OPEN_SERVER_WARNING}", file=sys.stderr, flush=True)
    compile_in_background()
    watching = asyncio.create_task(_watch_visitors())
    yield
    watching.cancel()
