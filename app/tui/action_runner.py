"""Turns an action's key into a preview, and reports what was written."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from textual.app import App, SystemCommand

from ctx_tui.app.tui.actions import ACTIONS, Action, choose, first_waiting, why_not
from ctx_tui.app.tui.detail_loader import detail_of
from ctx_tui.app.tui.views import PANES
from ctx_tui.state.gate.gates import Gate
from ctx_tui.state.repo.text import safe

if TYPE_CHECKING:
    from ctx_tui.app.tui.screens.dashboard import Dashboard
    from ctx_tui.app.tui.screens.preview import Preview
    from ctx_tui.state.repo.plan import Plan
    from ctx_tui.state.snapshot.reader import Reader
    from ctx_tui.widgets.row import Row

_SETTLE_SECONDS = 0.4
"""After someone else removes the item under the cursor, a key this soon was meant for that item."""


class ActionRunner:
    def __init__(
        self,
        app: App[str],
        reader: Reader,
        board: Dashboard,
        warn: Callable[[str], None],
        closed: Callable[[Plan | None], None],
    ) -> None:
        """`closed` hears of each preview that closes, with the plan if it was written."""
        self._app, self._reader, self._board, self._warn, self._closed = app, reader, board, warn, closed
        self._open: tuple[Preview, Action, Sequence[Row]] | None = None
        self._displaced_at = 0.0

    async def press(self, key: str) -> bool:
        """Whether a preview opened."""
        board = self._board
        if not any(action.key == key for action in ACTIONS):
            return False
        waiting = [row.subject for row in board.panes["inbox"].rows]
        if (index := first_waiting(key, board.subjects, waiting, board.snapshot)) is not None:
            board.open(PANES[0])
            board.pane.selected.clear()
            board.step(index - board.pane.cursor)
        chosen = choose(key, board.subjects, board.snapshot)
        if isinstance(chosen, str):
            self._warn(chosen)
        elif chosen.subjects and time.monotonic() - self._displaced_at < _SETTLE_SECONDS:
            self._warn("That item has just gone. Check the cursor, then press the key again.")
        else:
            await self._preview(chosen, board.pane.chosen)
            return True
        return False

    def commands(self) -> Iterator[SystemCommand]:
        """For the palette."""
        for action in ACTIONS:
            reason = why_not(action, self._board.subjects, self._board.snapshot)
            about = f"Unavailable: {reason}" if reason else (f"Key: {action.key}" if action.key else "")
            title = f"{action.label.capitalize()}: {action.help[0].lower()}{action.help[1:]}"
            run = (
                partial(self._warn, f"Cannot {action.label}: {reason}.")
                if reason
                else partial(self._preview, action, self._board.pane.chosen)
            )
            yield SystemCommand(title, safe(about).replace("[", "("), run, discover=not reason)

    def cursor_moved(self) -> None:
        self._displaced_at = 0

    async def snapshot_shown(self, before: Row | None) -> None:
        """`before` was under the cursor until now."""
        after, decided = self._board.pane.current, self._open[2] if self._open else ()
        if before and after and before.id not in (after.id, *(row.id for row in decided)):
            self._displaced_at = time.monotonic()
        await self._follow_attestation()

    async def _follow_attestation(self) -> None:
        """An agent that was denied often attests while the human is already looking at it."""
        if self._open is None:
            return
        preview, action, rows = self._open
        shown = rows[0].subject if rows and action.subjects else None
        if not isinstance(shown, Gate) or self._app.screen is not preview or preview.is_writing:
            return
        for row in self._board.panes["gates"].all_rows:
            if isinstance(row.subject, Gate) and row.subject.attests_for(shown):
                await self._app.pop_screen()
                await self._preview(action, [row], "Its attestation has just arrived.")

    async def _preview(self, action: Action, rows: Sequence[Row], warning: str = "") -> None:
        from ctx_tui.app.tui.forms import form_for
        from ctx_tui.app.tui.screens.preview import Preview

        snapshot = self._board.snapshot
        form = form_for(action.id, [row.subject for row in rows], snapshot)
        names = ", ".join(row.title.lstrip("└ ") for row in rows) if action.subjects else ""
        about = partial(form.about, self._reader) if form.about else None
        if form.with_detail and len(rows) == 1:
            about = partial(detail_of, self._reader, snapshot, rows[0].subject)
        title = f"{action.label.capitalize()} {names}"
        preview = Preview(title, form, self._reader, self._board.look, about, warning)
        self._open = preview, action, rows
        self._app.clear_notifications()
        await self._app.push_screen(preview, self._report)

    def _report(self, plan: Plan | None) -> None:
        from ctx_tui.state.repo import change

        if plan is not None:
            self._board.pane.selected.clear()
            undo = " Undo with u." * (plan.recorded and plan.kind != "undo")
            done = "There was nothing to change." if change.is_empty(plan) else f"✓ {plan.title}.{undo}"
            self._app.notify(safe(done), markup=False, timeout=3)
        self._closed(plan)
