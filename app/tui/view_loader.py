"""Loads the open view when it needs more than the snapshot, and keeps the index current for it."""

import asyncio
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from textual.app import App

from ctx_tui.app.tui.screens.dashboard import Dashboard
from ctx_tui.app.tui.views.base import View, unique
from ctx_tui.state.repo.logs import explained
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.watch import Changes
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.widgets.row import Row

if TYPE_CHECKING:
    from ctx_tui.state.explore.indexer import Indexer, Indexing
    from ctx_tui.state.explore.library import Library

_WORTH_A_BAR = 500


class ViewLoader:
    def __init__(
        self,
        app: App[str],
        reader: Reader,
        board: Dashboard,
        on_problems: Callable[[tuple[Problem, ...]], object],
    ) -> None:
        self._app, self._reader, self._board, self._on_problems = app, reader, board, on_problems
        self._indexer: Indexer | None = None
        self._library: Library | None = None
        self._loaded: tuple[object, ...] = ()
        self._loading, self._is_behind, self._updates = False, True, 0

    def start_indexing(self) -> None:
        from ctx_tui.state.explore.indexer import Indexer

        if self._reader.workspace.in_git and self._is_behind:
            self._indexer = self._indexer or Indexer(self._reader.workspace.root, self._from_indexer)
            self._is_behind = False
            self._indexer.request()

    def stop(self) -> None:
        if self._indexer:
            self._indexer.stop()

    def notice(self, changed: Changes) -> None:
        """Called on other threads.

        With no view to serve, only a commit or a decision record is worth an update.
        """
        self._is_behind, self._library = True, None
        inside = (path.removeprefix(str(self._reader.workspace.primary)).lower() for path in changed or ())
        matters = any(word in path for path in inside for word in ("/.git/refs/", "/adr", "/decisions/"))
        if self._indexer and (self._board.view.indexed or matters):
            self._app.call_later(self.start_indexing)

    def _from_indexer(self, state: "Indexing") -> None:
        self._app.call_later(self._show_progress, state)

    def _show_progress(self, state: "Indexing") -> None:
        self._board.progress = (state.what, state.done, state.total) if state.total >= _WORTH_A_BAR else None
        if not state.what:
            self._on_problems(state.problems)
        if not state.what or state.done:
            self._updates, self._library = self._updates + 1, None
        self._board.redraw()

    def follow(self) -> None:
        """Called whenever the view, its place or the snapshot may have changed."""
        if self._board.view.indexed:
            self.start_indexing()
        if self._board.view.reads_more and not self._loading:
            self._loading = True
            self._app.run_worker(self._load())

    async def _load(self) -> None:
        """One load at a time, and only the latest wish, however fast the user types."""
        board = self._board
        try:
            while board.view.reads_more:
                view, place, snapshot = board.view, board.place, board.snapshot
                version = (self._updates, snapshot.verdicts) if view.indexed else board.shown
                asked = board.pane.query_text if view.takes_filter else place
                if self._loaded == (wanted := (view.id, asked, board.visit, version)):
                    return
                self._loaded = wanted
                try:
                    rows, empty = await self._rows(view, snapshot, asked), view.nothing_at(place, snapshot)
                except Exception as error:
                    rows, empty = [], explained(error)
                    self._retry_if_unbuilt(error)
                if board.view is view and (board.place == place or view.live):
                    board.show_loaded(rows, empty, place)
        finally:
            self._loading = False

    def _retry_if_unbuilt(self, error: Exception) -> None:
        from ctx_tui.state.index.index import NotBuilt

        if isinstance(error, NotBuilt) and "damaged" in str(error):
            self._is_behind = True

    async def _rows(self, view: View, snapshot: Snapshot, place: str) -> list[Row]:
        if load := view.load:
            return await asyncio.to_thread(lambda: unique(load(self._reader, snapshot, place)))
        library = self._library = self._library or await asyncio.to_thread(self._built_library)
        from ctx_tui.app.tui.views import search

        return await search.rows(library, snapshot, place)

    def _built_library(self) -> "Library":
        for name in ("aiosqlite", "ctx_tui.app.tui.views.search"):  # here, the event loop does not wait
            import_module(name)
        from ctx_tui.state.explore.library import Library

        library = Library(self._reader)
        library.index.require_built()
        return library
