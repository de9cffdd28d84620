"""The main screen: the panes, the detail and the bars. It shows what it is given, and reads no files."""

from collections.abc import Callable, Mapping, Sequence

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Container
from textual.message import Message

from ctx_tui.app.tui.keymap import keys
from ctx_tui.app.tui.screens import bars
from ctx_tui.app.tui.screens.base import EVERYWHERE, SCROLLING, ActionScreen, Move
from ctx_tui.app.tui.screens.heights import FOLDED, share_height
from ctx_tui.app.tui.views.base import View
from ctx_tui.app.tui.views.registry import PANES, VIEWS
from ctx_tui.state.repo import times
from ctx_tui.state.repo.text import safe, shorten
from ctx_tui.state.snapshot.inbox import BLOCKING
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.widgets.bar import Bar
from ctx_tui.widgets.detail_view import DetailView
from ctx_tui.widgets.line_edit import LineEdit, ends_typing
from ctx_tui.widgets.look import Look
from ctx_tui.widgets.pane import Pane
from ctx_tui.widgets.row import Row

GRID_WIDTH, GRID_HEIGHT, SIDE_BY_SIDE_WIDTH = 120, 30, 110

_ORDER = ("inbox", "gates", "attention", "docs", "artifacts", "mailbox", "proposals", "extra")


class Dashboard(ActionScreen):
    MOVES = (
        *(
            Move(f"view.{view.id}", f"open('{view.id}')", f"Show {view.title}", in_palette=True)
            for view in VIEWS.values()
        ),
        *SCROLLING,
        Move("view.next", "cycle(1)", "Next pane"),
        Move("view.previous", "cycle(-1)", "Previous pane"),
        Move("view.filter", "filter", "Filter this pane", in_palette=True),
        Move("item.open", "go_in", "Read the detail at full size; in the map, go in"),
        Move("item.outline", "app.outline", "Open a Markdown file by its outline", in_palette=True),
        Move("item.select", "select", "Select several"),
        Move("item.edit", "app.edit", "Open in your editor, at the line", in_palette=True),
        Move("item.copy", "app.copy", "Copy the path or id", in_palette=True),
        Move("app.back", "app.back_out", "Back out; clear the filter or selection"),
        Move("app.reload", "app.reload", "Read everything again", in_palette=True),
        Move("app.theme", "app.switch_theme", "Switch between dark and light", in_palette=True),
        *EVERYWHERE,
    )

    class Moved(Message):
        """The item under the cursor, or the view, may be another one now."""

    def __init__(
        self, snapshot: Snapshot, rows: Mapping[str, Sequence[Row]], look: Look, notice: str, start_on: str
    ) -> None:
        super().__init__(snapshot, look)
        self.view, self._rows = PANES[0], rows
        self.panes = {name: Pane(id=name, clear_key=keys.name("app.back")) for name in _ORDER}
        self.detail = DetailView(id="detail")
        self.warning = ""
        self.place = ""
        """What the open view is about: a folder, a document, or what was typed."""
        self.visit = self.shown = 0
        """Counters: of the times that a view was opened, and of the snapshots shown."""
        self.progress: tuple[str, int, int] | None = None
        self._typed, self._return_to = LineEdit(), start_on
        self._trail: list[tuple[View, str, str]] = []
        self._notice, self._new_ticket = notice, ""
        self._bars = {
            name: Bar(id=name) for name in ("status", "alert", "notice", "strip", "progress", "footer")
        }
        for view in PANES:
            self._label(self.panes[view.id], view)

    @property
    def pane(self) -> Pane:
        return self.panes.get(self.view.id) or self.panes["extra"]

    @property
    def chosen(self) -> Sequence[Row]:
        return self.pane.chosen

    @property
    def is_behind(self) -> bool:
        """The cursor is about to move to a ticket that no snapshot has yet."""
        return bool(self._new_ticket)

    @property
    def zoomed(self) -> bool:
        return self.has_class("-zoomed")

    def compose(self) -> ComposeResult:
        # All is in place before the first frame, so that it is drawn once, and with data.
        self._arrange()
        self.set_look(self.look)
        self.show(self.snapshot, self._rows)
        self.pane.move_to_row(self._return_to)
        yield from (self._bars[name] for name in ("status", "notice", "alert", "strip"))
        yield Container(Container(*self.panes.values(), id="panes"), self.detail, id="body")
        yield from (self._bars["progress"], self._bars["footer"])

    def on_resize(self) -> None:
        self._arrange()

    def on_pane_clicked(self, message: Pane.Clicked) -> None:
        message.pane.visited = True
        if message.pane is not self.pane:
            self.open(VIEWS[str(message.pane.id)])
        self.redraw()

    def set_look(self, look: Look) -> None:
        self.look = self.detail.look = look
        for pane in self.panes.values():
            pane.look = look
            pane.refresh()
        self.redraw()

    def show(self, snapshot: Snapshot, rows: Mapping[str, Sequence[Row]]) -> None:
        before, self.snapshot, self._rows = self.snapshot, snapshot, rows
        self.shown += 1
        for name, listed in rows.items():
            if name in self.panes or name == self.view.id:
                pane = self.panes.get(name) or self.pane
                was_partial = before.is_partial or (name == "docs" and not before.is_checked)
                first = not pane.rows or (was_partial and not pane.visited)
                pane.empty_text = VIEWS[name].nothing_in(snapshot)
                pane.show(listed, times.now())
                if first and not pane.query_text:
                    pane.move_to_waiting()
        self._go_to_new_ticket()
        self.redraw()

    def show_loaded(self, rows: Sequence[Row], empty_text: str, place: str) -> None:
        self._label(self.pane, self.view, place)
        self.pane.empty_text = empty_text
        self.pane.show(rows, times.now())
        if self._return_to and rows:
            self.pane.move_to_row(self._return_to)
            self._return_to = ""
        self.redraw()

    def open(self, view: View, place: str = "") -> None:
        """Opening a place within a view leaves a trail, along which esc goes back."""
        current = self.pane.current
        self._trail = [*self._trail, (self.view, self.place, current.id if current else "")] if place else []
        self._go_to(view, place or (self.place if view is self.view and view.prompt else ""))
        self.is_typing = bool(view.prompt)

    def _go_to(self, view: View, place: str) -> None:
        """A pane opens on what waits for the human, until the human has moved its cursor."""
        again, self.view, self.place = view is self.view, view, place
        if view.id not in self.panes:
            self._label(self.pane, view, place)
            self.visit, self.pane.query_text = self.visit + 1, ""
            self.pane.empty_text = "Reading…" if view.reads_more else view.nothing_in(self.snapshot)
            self.pane.show((), times.now())
            self.pane.show(self._rows.get(view.id, ()), times.now())
        is_urgent = view is PANES[0] and any(row.tag in BLOCKING for row in self.pane.rows[:1])
        if again or is_urgent or view.id not in self.panes or not self.pane.visited:
            self.pane.move_to_waiting()
        self.remove_class("-zoomed")
        self._typed, self.is_typing = LineEdit(place), bool(view.prompt and not place)
        self._arrange()

    def seek(self, is_wanted: Callable[[object], bool]) -> None:
        if row := next((row for row in self.panes["inbox"].rows if is_wanted(row.subject)), None):
            self.open(PANES[0])
            self.pane.selected.clear()
            self.action_step(self.pane.rows.index(row) - self.pane.cursor)

    def after_writing(self) -> None:
        self.pane.selected.clear()

    def seek_ticket(self, name: str) -> None:
        self._new_ticket = name
        self._go_to_new_ticket()

    def stop_seeking(self) -> None:
        self._new_ticket = ""

    def _go_to_new_ticket(self) -> None:
        """Once a snapshot has it. Until then, a key for the item under the cursor would take an older one."""
        pane = self.panes["attention"]
        for row in pane.all_rows if self._new_ticket else ():
            if getattr(row.subject, "name", "") == self._new_ticket:
                self._new_ticket, pane.visited = "", True
                self.open(VIEWS["attention"])
                pane.filter("")
                pane.move_to_row(row.id)
                self.redraw()

    def action_open(self, name: str) -> None:
        self.app.clear_notifications()
        self.open(VIEWS[name])

    def action_cycle(self, step: int) -> None:
        self.open(PANES[(PANES.index(self.view) + step) % len(PANES)] if self.view in PANES else PANES[0])

    def action_page(self, pages: int) -> None:
        self.action_step(pages * max((self.detail if self.zoomed else self.pane).size.height - 1, 1))

    def action_scroll_detail(self, lines: int) -> None:
        self.detail.scroll_lines(lines)

    def action_select(self) -> None:
        self.pane.toggle_selection()
        self.redraw()

    def action_go_in(self) -> None:
        row = self.pane.current
        if row and row.opens and not self.zoomed:
            self.open(self.view, row.opens)
        else:
            self.toggle_class("-zoomed")
            self.redraw()

    def action_step(self, lines: int) -> None:
        if self.zoomed:
            self.detail.scroll_lines(lines)
        else:
            self.pane.visited = True
            self.pane.move_to(self.pane.cursor + lines)
            self.redraw()

    def back_out(self) -> bool:
        """False if there was nothing to back out of."""
        if self.zoomed:
            self.remove_class("-zoomed")
        elif self.pane.query_text:
            self.pane.filter("")
        elif self.pane.selected:
            self.pane.selected.clear()
            self.pane.move_to(self.pane.cursor)
        elif self._trail:
            view, place, row = self._trail.pop()
            self._go_to(view, place)
            self._return_to = row
            self.pane.move_to_row(row)
        elif self.view.id not in self.panes:
            self.open(PANES[0])
        else:
            return False
        self.redraw()
        return True

    def action_filter(self) -> None:
        self.remove_class("-zoomed")
        self.is_typing, self._typed = True, LineEdit(self.place if self.view.prompt else "")
        self.pane.filter("")
        self.redraw()

    def take_typing(self, event: events.Key | events.Paste) -> None:
        key, before = event.key if isinstance(event, events.Key) else "", self._typed.text
        self._typed, self.is_typing = self._typed.taking(event), not ends_typing(event)
        self.pane.visited = True
        if key in ("up", "down"):
            self.pane.move_to(self.pane.cursor + (1 if key == "down" else -1))
        elif not self.view.prompt:
            if self._typed.text != before:
                self.pane.filter(self._typed.text)
        elif key in ("escape", "ctrl+c"):
            if not self.pane.rows:
                self.open(PANES[0])
        elif self.view.live or key == "enter":
            self.place = self._typed.text
        self.redraw()

    def redraw(self) -> None:
        snapshot, look, show = self.snapshot, self.look, self._bars
        waiting = {view.id: self.panes[view.id].waiting for view in PANES}
        show["status"].show(
            *bars.status_line(snapshot, waiting["inbox"], look, narrow=self.app.size.width < GRID_WIDTH),
            " · ",
        )
        show["strip"].show(bars.pane_strip(self.view, waiting, look), gap=" ")
        notice = [Text(self._notice, look.tone("info"))] if self._notice else []
        for name, line in (("alert", bars.alert_line(snapshot, self.warning, look)), ("notice", notice)):
            show[name].display = bool(line)
            show[name].show(line)
        if self.is_typing:
            show["footer"].show(*bars.typing_line(self.view.prompt or "/", self._typed, look))
        else:
            can_go_back = self.zoomed or bool(self.pane.query_text) or self.view.id not in self.panes
            can_go_in = bool(self.pane.current and self.pane.current.opens) and not self.zoomed
            keys, right = bars.footer(
                self.subjects, snapshot, look, can_go_back=can_go_back, can_go_in=can_go_in
            )
            show["footer"].show(keys, right, gap="  ")
        show["progress"].display = self.progress is not None
        if self.progress:
            show["progress"].show(bars.progress_line(*self.progress, look))
        self._share_height()
        self.post_message(self.Moved())

    def _lines_wanted(self, pane: Pane) -> int:
        """Sound docs have nothing to say until the human goes to them."""
        if pane is self.pane or pane.id != "docs" or not pane.rows:
            return len(pane.rows)
        return max(sum(row.tone in ("bad", "warn") for row in pane.rows[:50]), 1)

    def _share_height(self) -> None:
        bars_shown = sum(self._bars[name].display for name in ("alert", "notice", "progress")) + 2
        panes = [self.panes[name] for name in _ORDER[:-1]]
        heights = share_height(
            self.app.size.height - bars_shown,
            list(map(self._lines_wanted, panes)),
            panes.index(self.pane) if self.pane in panes else 0,
        )
        for pane, height in zip(panes, heights, strict=True):
            is_alone = self.has_class("-single")
            pane.fold(height == FOLDED and not is_alone)
            pane.styles.height = "100%" if is_alone else height

    def _label(self, pane: Pane, view: View, place: str = "") -> None:
        pane.heading = f"{view.key} {view.title}".strip() + (
            f" · {safe(shorten(place, 50))}" if place else ""
        )
        pane.empty_text = view.empty

    def _arrange(self) -> None:
        width, height = self.app.size
        small = width < GRID_WIDTH or height < GRID_HEIGHT
        wanted = {
            "-small": small,
            "-single": small or self.view.id not in self.panes,
            "-stacked": width < SIDE_BY_SIDE_WIDTH,
        }
        self.update_classes(wanted, update=self.is_mounted)
        for pane in self.panes.values():
            pane.set_class(pane is self.pane, "-current", update=pane.is_attached)
        self.redraw()
