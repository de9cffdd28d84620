"""The entry point. It imports only the way in that was asked for: a hook runs before every tool call."""

import gc
import os
import sys


def script() -> int:
    """The installed command. A hook's host is waiting, so it skips the interpreter's slow farewell."""
    if sys.argv[1:2] != ["hook"]:
        status = main()
        gc.freeze()  # or the interpreter walks every object once more as it leaves
        return status
    gc.set_threshold(100_000)  # only a hook that waits gets that far
    status = main()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def _open_app() -> int:
    gc.disable()  # until the first paint
    gc.set_threshold(100_000)
    from pathlib import Path

    from ctx_tui.app.tui.launch import launch

    return launch(Path())


def main() -> int:
    arguments = sys.argv[1:]
    if not arguments:
        from ctx_tui.app.cli.exits import exit_status

        return exit_status(_open_app)
    if arguments[:1] == ["hook"] and arguments[2:] in ([], ["--wake"]):
        from ctx_tui.app.hook import run_hook
        from ctx_tui.state.hosts.registry import HOSTS

        if arguments[1:] and arguments[1] in HOSTS:
            return run_hook(HOSTS[arguments[1]], wake=bool(arguments[2:]))
    if arguments == ["mcp"]:
        from ctx_tui.app.mcp import idle_server

        if idle_server.is_wanted():
            return idle_server.serve()
    from ctx_tui.app.cli.parser import run

    return run(arguments)
