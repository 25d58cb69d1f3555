"""Whom the server lets in. Everything is a mock: no socket is opened."""

import asyncio
import re
import tomllib
from pathlib import Path
from unittest.mock import AsyncMock, Mock

import pytest
from starlette.formparsers import MultiPartParser
from streamlit import config, net_util
from streamlit.runtime import Runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.web.server.starlette import starlette_websocket

from pages._ui.shell.server import NameEachBrowser, OwnOriginOnly, require_private_hooks

ROOT = Path(__file__).resolve().parents[2]
SETTINGS = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text())["server"]


@pytest.fixture
def is_let_in(monkeypatch):
    """Pass a handshake through our check and then Streamlit's, failing if either looks up an address."""
    for lookup in ("get_external_ip", "get_internal_ip"):
        monkeypatch.setattr(net_util, lookup, Mock(side_effect=AssertionError(f"{lookup} was called")))
    usual = config.get_option

    def attempt(host, origin, **settings):
        options = {f"server.{name}": value for name, value in (SETTINGS | settings).items()}
        monkeypatch.setattr("streamlit.get_option", lambda key: options.get(key, usual(key)))
        monkeypatch.setattr(config, "get_option", lambda key: options.get(key, usual(key)))
        inner = AsyncMock()
        scope = {"type": "websocket", "headers": [(b"host", host.encode()), (b"origin", origin.encode())]}
        asyncio.run(OwnOriginOnly(inner)(scope, AsyncMock(), AsyncMock()))
        return inner.called and starlette_websocket._is_origin_allowed(origin, host)

    return attempt


@pytest.mark.parametrize("host", ["localhost:8501", "127.0.0.1:8600", "[::1]:8501"])
def test_the_dashboards_own_page_is_let_in(is_let_in, host):
    assert is_let_in(host, f"http://{host}")


@pytest.mark.parametrize("origin", ["https://elsewhere.example", "http://localhost:3000", "null", "http://[", ""])
def test_another_sites_page_is_refused_without_a_lookup(is_let_in, origin):
    assert not is_let_in("localhost:8501", origin)


def test_a_proxy_is_let_in_only_under_a_name_that_was_allowed(is_let_in):
    name = "audit.example"
    assert not is_let_in(name, f"https://{name}")
    assert is_let_in(name, f"https://{name}", allowedHosts=[name])
    assert is_let_in("127.0.0.1:8501", f"https://{name}", corsAllowedOrigins=[f"https://{name}"])


def test_no_page_uses_streamlits_private_state_or_anything_that_loses_work():
    banned = re.compile(
        r"session_state\._|fragment_storage|widget_metadata|threading\.Timer|run_every|st\.download_button"
    )
    found = [(path.name, banned.findall(path.read_text())) for path in (ROOT / "pages").rglob("*.py")]
    assert [entry for entry in found if entry[1]] == []


def cookie_for(**headers):
    async def page(scope, receive, send):
        await send({"type": "http.response.start", "headers": []})

    sent = AsyncMock()
    given = [(name.replace("_", "-").encode(), value.encode()) for name, value in headers.items()]
    scope = {"type": "http", "method": "GET", "scheme": "http", "headers": given}
    asyncio.run(NameEachBrowser(page)(scope, AsyncMock(), sent))
    return dict(sent.call_args.args[0]["headers"]).get(b"set-cookie", b"").decode()


def test_each_browser_gets_a_name_of_its_own_and_keeps_it():
    first = cookie_for(accept="text/html")
    assert "HttpOnly" in first and "Secure" not in first and first != cookie_for(accept="text/html")
    assert cookie_for(accept="text/html", cookie=first.partition(";")[0]) == first
    assert "=short" not in cookie_for(accept="text/html", cookie="fairdash_browser=short")
    assert "Secure" in cookie_for(accept="text/html", x_forwarded_proto="https")
    assert not cookie_for(accept="image/png")


def test_the_server_stops_without_a_hook_that_keeps_uploads_off_the_disk(monkeypatch):
    runtime = Mock(Runtime, uploaded_file_mgr=MemoryUploadedFileManager("/upload"))
    require_private_hooks(runtime)
    monkeypatch.delattr(MultiPartParser, "spool_max_size")
    del runtime.close_session
    with pytest.raises(RuntimeError, match=r"lacks MultiPartParser\.spool_max_size, Runtime\.close_session, so"):
        require_private_hooks(runtime)
