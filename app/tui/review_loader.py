"""Keeps a review current, and saves marks and comments in the order in which they were made."""

import asyncio
import time
from collections.abc import Callable

from textual.app import App

from ctx_tui.state.actions.context import Context
from ctx_tui.state.boards.model import Boards
from ctx_tui.state.repo import change
from ctx_tui.state.repo.logs import explained
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.text import safe
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.state.snapshot.review import Review, read_review, with_disturbed

_LEAST_REST_SECONDS, _REST_FACTOR = 0.2, 3


class ReviewLoader:
    def __init__(
        self,
        app: App[str],
        reader: Reader,
        review: Review,
        boards: Callable[[], Boards],
        show: Callable[[Review], None],
        fail: Callable[[str], None],
    ) -> None:
        """`fail` hears why the review cannot be read or saved, and "" once it can be read again."""
        self._app, self._reader, self._boards, self._show, self._fail = app, reader, boards, show, fail
        self._latest, self._since_round = review, review.is_since_round
        self._is_due = self._is_reading = self._is_stopped = False
        self._unsaved: dict[str, Callable[[Context], Plan]] = {}
        self._saved, self._edition = asyncio.Event(), 0
        self._saved.set()
        self.has_failed_to_save = False

    def refresh(self) -> None:
        self._is_due = True
        if not self._is_reading and not self._is_stopped:
            self._is_reading = True
            self._app.run_worker(self._keep_up())

    def stop(self) -> None:
        self._is_stopped = True

    async def switch(self, *, since_round: bool) -> None:
        await self.saved()
        self._edition += 1
        self._latest = await asyncio.to_thread(self._read, since_round)
        self._since_round, self._edition = since_round, self._edition + 1
        self._show(self._latest)

    def _read(self, since_round: bool) -> Review:
        earlier = self._latest
        review = read_review(
            self._reader, self._boards(), earlier.target, since_round=since_round, earlier=earlier
        )
        _ = review.whole.marks, review.files, review.reviewed, review.to_review  # not on the screen's thread
        return review

    async def _keep_up(self) -> None:
        """A reading that a save overtook is dropped, or a mark would flicker."""
        try:
            while self._is_due and not self._is_stopped:
                await self.saved()
                self._is_due, edition, started = False, self._edition, time.monotonic()
                try:
                    review = await asyncio.to_thread(self._read, self._since_round)
                    self._take(review, edition)
                    if review.disturbed is None:
                        self._take(await asyncio.to_thread(with_disturbed, self._reader, review), edition)
                except Exception as error:
                    self._fail(f"This may be out of date: {explained(error)}")
                await asyncio.sleep(
                    min(max(_REST_FACTOR * (time.monotonic() - started), _LEAST_REST_SECONDS), 3)
                )
        finally:
            self._is_reading = False

    def _take(self, review: Review, edition: int) -> None:
        self._latest = review
        if edition != self._edition:
            self._is_due = True
        elif not self._is_stopped:
            self._fail("")
            self._show(review)

    def save(self, key: str, plan: Callable[[Context], Plan]) -> None:
        """It replaces an unsaved one with the same key."""
        self._unsaved[key], self._edition = plan, self._edition + 1
        if self._saved.is_set():
            self._saved.clear()
            self._app.run_worker(self._save_all())

    async def saved(self) -> None:
        await self._saved.wait()

    async def _save_all(self) -> None:
        try:
            while self._unsaved:
                await asyncio.to_thread(self._write, self._unsaved.pop(next(iter(self._unsaved))))
        except asyncio.CancelledError:  # the app is ending
            for plan in self._unsaved.values():
                self._write(plan)
            raise
        finally:
            self._saved.set()
        self.refresh()

    def _write(self, plan: Callable[[Context], Plan]) -> None:
        try:
            change.commit(self._reader.workspace, lambda: plan(Context.of_human(self._reader)))
            self.has_failed_to_save = False
        except Exception as error:
            self.has_failed_to_save = True
            self._app.call_later(self._app.clear_notifications)
            self._app.call_later(
                self._app.notify, safe(f"Not saved: {explained(error)}"), severity="error", markup=False
            )
