"""A list whose cursor follows the item, not the row number. Only visible lines are drawn."""

from collections.abc import Sequence
from datetime import datetime

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.content import Content
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip

from ctx_tui.state.repo.text import one_line, safe, shorten
from ctx_tui.state.repo.times import EPOCH, age
from ctx_tui.widgets.lines import LineView
from ctx_tui.widgets.look import PLAIN_LOOK
from ctx_tui.widgets.row import Row
from ctx_tui.widgets.strips import strip_of

_MAX_TAG, _MAX_WORKTREE = 11, 16


class Pane(LineView):
    class Clicked(Message):
        def __init__(self, pane: "Pane") -> None:
            super().__init__()
            self.pane = pane

    def __init__(self, *, id: str, clear_key: str) -> None:
        super().__init__(id=id)
        self.clear_key = clear_key
        self.look = PLAIN_LOOK
        self.heading = self.empty_text = self.query_text = ""
        self.rows: Sequence[Row] = ()
        """The rows that pass the filter."""
        self.selected: set[str] = set()
        self.cursor = 0
        self.visited = False
        self.all_rows: Sequence[Row] = ()
        self._now, self._tag_width = EPOCH, 0
        self._drawn: tuple[object, ...] = ()

    @property
    def current(self) -> Row | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def waiting(self) -> int:
        return sum(row.waiting for row in self.all_rows)

    @property
    def chosen(self) -> list[Row]:
        """The selected rows, or else the one under the cursor."""
        return [row for row in self.all_rows if row.id in self.selected] or list(filter(None, [self.current]))

    def show(self, rows: Sequence[Row], now: datetime) -> None:
        self.all_rows, self._now = rows, now
        self.selected &= {row.id for row in rows}
        self._tag_width = min(max((cell_len(row.tag) for row in rows), default=0), _MAX_TAG)
        before, top = self.rows, round(self.scroll_y)
        self.rows = [row for row in rows if row.matches(self.query_text)] if self.query_text else rows
        places = {row.id: index for index, row in enumerate(self.rows)}
        nearest = (*before[self.cursor :], *reversed(before[: self.cursor]))
        cursor = next((places[row.id] for row in nearest if row.id in places), 0)
        shift, self.cursor = cursor - self.cursor, cursor
        self.set_line_count(len(self.rows))
        if top and shift:  # rows came or went above: keep the same ones in view
            self.scroll_to(y=top + shift, animate=False, immediate=True)
        elif shift:
            self._reveal()
        self._redraw()

    def fold(self, is_folded: bool) -> None:
        """Show only the title."""
        if is_folded != self.has_class("-folded"):
            self.set_class(is_folded, "-folded", update=self.is_attached)
            self._redraw()

    def filter(self, query: str) -> None:
        """A new filter starts on its first match. Clearing one keeps the item."""
        self.query_text = query
        self.show(self.all_rows, self._now)
        self.move_to(0 if query else self.cursor)

    def move_to(self, index: int) -> None:
        self.cursor = max(min(index, len(self.rows) - 1), 0)
        self._reveal()

        self._redraw()

    def move_to_row(self, key: str) -> None:
        self.move_to(next((index for index, row in enumerate(self.rows) if row.id == key), self.cursor))

    def move_to_waiting(self) -> None:
        self.move_to(next((index for index, row in enumerate(self.rows) if row.waiting), 0))

    def toggle_selection(self) -> None:
        if self.current:
            self.selected ^= {self.current.id}
            self.move_to(self.cursor + 1)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and offset.y + round(self.scroll_y) < len(self.rows):
            self.move_to(offset.y + round(self.scroll_y))
        self.post_message(self.Clicked(self))

    def on_resize(self) -> None:
        self._reveal()

    def line_at(self, index: int, width: int) -> Strip:
        line = Text()
        if index < len(self.rows):
            line = self._line(self.rows[index], width, at_cursor=index == self.cursor)
        elif not self.rows:
            message = (
                f"Nothing matches “{self.query_text}”. {self.clear_key} clears the filter."
                if self.all_rows
                else self.empty_text
            )
            wrapped = Text(safe(message), self.look.tone("muted")).wrap(self.app.console, max(width - 2, 1))
            line = Text.assemble(" ", wrapped[index]) if index < len(wrapped) else line
        return strip_of(line)

    def _line(self, row: Row, width: int, *, at_cursor: bool) -> Text:
        tone, active = self.look.tone, at_cursor and self.has_class("-current")
        mark = "●" if row.id in self.selected else "▌" if active else " "
        tag = Text(safe(row.tag), tone(row.tone))
        tag.truncate(self._tag_width, overflow="ellipsis", pad=True)
        line = Text.assemble((mark, tone("accent")), tag, " ")
        if row.worktree:
            line.append(f"[{safe(shorten(row.worktree, _MAX_WORKTREE))}] ", tone("info"))
        line.append(safe(row.title[:400]).replace("\n", " "), tone("", bold=active))
        line.append(
            f"  {safe(one_line(row.note[:400]))}" if row.note and width - line.cell_len > 14 else "",
            tone("muted"),
        )
        since = f" {age(row.since, self._now)} ".rstrip() + " "
        right = Text.assemble(
            *((f" {text}", tone(shade)) for text, shade in row.figures), (since, tone("muted"))
        )
        line.truncate(max(width - right.cell_len, 1), overflow="ellipsis", pad=True)
        return Text.assemble(line, right, style=self.look.cursor if active else "")

    def _reveal(self) -> None:
        """By force: a list that has just outgrown the pane has no scrollbar yet."""
        if self.size.height:
            line = Region(0, self.cursor, 1, 1)
            self.scroll_to_region(line, animate=False, immediate=True, x_axis=False, force=True)

    def _redraw(self) -> None:
        title = self.heading
        if self.has_class("-folded"):  # its border has no corners to set the title off
            title = f"─ {title} · {len(self.rows)} " if self.rows else f"─ {title} "
        parts = (
            f"/{safe(self.query_text)}" if self.query_text else "",
            f"{len(self.selected)} selected" if self.selected else "",
            f"{self.cursor + 1}/{len(self.rows)}" if len(self.rows) > 1 else "",
        )
        top = round(self.scroll_y)
        shown = [
            (
                row.tag,
                row.tone,
                row.title,
                row.note,
                row.worktree,
                row.figures,
                row.id in self.selected,
                age(row.since, self._now),
            )
            for row in self.rows[top : top + self.size.height]
        ]
        if self._drawn != (drawn := (title, self.empty_text, self._tag_width, self.size, top, parts, shown)):
            self._drawn = drawn
            self.border_title = Content(title)
            self.border_subtitle = Content(" · ".join(filter(None, parts)))
            self.refresh()
