"""The command that shows the app in a browser."""

import sys

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say
from ctx_tui.app.cli.registry import arg, command
from ctx_tui.state.repo.errors import Refusal, UsageError


@command(
    "serve",
    "show the app in a browser, on this machine only",
    arg("--port", "by default, any that is free", type=int, default=0),
)
def serve(call: Call) -> None:
    if not 0 <= call.options.port <= 65535:
        raise UsageError("A port is a number from 0 to 65535.")
    call.refuse_agents("serve")
    try:
        from ctx_tui.app.web.server import serve_app
    except ImportError as error:
        raise Refusal(f"{error.name} is not installed. Install ctx-tui with its `[web]` extra.") from None

    def announce(url: str) -> None:
        call.report(
            {"url": url},
            lambda: say(f"Open {url}\nWhoever has this link can decide for you. Ctrl+C stops it."),
        )
        sys.stdout.flush()

    serve_app(call.reader.workspace.start, call.options.port, call.options.theme, announce)
