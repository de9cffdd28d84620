"""The main screen: the panes, the detail and the bars. It shows what it is given, and reads no files."""

from collections.abc import Mapping, Sequence

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Container
from textual.message import Message
from textual.screen import Screen

from ctx_tui.app.tui import bars
from ctx_tui.app.tui.views import PANES, VIEWS, View
from ctx_tui.state.repo import times
from ctx_tui.state.repo.text import safe
from ctx_tui.state.snapshot import Snapshot
from ctx_tui.widgets.bar import Bar
from ctx_tui.widgets.detail_view import DetailView
from ctx_tui.widgets.look import Look
from ctx_tui.widgets.pane import Pane
from ctx_tui.widgets.row import Row

GRID_WIDTH, GRID_HEIGHT, SIDE_BY_SIDE_WIDTH = 120, 30, 110

_GRID_ORDER = ("inbox", "attention", "gates", "artifacts", "docs", "mailbox", "proposals", "extra")


class Dashboard(Screen[None]):
    class Moved(Message):
        """The item under the cursor, or the view, may be another one now."""

    def __init__(
        self, snapshot: Snapshot, rows: Mapping[str, Sequence[Row]], look: Look, notice: str
    ) -> None:
        super().__init__()
        self.snapshot, self.look, self.view, self._first_rows = snapshot, look, PANES[0], rows
        self.panes = {name: Pane(id=name) for name in _GRID_ORDER}
        self.detail = DetailView(id="detail")
        self.warning = ""
        self.typing_filter = False
        self._notice = notice
        self._bars = {name: Bar(id=name) for name in ("status", "alert", "notice", "strip", "footer")}
        for view in PANES:
            self._label(self.panes[view.id], view)

    @property
    def pane(self) -> Pane:
        return self.panes.get(self.view.id) or self.panes["extra"]

    @property
    def subjects(self) -> list[object]:
        return [row.subject for row in self.pane.chosen]

    @property
    def zoomed(self) -> bool:
        return self.has_class("-zoomed")

    def compose(self) -> ComposeResult:
        # All is in place before the first frame, so that it is drawn once, and with data.
        self._arrange()
        self.set_look(self.look)
        self.show(self.snapshot, self._first_rows)
        yield from (self._bars[name] for name in ("status", "notice", "alert", "strip"))
        yield Container(Container(*self.panes.values(), id="panes"), self.detail, id="body")
        yield self._bars["footer"]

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
        self.snapshot = snapshot
        self.panes["docs"].empty_text = VIEWS["docs"].empty if snapshot.verdicts else "Checking…"
        for name, listed in rows.items():
            if name in self.panes or name == self.view.id:
                pane = self.panes.get(name) or self.pane
                first = not pane.rows
                pane.empty_text = pane.empty_text if name == "docs" else VIEWS[name].empty
                pane.show(listed, times.now())
                if first and not pane.query_text:
                    pane.move_to_waiting()
        self.redraw()

    def open(self, view: View) -> None:
        """A pane opens on what waits for the human, until the human has moved its cursor."""
        again, self.view = view is self.view, view
        if view.id not in self.panes and not again:
            self._label(self.pane, view)
            self.pane.empty_text, self.pane.query_text = "Reading…", ""
            self.pane.show((), times.now())
        elif again or not self.pane.visited:
            self.pane.move_to_waiting()
        self.remove_class("-zoomed")
        self._arrange()

    def step(self, lines: int) -> None:
        if self.zoomed:
            self.detail.scroll_relative(y=lines, animate=False)
        else:
            self.pane.visited = True
            self.pane.move_to(self.pane.cursor + lines)
            self.redraw()

    def back_out(self) -> None:
        if self.zoomed:
            self.remove_class("-zoomed")
        elif self.pane.query_text:
            self.pane.filter("")
        elif self.pane.selected:
            self.pane.selected.clear()
            self.pane.move_to(self.pane.cursor)
        elif self.view.id not in self.panes:
            self.open(PANES[0])
        self.redraw()

    def type_in_filter(self, event: events.Key | events.Paste) -> None:
        """Keys are taken in order, here, so that `/name⏎a` typed at speed means what it says."""
        query, key = self.pane.query_text, event.key if isinstance(event, events.Key) else ""
        if isinstance(event, events.Paste):
            self.pane.filter(query + " ".join(event.text.split()))
        elif key in ("up", "down"):
            self.pane.move_to(self.pane.cursor + (1 if key == "down" else -1))
        elif key in ("backspace", "ctrl+u", "escape", "ctrl+c"):
            self.pane.filter(query[:-1] if key == "backspace" else "")
        elif event.is_printable:
            self.pane.filter(query + str(event.character))
        self.pane.visited = True
        self.typing_filter = key not in ("enter", "escape", "ctrl+c")
        self.redraw()

    def redraw(self) -> None:
        snapshot, look, show = self.snapshot, self.look, self._bars
        waiting = {view.id: self.panes[view.id].waiting for view in PANES}
        show["status"].show(
            *bars.status_line(snapshot, waiting["inbox"], look, narrow=self.app.size.width < GRID_WIDTH),
            " · ",
        )
        show["strip"].show(bars.pane_strip(self.view, waiting, look), gap=" ")
        notice = [Text(self._notice, look.tone("info"))] * bool(self._notice)
        for name, line in (("alert", bars.alert_line(snapshot, self.warning, look)), ("notice", notice)):
            show[name].display = bool(line)
            show[name].show(line)
        if self.typing_filter:
            typed = Text.assemble(
                ("/", look.tone("accent", bold=True)), safe(self.pane.query_text), (" ", "reverse")
            )
            show["footer"].show(
                [typed], Text("  ").join(bars.hints(look, ("enter", "keep"), ("esc", "clear")))
            )
        else:
            can_go_back = self.zoomed or bool(self.pane.query_text) or self.view.id not in self.panes
            show["footer"].show(
                *bars.footer(self.subjects, snapshot, look, can_go_back=can_go_back), gap="  "
            )
        self.post_message(self.Moved())

    def _label(self, pane: Pane, view: View) -> None:
        pane.heading, pane.empty_text = f"{view.key} {view.title}".strip(), view.empty

    def _arrange(self) -> None:
        width, height = self.app.size
        small = width < GRID_WIDTH or height < GRID_HEIGHT
        wanted = {
            "-small": small,
            "-single": small or self.view.id not in self.panes,
            "-stacked": width < SIDE_BY_SIDE_WIDTH,
        }
        self.update_classes(wanted)
        for pane in self.panes.values():
            pane.set_class(pane is self.pane, "-current")
        self.redraw()
