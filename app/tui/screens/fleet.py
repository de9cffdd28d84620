"""One inbox across many repositories. Enter steps into one, and esc there comes back."""

import asyncio
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Container

from ctx_tui.app.tui.actions.base import Action
from ctx_tui.app.tui.actions.registry import ACTIONS, on_offer
from ctx_tui.app.tui.app import BACK, CtxApp
from ctx_tui.app.tui.base_app import BaseApp
from ctx_tui.app.tui.keymap import keys
from ctx_tui.app.tui.launch import preferred_theme
from ctx_tui.app.tui.screens import bars
from ctx_tui.app.tui.screens.base import SCROLLING, Move, key_of, move_for
from ctx_tui.app.tui.screens.dashboard import SIDE_BY_SIDE_WIDTH
from ctx_tui.app.tui.views.inbox import inbox_row
from ctx_tui.state.details.blocks import Detail, fields
from ctx_tui.state.details.blocks import Text as Paragraph
from ctx_tui.state.details.kinds import describe_fully
from ctx_tui.state.fleet import LiveFleet, Member
from ctx_tui.state.repo import times
from ctx_tui.state.repo.text import count, safe
from ctx_tui.state.snapshot.inbox import InboxKind
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.widgets.bar import Bar
from ctx_tui.widgets.detail_view import DetailView
from ctx_tui.widgets.line_edit import LineEdit, ends_typing
from ctx_tui.widgets.pane import Pane
from ctx_tui.widgets.row import Row

_GATHER_SECONDS = 0.05


def fleet_rows(members: Sequence[Member]) -> Iterator[Row]:
    """Each row's subject is its member, and the row that the member's own inbox has for it."""
    yield from (
        Row(str(m.path), (m, None), "broken", "bad", m.name, m.cause, waiting=True)
        for m in members
        if m.cause
    )
    waiting = [(member, item) for member in members for item in member.items]
    for member, item in sorted(waiting, key=lambda pair: pair[1].order):
        row = inbox_row(item)
        where = "/".join(filter(None, (member.name, item.worktree)))
        yield replace(row, id=f"{member.path} {row.id}", subject=(member, row), worktree=where)
    for member in (member for member in members if not member.cause and not member.items):
        is_read = member.snapshot and member.snapshot.is_checked
        yield Row(
            str(member.path),
            (member, None),
            "clear" if is_read else "reading",
            "muted",
            member.name,
            member.warning,
        )


class FleetApp(BaseApp):
    """Its result is the name of the member to step into."""

    ENABLE_COMMAND_PALETTE = False
    MOVES = (
        *SCROLLING,
        Move("view.filter", "filter(True)", "Filter"),
        Move("app.back", "filter(False)", "Clear the filter"),
        Move("item.open", "step_in", "Step into the repository"),
        Move("app.quit", "quit", "Quit"),
    )

    def __init__(self, fleet: LiveFleet, theme: str, before: "FleetApp | None" = None) -> None:
        super().__init__(theme)
        self._fleet, self._is_due, self._typing = fleet, False, False
        self._typed = LineEdit()
        self.key_to_press = ""
        """The action's key that stepped in, if it was not enter."""
        self.pane, self.detail = Pane(id="extra", clear_key=keys.name("app.back")), DetailView(id="detail")
        self._status, self._footer = Bar(id="status"), Bar(id="footer")
        self.pane.look = self.detail.look = self.look
        self.pane.heading, self.pane.empty_text = "Waiting on you", "Reading…"
        self.pane.add_class("-current")
        if before:
            self.pane.rows, self.pane.cursor, self.pane.query_text = (
                before.pane.rows,
                before.pane.cursor,
                before.pane.query_text,
            )
            self.pane.visited = True

    def compose(self) -> ComposeResult:
        yield from (
            self._status,
            Container(Container(self.pane, id="panes"), self.detail, id="body"),
            self._footer,
        )

    def on_mount(self) -> None:
        self._fleet.changed = self._changed
        self._fleet.start()
        self._show()

    def on_unmount(self) -> None:
        self._fleet.changed = tuple

    def on_resize(self, event: events.Resize) -> None:
        self.screen.update_classes({"-single": True, "-stacked": event.size.width < SIDE_BY_SIDE_WIDTH})

    async def _take_key(self, key: str) -> None:
        if move := move_for(key, self.MOVES):
            await self.run_action(move.runs)
        elif any(key in keys.of(action.id) for action in self._on_offer()):
            self.key_to_press = key
            self.action_step_in()
        elif any(key in keys.of(id) for id in ("app.help", *(action.id for action in ACTIONS))):
            hint = "The keys in the footer work here. {item.open} steps into the repository, where all do."
            self.notify(keys.spell(hint), markup=False)

    def _on_offer(self) -> list[Action[Any]]:
        member, own = _subject(self.pane.current) if self.pane.current else (None, None)
        offered = on_offer([own.subject], member.snapshot) if own and member and member.snapshot else []
        return [action for action in offered if action.on]

    def on_pane_clicked(self) -> None:
        self.action_step(0)

    async def on_event(self, event: events.Event) -> None:
        if self._typing and isinstance(event, (events.Key, events.Paste)):
            self._typed, self._typing = self._typed.taking(event), not ends_typing(event)
            if self._typed.text != self.pane.query_text:
                self.pane.filter(self._typed.text)
            self.action_step(0)
        elif isinstance(event, events.Key):
            await self._take_key(key_of(event))
        else:
            await super().on_event(event)

    def _changed(self) -> None:
        """Called on other threads. Fifty repositories that report at once cost one redraw."""
        if not self._is_due:
            self._is_due = True
            self.call_later(self.set_timer, _GATHER_SECONDS, self._show)

    def _show(self) -> None:
        self._is_due, members, tone = False, list(self._fleet.members.values()), self.look.tone
        self.pane.show(list(fleet_rows(members)), times.now())
        if not self.pane.visited:
            self.pane.move_to(0)
        items = [(member, item) for member in members for item in member.items]
        broken, unread = (
            sum(bool(m.cause) for m in members),
            sum(not (m.cause or m.snapshot) for m in members),
        )
        counts = [(unread, "reading", "muted"), (broken, "broken", "bad")]
        right = [Text(f"{number} {word}", tone(name)) for number, word, name in counts if number]
        right.append(Text(f"{len(items)} waiting", tone("warn" if items else "good", bold=True)))
        left = [
            Text("fleet", tone("accent", bold=True)),
            Text(count(len(members), "repository", "repositories"), tone("muted")),
        ]
        self._status.show(left, Text("   ").join(right), " · ")
        urgent = {
            f"{member.path} {item.id}": item
            for member, item in items
            if item.blocks_agent or item.kind is InboxKind.FINISHED
        }
        if new := self.announce("fleet", len(items), list(urgent)):
            self.ring("fleet", urgent[new[0]].title)
        self._moved()

    def _moved(self) -> None:
        if self._typing:
            self._footer.show(*bars.typing_line("/", self._typed, self.look))
        else:
            actions = ((action.key, action.label) for action in self._on_offer())
            offered = bars.hints(
                self.look,
                (keys.first("item.open"), "step in"),
                *actions,
                (keys.first("view.filter"), "filter"),
            )
            self._footer.show(
                offered, Text().join(bars.hints(self.look, (keys.first("app.quit"), "quit"))), gap="  "
            )
        self.run_worker(self._describe(), exclusive=True)

    async def _describe(self) -> None:
        row = self.pane.current
        detail = await asyncio.to_thread(self._detail_of, *_subject(row)) if row else Detail("")
        self.detail.show(detail, row.id if row else "")

    def _detail_of(self, member: Member, own: Row | None) -> Detail:
        if own and member.snapshot:
            return describe_fully(self._fleet.readers[member.path], member.snapshot, own.subject)
        counts = ((name.replace("_", " "), str(number)) for name, number in member.counts.items() if number)
        return Detail(
            member.name,
            (Paragraph(member.cause or member.warning, "bad"), fields(("path", str(member.path)), *counts)),
        )

    def action_step(self, lines: int) -> None:
        self.pane.visited = True
        self.pane.move_to(self.pane.cursor + lines)
        self._moved()

    def action_page(self, pages: int) -> None:
        self.action_step(pages * max(self.pane.size.height - 1, 1))

    def action_scroll_detail(self, lines: int) -> None:
        self.detail.scroll_lines(lines)

    def action_filter(self, typing: bool) -> None:
        self._typing, self._typed = typing, LineEdit()
        self.pane.filter("")
        self._moved()

    def action_step_in(self) -> None:
        member = _subject(self.pane.current)[0] if self.pane.current else None
        if member and member.snapshot and member.path.is_dir():
            self.exit(member.name)
        elif member:
            self.key_to_press = ""
            self.notify(safe(member.cause or "It is still being read."), severity="warning", markup=False)


def _subject(row: Row) -> tuple[Member, Row | None]:
    assert isinstance(row.subject, tuple)
    return row.subject


def run_fleet(members: Sequence[Member], theme: str | None) -> int:
    fleet, theme = LiveFleet(members), theme or preferred_theme(os.environ)
    app = FleetApp(fleet, theme)
    try:
        while app.run_to_end() and app.pane.current:
            member, own = _subject(app.pane.current)
            assert member.snapshot
            reader = Reader(fleet.readers[member.path].workspace)
            inside = CtxApp(
                reader,
                member.snapshot,
                theme,
                keys.spell("{app.back} returns to the fleet"),
                own.id if own else "",
                app.key_to_press,
            )
            if inside.run_to_end() != BACK:
                return inside.return_code or 0
            app = FleetApp(fleet, theme, before=app)
        return app.return_code or 0
    finally:
        fleet.stop()
