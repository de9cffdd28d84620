"""Start the app with data already in hand, so that its first paint is useful."""

import asyncio
import os
import signal
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from textual.geometry import Size
from textual.screen import Screen
from textual.worker import WorkerFailed

from ctx_tui.app.tui.app import CtxApp
from ctx_tui.state.reader import Reader
from ctx_tui.state.repo import change
from ctx_tui.state.repo.errors import UsageError
from ctx_tui.state.repo.workspace import Workspace

_HANG_UP_SECONDS = 10


class _LaunchedApp(CtxApp):
    """Corrects two habits of Textual, which has no public hook for either."""

    TITLE = CtxApp.TITLE or CtxApp.__name__

    def _print_error_renderables(self) -> None:
        """Textual would print a traceback with every local value. `launch` raises the error instead."""
        if self._exception is None:
            super()._print_error_renderables()

    def _check_resize(self) -> None:
        """A screen sends itself each size that it takes, so two queued sizes would alternate for ever."""
        for screen in self.screen_stack:
            vars(screen)["_screen_resized"] = partial(self._lay_out_at_current_size, screen)
        super()._check_resize()

    def _lay_out_at_current_size(self, screen: Screen[Any], _: Size) -> None:
        Screen._screen_resized(screen, self.size)


def preferred_theme(environment: Mapping[str, str]) -> str:
    if (named := environment.get("CTX_THEME", "").lower()) in ("dark", "light"):
        return named
    return "light" if environment.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15") else "dark"


def open_app(directory: Path, theme: str | None = None, notice: str = "") -> CtxApp:
    workspace = Workspace.open(directory)
    change.settle(workspace)
    reader = Reader(workspace)
    return _LaunchedApp(
        reader, reader.quick_snapshot(routed_only=True), theme or preferred_theme(os.environ), notice
    )


def require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("The app needs a terminal. Without one, use `ctx-tui status` or `ctx-tui --help`.")


def launch(directory: Path, theme: str | None = None, notice: str = "") -> int:
    """The terminal is restored before this returns or raises."""
    require_terminal()
    app = open_app(directory, theme, notice)
    asyncio.run(_run_until_signalled(app))
    if (error := app._exception) is not None:
        raise error.error if isinstance(error, WorkerFailed) else error
    return app.return_code or 0


async def _run_until_signalled(app: CtxApp) -> None:
    loop = asyncio.get_running_loop()

    def leave(number: int, _: object) -> None:
        if not os.isatty(1):
            _abandon_terminal()
        loop.call_soon_threadsafe(lambda: app.exit(return_code=128 + number))

    earlier = {number: signal.signal(number, leave) for number in (signal.SIGTERM, signal.SIGHUP)}
    try:
        await app.run_async()
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _abandon_terminal() -> None:
    """Its window was closed. Textual can block for ever after a failed write, so an alarm stands by."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for descriptor in (1, 2):
        os.dup2(nowhere, descriptor)
    signal.alarm(_HANG_UP_SECONDS)
