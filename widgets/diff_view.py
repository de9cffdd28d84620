"""One file's diff, with a cursor. Only visible lines are drawn, and syntax colours follow from a thread."""

from bisect import bisect_right
from functools import partial
from itertools import accumulate

from rich.segment import Segment
from textual import events
from textual.message import Message
from textual.strip import Strip
from textual.worker import get_current_worker

from ctx_tui.state.details.review_page import DiffPage, FileVersions
from ctx_tui.state.repo.ui_priority import give_way
from ctx_tui.widgets.diff_lines import RowPainter, drawable
from ctx_tui.widgets.line_edit import LineEdit
from ctx_tui.widgets.lines import LineView
from ctx_tui.widgets.look import PLAIN_LOOK
from ctx_tui.widgets.strips import strip_of
from ctx_tui.widgets.syntax import colours

_MARGIN = 3
_MOST_CACHED = 500
_COLOURED_AT_ONCE = 2000


class DiffView(LineView):
    class Clicked(Message):
        def __init__(self, row: int) -> None:
            super().__init__()
            self.row = row

    def __init__(self, *, id: str) -> None:
        super().__init__(id=id)
        self.look = PLAIN_LOOK
        self.query_text = ""
        self.typed: tuple[str, LineEdit] | None = None
        self.is_coloured = True
        self._page, self._cursor, self._selection = DiffPage(FileVersions("")), 0, range(0)
        self._painter = RowPainter(self._page, 0, self.look)
        self._laid_out: object = None
        self._coloured: object = None
        self._starts = [0]
        """The first line of each row, and then the number of lines."""
        self._drawn: dict[tuple[int, bool, bool], list[Strip]] = {}

    def show(self, page: DiffPage, cursor: int, selection: range, *, is_jump: bool = False) -> None:
        """A new page of the same file keeps the cursor on the same line of the screen."""
        is_same_file, top = page.versions.path == self._page.versions.path, round(self.scroll_y)
        was_at, is_new_page = self._starts[min(self._cursor, len(self._starts) - 1)], page is not self._page
        has_moved = is_jump or not is_same_file or (cursor != self._cursor and not is_new_page)
        marked = {self._cursor, cursor, *set(self._selection).symmetric_difference(selection)}
        was_top, self._page, self._cursor, self._selection = top, page, cursor, selection
        if not (width := self.scrollable_content_region.width):
            return
        if is_new_layout := self._laid_out != (
            wanted := (page, width, self.look, self.query_text, self.typed)
        ):
            has_moved |= self._laid_out is None or self.typed is not None
            self._laid_out = wanted
            self._lay_out(width)
        if is_new_layout or has_moved:
            if not is_same_file:
                top = 0
            elif is_new_layout:
                top += self._starts[cursor] - was_at
                if not has_moved:  # even if the file would fit without scrolling
                    self.set_line_count(max(self.virtual_size.height, top + self.size.height))
            top = self._revealing(top, is_jump=is_jump or not is_same_file) if has_moved else top
            self.scroll_to(y=max(top, 0), animate=False, immediate=True, force=True)
        if is_new_layout or round(self.scroll_y) != was_top:
            self.refresh()
        else:
            for row in (row for row in marked if row < len(page.rows)):
                self.refresh_lines(self._starts[row], self._starts[row + 1] - self._starts[row])

    def row_a_page_away(self, pages: int) -> int:
        line = self._starts[self._cursor] + pages * max(self.size.height - 2, 1)
        row = bisect_right(self._starts, max(line, 0)) - 1
        return row if row != self._cursor else row + pages

    def _lay_out(self, width: int) -> None:
        painter, earlier = RowPainter(self._page, width, self.look), self._painter
        painter.query, painter.typed = self.query_text, self.typed
        self._painter, self._drawn = painter, {}
        self._starts = [0, *accumulate(map(painter.height, self._page.rows))]
        # Room below the end, so that the cursor can keep its place on screen when lines go.
        self.set_line_count(self._starts[-1] + (_MARGIN if self._starts[-1] > self.size.height else 0))
        if self._coloured == (self._page.versions, self.look):
            painter.old_colours, painter.new_colours = earlier.old_colours, earlier.new_colours
        elif self.look.syntax_theme:
            self._coloured, self.is_coloured = (self._page.versions, self.look), False
            colour = partial(self._colour, self._page.versions, painter)
            self.workers.cancel_node(self)
            self.call_after_refresh(self.run_worker, colour, thread=True, exclusive=True, exit_on_error=False)

    def _revealing(self, top: int, *, is_jump: bool) -> int:
        height = self.scrollable_content_region.height
        first, stop = self._starts[self._cursor], self._starts[min(self._cursor + 1, len(self._starts) - 1)]
        margin = min(_MARGIN, height // 4)
        if is_jump and not top <= first <= top + height * 2 // 3:
            top = first - height // 3
        top = max(top, stop + margin - height)
        return top if self.typed and stop - first > height else min(top, first - margin)

    def _colour(self, versions: FileVersions, painter: RowPainter) -> None:
        worker, has_old = get_current_worker(), any(splice.removed for splice in versions.splices)
        for lines, found in (
            (versions.new, painter.new_colours),
            (versions.old if has_old else (), painter.old_colours),
        ):
            give_way()
            for spans in colours(versions.path, list(map(drawable, lines)), self.look.syntax_theme):
                give_way()
                if worker.is_cancelled:
                    return
                found.append(spans)
                if len(found) % _COLOURED_AT_ONCE == 0:
                    self.call_later(self._take_colours, versions, False)
        self.call_later(self._take_colours, versions, True)

    def _take_colours(self, versions: FileVersions, is_done: bool) -> None:
        if versions is self._page.versions:
            self._drawn, self.is_coloured = {}, is_done
            self.refresh()

    def on_resize(self) -> None:
        self.show(self._page, self._cursor, self._selection, is_jump=self._laid_out is None)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and (line := offset.y + round(self.scroll_y)) < self._starts[-1]:
            self.post_message(self.Clicked(bisect_right(self._starts, line) - 1))

    def line_at(self, index: int, width: int) -> Strip:
        row = bisect_right(self._starts, index) - 1
        if index >= self._starts[-1] or row >= len(self._page.rows):
            return Strip([])
        key = (row, row == self._cursor, row in self._selection)
        if key not in self._drawn:
            if len(self._drawn) > _MOST_CACHED:
                self._drawn = {}
            lead = Segment("▌" if key[1] else "▏" if key[2] else " ", self.look.tone("accent"))
            lines = self._painter.lines(self._page.rows[row], is_marked=key[2])
            self._drawn[key] = [strip_of(line, lead) for line in lines]
        return self._drawn[key][index - self._starts[row]]
