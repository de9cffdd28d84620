"""Serve the app to the user's own browser.

The page can approve things, so every request must prove itself.
"""

import asyncio
import html
import secrets
import shlex
import signal
import socket
import sys
from collections.abc import Awaitable, Callable
from importlib.resources import files
from pathlib import Path
from string import Template

from aiohttp import web
from textual_serve.server import Server

from ctx_tui.state.repo.errors import Refusal

HOST = "127.0.0.1"

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


class Gatekeeper:
    """The token is in each URL and in no cookie, which a browser would also send to other local ports."""

    def __init__(self, port: int) -> None:
        self.token = secrets.token_urlsafe(32)
        self._hosts = {f"{name}:{port}" for name in (HOST, "localhost")}

    def objection(self, request: web.Request) -> str:
        host, origin = request.headers.get("Host", ""), request.headers.get("Origin")
        if host not in self._hosts:
            return "This server answers only to its own address."
        if origin != f"http://{host}" and (origin is not None or request.path == "/ws"):
            return "This request comes from another page."
        # The page's script adds the terminal's size after a second question mark.
        given = request.query.get("token", "").partition("?")[0]
        if not secrets.compare_digest(given.encode(errors="replace"), self.token.encode()):
            return "The token is missing or wrong. Open the whole link that `ctx-tui serve` printed."
        return ""


def web_app(directory: Path, theme: str | None, gatekeeper: Gatekeeper) -> web.Application:
    command = [
        sys.executable,
        "-P",
        "-m",
        __package__,
        str(directory),
        theme or "",
    ]  # -P: import nothing from the repo
    bridge = Server(f"exec {shlex.join(command)}")
    page = Template(files(__package__).joinpath("page.html").read_text("utf-8"))

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        if objection := gatekeeper.objection(request):
            raise web.HTTPForbidden(text=objection)
        return await handler(request)

    async def index(request: web.Request) -> web.Response:
        title = html.escape(f"ctx-tui · {directory.name}").encode(errors="replace").decode()
        policy = (
            f"default-src 'self' data:; script-src 'self' 'nonce-{gatekeeper.token}'; "
            f"style-src 'self' 'unsafe-inline'; connect-src ws://{request.host}; frame-ancestors 'none'"
        )
        return web.Response(
            text=page.substitute(title=title, token=gatekeeper.token, host=request.host),
            content_type="text/html",
            headers={
                "Content-Security-Policy": policy,
                "Referrer-Policy": "no-referrer",
                "Cache-Control": "no-store",
            },
        )

    async def terminal(request: web.Request) -> web.WebSocketResponse:
        return await bridge.handle_websocket(
            request.clone(rel_url=request.raw_path.replace("?width", "&width"))
        )

    app = web.Application(middlewares=[guard])
    app.add_routes(
        [
            web.get("/", index),
            web.get("/ws", terminal),
            web.static("/static", bridge.statics_path),
        ]
    )
    return app


def serve_app(directory: Path, port: int, theme: str | None, announce: Callable[[str], object]) -> None:
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise Refusal(
            f"Port {port} cannot be used: {error.strerror}. Choose another, or leave --port out."
        ) from None
    port = listener.getsockname()[1]
    gatekeeper = Gatekeeper(port)

    async def run() -> None:
        runner = web.AppRunner(web_app(directory, theme, gatekeeper), access_log=None, shutdown_timeout=1)
        await runner.setup()
        await web.SockSite(runner, listener).start()
        stopped = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, stopped.set)
        announce(f"http://{HOST}:{port}/?token={gatekeeper.token}")
        await stopped.wait()
        await runner.cleanup()

    asyncio.run(run())
