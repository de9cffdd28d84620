"""Shows a detail. The lines are drawn on a thread, the first screenfuls first."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from textual.content import Content
from textual.strip import Strip
from textual.worker import get_current_worker

from ctx_tui.state.repo.text import one_line, safe
from ctx_tui.state.repo.ui_priority import give_way, hold
from ctx_tui.widgets.lines import LineView
from ctx_tui.widgets.look import PLAIN_LOOK, Look
from ctx_tui.widgets.strips import strip_of

if TYPE_CHECKING:
    from ctx_tui.state.details.blocks import Detail

_FIRST_LINES = 120
_LINGER_SECONDS = 0.2
"""The rest of a long detail is drawn only if the cursor stays this long."""


class DetailView(LineView):
    def __init__(self, *, id: str) -> None:
        super().__init__(id=id)
        self.look = PLAIN_LOOK
        self.detail: Detail | None = None
        self._key = self._shown_key = ""
        self._strips: list[Strip] = []
        self._drawing: tuple[Detail, int, Look] | None = None
        self._is_whole, self._lines_owed = True, 0

    def show(self, detail: Detail, key: str = "") -> None:
        """While `key` stays the same, so does the scroll position."""
        if key != self._key:
            self._lines_owed = 0
        self.detail, self._key = detail, key
        wanted = detail, self.scrollable_content_region.width, self.look
        if wanted != self._drawing and wanted[1]:
            self._drawing, self._is_whole = wanted, False
            self.run_worker(partial(self._draw, wanted), thread=True, exclusive=True)

    def scroll_lines(self, lines: int) -> None:
        """A scroll past what has been drawn so far is finished when the rest arrives."""
        beyond = round(self.scroll_y) + self._lines_owed + lines - self.max_scroll_y
        self._lines_owed = 0 if self._is_whole or lines < 0 else max(beyond, 0)
        self.scroll_relative(y=lines, animate=False, immediate=True)

    def on_resize(self) -> None:
        if self.detail:
            self.show(self.detail, self._key)

    def line_at(self, index: int, width: int) -> Strip:
        return self._strips[index] if index < len(self._strips) else Strip([])

    def _draw(self, wanted: tuple[Detail, int, Look]) -> None:
        from ctx_tui.widgets.render import Renderer

        (detail, width, look), worker = wanted, get_current_worker()
        strips: list[Strip] = []
        for line in Renderer(look).lines(detail.blocks, width):
            give_way()
            if worker.is_cancelled:
                return
            strips.append(strip_of(line))
            if len(strips) == _FIRST_LINES and self._key != self._shown_key:
                self.call_later(self._take, wanted, list(strips), False)
                worker.cancelled_event.wait(_LINGER_SECONDS)
        self.call_later(self._take, wanted, strips, True)

    def _take(self, wanted: tuple[Detail, int, Look], strips: list[Strip], is_whole: bool) -> None:
        if wanted is self._drawing:
            self._strips, self._is_whole = strips, is_whole
            self.set_line_count(len(strips))
            self.border_title = Content(safe(one_line(wanted[0].title)))
            if self._key != self._shown_key:
                self._shown_key = self._key
                self.scroll_to(y=0, animate=False, immediate=True)
            if is_whole and self._lines_owed:
                self.call_after_refresh(self.scroll_lines, self._lines_owed)
            hold()
            self.refresh()
