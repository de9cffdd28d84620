"""Start the app with data already in hand, so that its first paint is useful."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from ctx_tui.app.tui.app import CtxApp
from ctx_tui.state.repo.errors import Refusal, UsageError
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.snapshot.reader import Reader


def preferred_theme(environment: Mapping[str, str]) -> str:
    if (named := environment.get("CTX_THEME", "").lower()) in ("dark", "light"):
        return named
    return "light" if environment.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15") else "dark"


def open_app(directory: Path, theme: str | None = None, notice: str = "") -> CtxApp:
    workspace = Workspace.open(directory)
    if workspace.has_journal_notes():
        from ctx_tui.state.repo import change

        change.settle(workspace)
    if any((workspace.local / "review/landing").glob("*.json")):
        from ctx_tui.state.review.landing_note import recover

        try:
            recover(workspace)
        except Refusal as error:
            notice = notice or str(error)
    reader = Reader(workspace)
    return CtxApp(reader, reader.partial_snapshot(), theme or preferred_theme(os.environ), notice)


def require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("The app needs a terminal. Without one, use `ctx-tui status` or `ctx-tui --help`.")


def launch(directory: Path, theme: str | None = None, notice: str = "") -> int:
    require_terminal()
    app = open_app(directory, theme, notice)
    app.run_to_end()
    return app.return_code or 0
