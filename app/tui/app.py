"""The app: it keeps the dashboard fed, and turns keys into moves and previews."""

from __future__ import annotations

import asyncio
import gc
import os
import subprocess
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from string import ascii_letters
from typing import TYPE_CHECKING, Any, ClassVar

from textual import events
from textual.app import SuspendNotSupported, SystemCommand
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.screen import Screen

from ctx_tui.app.tui.base_app import BaseApp
from ctx_tui.app.tui.dashboard import Dashboard
from ctx_tui.app.tui.explorer import Explorer
from ctx_tui.app.tui.moves import MOVES
from ctx_tui.app.tui.views import OUTLINE, PANES, VIEWS, unique
from ctx_tui.state.inbox import BLOCKING
from ctx_tui.state.live import Live
from ctx_tui.state.reader import Reader
from ctx_tui.state.repo import courtesy
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.text import MARKDOWN_SUFFIXES, safe
from ctx_tui.state.snapshot import Snapshot
from ctx_tui.widgets.row import Row

if TYPE_CHECKING:
    from ctx_tui.app.tui.actions import Action
    from ctx_tui.state.details.blocks import Detail
    from ctx_tui.state.details.places import Place
    from ctx_tui.state.repo.plan import Plan

BACK = "back"
"""The result when esc leaves an app that the fleet opened."""

_MOVE_KEYS = {key for move in MOVES for key in move.keys.split(",")}
_FLUSH_SECONDS = 0.01
"""Long enough for the first frame to reach the terminal before other threads take the interpreter."""
_INDEX_AFTER_SECONDS = 3
_DESCRIBE_AGAIN_SECONDS = 0.5
_SETTLE_SECONDS = 0.4
"""After someone else removes the item under the cursor, a key this soon was meant for that item."""


def _detail(reader: Reader, snapshot: Snapshot, subject: object) -> Detail:
    from ctx_tui.state.details.describe import describe  # on a thread, after the first paint

    courtesy.give_way()
    return describe(reader, snapshot, subject)


class SnapshotRead(Message):
    def __init__(self, snapshot: Snapshot, rows: dict[str, list[Row]], blocking: set[str]) -> None:
        super().__init__()
        self.snapshot, self.rows, self.blocking = snapshot, rows, blocking


class CtxApp(BaseApp):
    # With priority, keys are handled strictly in the order they were typed.
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(move.keys, move.action, move.help, priority=True) for move in MOVES if move.keys),
        *(
            Binding(key, f"act({key!r})", priority=True)
            for key in f"{ascii_letters}:"
            if key not in _MOVE_KEYS
        ),
    ]

    def __init__(
        self,
        reader: Reader,
        first: Snapshot,
        theme: str = "dark",
        notice: str = "",
        start_on: str | None = None,
    ) -> None:
        """`start_on` is the inbox item that the fleet stepped in on."""
        super().__init__(theme)
        self.reader, self._start_on = reader, start_on
        self._first = self._read(first)
        self.dashboard = Dashboard(first, self._first.rows, self.look, notice, start_on or "")
        self._explorer = Explorer(self, reader, self.dashboard, lambda found: self._live.report(found))
        self._live = Live(
            reader,
            first,
            lambda new: self.post_message(self._read(new)),
            self._warn,
            self._explorer.notice,
            checked=lambda: self.call_later(self._describe_again),
        )
        self._describe_again_at = 0.0
        self._described: tuple[object, ...] = ()
        self._describing = True  # until the first paint
        self._displaced_at = 0.0
        self._settled: set[str] = set()

    def get_default_screen(self) -> Screen[None]:
        return self.dashboard

    def on_mount(self) -> None:
        self._announce(self._first)
        self.call_after_refresh(self._after_first_paint)

    def _after_first_paint(self) -> None:
        gc.freeze()
        self._describing = False
        self.on_dashboard_moved()
        self.set_timer(_FLUSH_SECONDS, self._live.start)
        self.set_timer(_INDEX_AFTER_SECONDS, self._explorer.start_indexing)

    def on_unmount(self) -> None:
        self._explorer.stop()
        self._live.stop()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and self.screen is self.dashboard:
            courtesy.hold()
        if self.dashboard.typing_filter and isinstance(event, (events.Key, events.Paste)):
            self.dashboard.type_in_filter(event)
        else:
            await super().on_event(event)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """A dialog has the keys to itself."""
        return self.screen is self.dashboard or action in ("focus_next", "focus_previous")

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        from ctx_tui.app.tui.actions import ACTIONS, why_not

        subjects, snapshot = self.dashboard.subjects, self.dashboard.snapshot
        for action in ACTIONS:
            reason = why_not(action, subjects, snapshot)
            about = f"Unavailable: {reason}" if reason else f"Key: {action.key}" * bool(action.key)
            title = f"{action.label.capitalize()}: {action.help[0].lower()}{action.help[1:]}"
            run = (
                partial(self._say, f"Cannot {action.label}: {reason}.")
                if reason
                else partial(self._preview, action, self.dashboard.pane.chosen)
            )
            yield SystemCommand(title, safe(about).replace("[", "("), run, discover=not reason)
        for move in (move for move in MOVES if move.in_palette):
            about = f"Key: {move.keys.partition(',')[0]}" * bool(move.keys)
            yield SystemCommand(move.help, about, partial(self.run_action, move.action))

    def _read(self, snapshot: Snapshot) -> SnapshotRead:
        """Runs off the UI thread, but for the first paint."""
        if not snapshot.is_glance:
            import_module("ctx_tui.app.tui.actions")  # the footer is about to need it
        rows = {view.id: unique(view.rows(snapshot)) for view in VIEWS.values() if view.rows}
        return SnapshotRead(snapshot, rows, {row.id for row in rows["inbox"] if row.tag in BLOCKING})

    def _warn(self, text: str) -> None:
        self.dashboard.warning = text
        self.call_later(self.dashboard.redraw)

    def on_snapshot_read(self, message: SnapshotRead) -> None:
        courtesy.hold()
        before = self.dashboard.pane.current
        self.dashboard.show(message.snapshot, message.rows)
        after = self.dashboard.pane.current
        if before and after and before.id != after.id and before.id not in self._settled:
            self._displaced_at = time.monotonic()
        self._announce(message)

    def _announce(self, message: SnapshotRead) -> None:
        self.announce(message.snapshot.name, len(message.rows["inbox"]), message.blocking)

    def on_dashboard_moved(self) -> None:
        self._explorer.follow()
        if not self._describing and not self.dashboard.snapshot.is_glance:
            self._describing = True
            self.run_worker(self._describe())

    def _describe_again(self) -> None:
        """A detail quotes code, which can change while the snapshot does not."""

        def again() -> None:
            self._described = ()
            self.on_dashboard_moved()

        if (now := time.monotonic()) >= self._describe_again_at:
            self._describe_again_at = max(self._describe_again_at + _DESCRIBE_AGAIN_SECONDS, now)
            self.set_timer(self._describe_again_at - now + _FLUSH_SECONDS, again)

    async def _describe(self) -> None:
        """One detail is read at a time, and only the latest item's, however fast the cursor moves."""
        from ctx_tui.app.tui.empty import empty_detail

        board = self.dashboard
        try:
            while True:
                row, snapshot = board.pane.current, board.snapshot
                if self._described == (wanted := (row, board.shown, board.view.id, board.look)):
                    return
                self._described = wanted
                detail = (
                    await asyncio.to_thread(_detail, self.reader, snapshot, row.subject)
                    if row
                    else empty_detail(snapshot, board.panes["inbox"].waiting, board.view)
                )
                if row is board.pane.current or (
                    row and board.pane.current and row.id == board.pane.current.id
                ):
                    board.detail.show(detail, row.id if row else "")
        finally:
            self._describing = False

    async def _past_the_glance(self) -> None:
        if self.dashboard.snapshot.is_glance:
            read = await asyncio.to_thread(lambda: self._read(self.reader.quick_snapshot(routed_only=True)))
            if self.dashboard.snapshot.is_glance:
                self.on_snapshot_read(read)

    async def action_palette(self) -> None:
        await self._past_the_glance()
        self.action_command_palette()

    async def action_act(self, key: str) -> None:
        from ctx_tui.app.tui.actions import ACTIONS, choose, first_waiting

        if not any(action.key == key for action in ACTIONS):
            return
        board = self.dashboard
        await self._past_the_glance()
        waiting = [row.subject for row in board.panes["inbox"].rows]
        if (index := first_waiting(key, board.subjects, waiting, board.snapshot)) is not None:
            board.open(PANES[0])
            board.pane.selected.clear()
            board.step(index - board.pane.cursor)
        chosen = choose(key, board.subjects, board.snapshot)
        if isinstance(chosen, str):
            self._say(chosen)
        elif chosen.subjects and time.monotonic() - self._displaced_at < _SETTLE_SECONDS:
            self._say("That item has just gone. Check the cursor, then press the key again.")
        else:
            await self._preview(chosen, self.dashboard.pane.chosen)

    async def _preview(self, action: Action, rows: Sequence[Row]) -> None:
        from ctx_tui.app.tui.forms import form_for
        from ctx_tui.app.tui.preview import Preview

        board = self.dashboard
        form = form_for(action.id, [row.subject for row in rows], board.snapshot)
        names = ", ".join(row.title.lstrip("└ ") for row in rows) if action.subjects else ""
        about = (
            partial(_detail, self.reader, board.snapshot, rows[0].subject)
            if form.with_detail and len(rows) == 1
            else None
        )
        preview = Preview(f"{action.label.capitalize()} {names}", form, self.reader, board.look, about)
        self._settled = {row.id for row in rows}
        self.clear_notifications()
        await self.push_screen(preview, self._written)

    def _written(self, plan: Plan | None) -> None:
        from ctx_tui.state.repo import change

        if plan is not None:
            self.dashboard.pane.selected.clear()
            self._live.refresh(frozenset(str(edit.path) for edit in plan.edits))
            undo = " Undo with u." * (plan.recorded and plan.kind != "undo")
            done = "There was nothing to change." if change.is_empty(plan) else f"✓ {plan.title}.{undo}"
            self.notify(safe(done), markup=False, timeout=3)

    def _say(self, text: str) -> None:
        self.clear_notifications()
        self.notify(safe(text), severity="warning", markup=False)

    def action_open(self, name: str) -> None:
        self.clear_notifications()
        self.dashboard.open(VIEWS[name])

    def action_outline(self) -> None:
        row = self.dashboard.pane.current
        place = self._place(row)
        path = (getattr(row.subject, "indexed", "") or place.path) if row and place else ""
        if path.lower().endswith(MARKDOWN_SUFFIXES):
            self.dashboard.open(OUTLINE, path)
        else:
            self._say("z works on a Markdown file. Move the cursor to a doc or a ticket.")

    def action_cycle(self, step: int) -> None:
        view = self.dashboard.view
        self.dashboard.open(PANES[(PANES.index(view) + step) % len(PANES)] if view in PANES else PANES[0])

    def action_step(self, lines: int) -> None:
        self._displaced_at = 0
        self.dashboard.step(lines)

    def action_page(self, pages: int) -> None:
        board = self.dashboard
        board.step(pages * max((board.detail if board.zoomed else board.pane).size.height - 1, 1))

    def action_scroll_detail(self, lines: int) -> None:
        self.dashboard.detail.scroll_lines(lines)

    def action_zoom(self) -> None:
        self.dashboard.go_in()

    def action_back_out(self) -> None:
        if not self.dashboard.back_out() and self._start_on is not None:
            self.exit(BACK)

    def action_select(self) -> None:
        self.dashboard.pane.toggle_selection()
        self.dashboard.redraw()

    def action_filter(self) -> None:
        self.dashboard.start_typing()

    def action_reload(self) -> None:
        self._live.refresh()
        self._explorer.start_indexing()

    def action_switch_theme(self) -> None:
        self.theme = "ctx-light" if self.current_theme.dark else "ctx-dark"
        self.dashboard.set_look(self.look)

    async def action_help(self) -> None:
        from ctx_tui.app.tui.help import Help

        await self.push_screen(Help(self.dashboard.look))

    async def action_edit(self) -> None:
        from ctx_tui.app.tui.outside import editor_command
        from ctx_tui.state.details.describe import file_to_open

        row = self.dashboard.pane.current
        place = self._place(row)
        try:
            if row is None or place is None:
                raise Refusal("This has no file to open.")
            path = await asyncio.to_thread(file_to_open, self.reader, row.subject, place)
            command = await asyncio.to_thread(editor_command, path, place.line, os.environ)
            with self.suspend(), suppress(KeyboardInterrupt, OSError):
                subprocess.run(command, cwd=self.reader.workspace.root)
        except (Refusal, SuspendNotSupported) as error:
            self._say(str(error))

    def action_copy(self) -> None:
        from ctx_tui.app.tui.outside import copy_with_system_tool

        if text := "\n".join(self._reference(row) for row in self.dashboard.pane.chosen):
            self.copy_to_clipboard(text)
            self.run_worker(partial(copy_with_system_tool, text), thread=True)
            self.notify(f"Copied {safe(text)}", markup=False, timeout=2)

    def _place(self, row: Row | None) -> Place | None:
        from ctx_tui.state.details.places import place_of

        return place_of(self.dashboard.snapshot, row.subject) if row else None

    def _reference(self, row: Row) -> str:
        place = self._place(row)
        path = place.path + f":{place.line}" * (place.line > 1) if place else row.title
        return str(getattr(row.subject, "id", path))
