"""Serving the app to a browser. This is a shell on the user's machine, and textual-serve checks nothing itself."""

import asyncio
import contextlib
import html
import os
import secrets
import shlex
import socket
import subprocess
import sys
from collections.abc import Sequence

from aiohttp import web
from aiohttp.typedefs import Handler
from textual_serve.server import Server

from ccsm_tui.errors import CcsmError

_PAGE = """<!DOCTYPE html>
<html><head><meta charset="utf-8"><title>ccsm</title><link rel="icon" href="data:,">
<link rel="stylesheet" href="/static/css/xterm.css"><script src="/static/js/textual.js"></script>
<style>
@font-face {{ font-family: "Roboto Mono"; font-weight: 100 700;
  src: url("/static/fonts/RobotoMono-VariableFont_wght.ttf"); }}
body {{ margin: 0; background: #000; color: #ccc; font-family: sans-serif; overflow: hidden; }}
#terminal {{ position: fixed; inset: 0; }}
#closed {{ display: none; position: fixed; inset: 0; place-content: center; background: #000; z-index: 9; }}
body.-closed #closed {{ display: grid; }}
.xterm .xterm-viewport {{ overflow: hidden; }}
</style></head><body>
<div id="terminal" class="textual-terminal" data-session-websocket-url="{socket}" data-font-size="{size}"></div>
<div id="closed">Detached. Reload the page to come back.</div>
</body></html>"""
_POLICY = (
    "default-src 'self'; connect-src 'self' ws://{host}; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "frame-ancestors 'none'"
)
_THIS_MACHINE = ("127.0.0.1", "localhost", "::1")


def _application(token: str) -> web.Application:
    words = [sys.executable, "-P", "-m", "ccsm_tui", "web", "--window"]
    server = Server(subprocess.list2cmdline(words) if os.name == "nt" else f"exec {shlex.join(words)}")

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        # Any port, so that a tunnel works. Another name would be a page that has rebound its own to loopback.
        if request.url.host not in _THIS_MACHINE or request.headers.get("Origin") not in (
            None,
            f"http://{request.host}",
        ):
            raise web.HTTPForbidden
        given = request.match_info.get("token") or request.query.get("token", "")
        is_public = request.match_info.route.resource is assets
        if not is_public and not secrets.compare_digest(given.encode(errors="replace"), token.encode()):
            raise web.HTTPUnauthorized(text="Open the whole address that `ccsm web` printed.")
        return await handler(request)

    async def page(request: web.Request) -> web.Response:
        size = request.query.get("fontsize", "")
        text = _PAGE.format(
            socket=html.escape(f"ws://{request.host}/ws/{token}"), size=size if size.isdecimal() else 15
        )
        policy = _POLICY.format(host=request.host)
        headers = {"Content-Security-Policy": policy, "Referrer-Policy": "no-referrer", "Cache-Control": "no-store"}
        return web.Response(text=text, content_type="text/html", headers=headers)

    application = web.Application(middlewares=[guard])
    application.add_routes([web.get("/", page), web.get("/ws/{token}", server.handle_websocket)])
    assets = application.router.add_static("/static", server.statics_path)
    return application


def serve(ports: Sequence[int]) -> None:
    for port in ports:
        try:
            listener = socket.create_server(("127.0.0.1", port))
            break
        except OSError as error:
            if port == ports[-1]:
                raise CcsmError(f"cannot listen on port {port}: {os.strerror(error.errno or 0)}") from error
    token = secrets.token_urlsafe(24)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/?token={token}", flush=True)
    print("Whoever has this address has a shell here. Ctrl+C stops serving; agents keep running.", file=sys.stderr)
    with contextlib.suppress(asyncio.CancelledError):
        web.run_app(_application(token), sock=listener, print=None, access_log=None, shutdown_timeout=1)
