"""Keeps the detail on the item under the cursor."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from ctx_tui.state.details.blocks import Block, Detail, Text
from ctx_tui.state.repo import ui_priority

if TYPE_CHECKING:
    from textual.app import App

    from ctx_tui.app.tui.screens.dashboard import Dashboard
    from ctx_tui.state.snapshot.model import Snapshot
    from ctx_tui.state.snapshot.reader import Reader
    from ctx_tui.widgets.row import Row

_PATIENCE_SECONDS = 0.15
_PASSING_SECONDS = 0.15
"""The slow part is not read for an item that the cursor leaves sooner."""
_MOST_ABANDONED = 2
"""A thread cannot be stopped, so only this many slow reads are left running when the cursor moves on."""
_LEAST_REST_SECONDS, _AGED_SECONDS = 0.5, 300
_REST_FACTOR = 4
"""The slow part of one item rests this many times as long as it took."""


def detail_of(reader: Reader, snapshot: Snapshot, subject: object) -> Detail:
    from ctx_tui.state.details.kinds import describe  # on a thread, after the first paint

    ui_priority.give_way()
    return describe(reader, snapshot, subject)


class DetailLoader:
    def __init__(
        self, app: App[str], reader: Reader, board: Dashboard, files_version: Callable[[], int]
    ) -> None:
        self._app, self._reader, self._board = app, reader, board
        self._described: tuple[object, ...] = ()
        self._shown_id, self._is_reading = "", False
        self._shown, self._is_completing = Detail(""), False
        self._rest: tuple[str, tuple[Block, ...]] = ("", ())
        self._files_version, self._rested_at = files_version, 0.0
        self._subject: object = None
        self._completed_for: object = None
        self._abandoned: set[asyncio.Task[Detail]] = set()
        self._again_at, self._last_took = 0.0, 0.0

    def follow(self) -> None:
        """Called whenever the cursor, the view or the snapshot may have changed."""
        if not self._is_reading and not self._board.snapshot.is_partial:
            self._is_reading = True
            self._app.run_worker(self._catch_up())

    def code_changed(self) -> None:
        """A detail quotes code, which can change while the snapshot does not."""

        def again() -> None:
            self._described, self._completed_for = (), None
            self.follow()

        if (now := time.monotonic()) >= self._again_at:
            self._again_at = max(self._again_at + max(_LEAST_REST_SECONDS, 10 * self._last_took), now)
            self._app.set_timer(self._again_at - now + 0.01, again)

    async def _catch_up(self) -> None:
        """Only the latest item's detail is read, however fast the cursor moves."""
        from ctx_tui.app.tui.screens.empty import empty_detail

        board = self._board
        try:
            while self._described != (wanted := (board.pane.current, board.shown, board.view.id, board.look)):
                self._described, row = wanted, board.pane.current
                if row is None:
                    self._show(empty_detail(board.snapshot, board.panes["inbox"].waiting, board.view), "")
                elif (detail := await self._read(row)) and self._is_current(row):
                    self._subject = row.subject
                    self._show(detail, row.id)
                else:
                    self._described = ()
        finally:
            self._is_reading = False

    async def _read(self, row: Row) -> Detail | None:
        """None if the cursor moved on during a slow read. Meanwhile, no other item's detail is left up."""
        board, started = self._board, time.monotonic()
        task = asyncio.create_task(asyncio.to_thread(detail_of, self._reader, board.snapshot, row.subject))
        # If nobody is left to wait for it, asyncio would print its failure over the terminal.
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        while not (await asyncio.wait([task], timeout=_PATIENCE_SECONDS))[0]:
            if (current := board.pane.current) and current.id != self._shown_id:
                self._show(Detail(current.title, (Text("Reading…", "muted"),)), current.id)
            if not self._is_current(row) and len(self._abandoned) < _MOST_ABANDONED:
                self._abandoned.add(task)
                task.add_done_callback(self._abandoned.discard)
                return None
        self._last_took = time.monotonic() - started
        return task.result()

    def _is_current(self, row: Row) -> bool:
        return self._board.pane.current is not None and self._board.pane.current.id == row.id

    def _show(self, detail: Detail, key: str) -> None:
        self._shown_id, self._shown = key, detail
        self._draw()
        if detail.rest and not self._is_completing:
            self._is_completing = True
            self._app.run_worker(self._complete())

    def _draw(self) -> None:
        rest = self._rest[1] if self._shown.rest and self._rest[0] == self._shown_id else ()
        self._board.detail.show(self._shown.with_rest(rest), self._shown_id)

    def _occasion(self) -> object:
        """The slow part is read again only if this differs. It tells of ages, so time counts too."""
        return self._shown_id, self._subject, self._files_version(), time.monotonic() // _AGED_SECONDS

    async def _complete(self) -> None:
        """Add the slow part. While a busy agent's is read again, the last one stays up."""
        from ctx_tui.state.details.kinds import rest_of

        try:
            while self._shown.rest and self._completed_for != self._occasion():
                key = self._shown_id
                await asyncio.sleep(_PASSING_SECONDS)
                is_resting = key == self._rest[0] and time.monotonic() < self._rested_at
                if key == self._shown_id and not is_resting:
                    self._completed_for, started = self._occasion(), time.monotonic()
                    self._rest = key, await asyncio.to_thread(rest_of, self._shown)
                    self._rested_at = time.monotonic() + _REST_FACTOR * (time.monotonic() - started)
                    self._draw()
        finally:
            self._is_completing = False
