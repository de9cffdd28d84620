"""The app: it keeps the dashboard fed, and turns keys into moves and actions."""

from __future__ import annotations

import asyncio
import gc
from collections.abc import Iterable
from functools import cached_property, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from textual import events
from textual.app import SystemCommand
from textual.message import Message
from textual.screen import Screen

from ctx_tui.app.tui.base_app import OVERLAY_STYLES, BaseApp
from ctx_tui.app.tui.idle_gc import IdleCollector
from ctx_tui.app.tui.keymap import keys
from ctx_tui.app.tui.screens.base import ActionScreen, key_of, move_for
from ctx_tui.app.tui.screens.dashboard import Dashboard
from ctx_tui.app.tui.views.base import unique
from ctx_tui.app.tui.views.registry import OUTLINE, PANES, VIEWS
from ctx_tui.state.repo import ui_priority
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.text import MARKDOWN_SUFFIXES, safe, shorten
from ctx_tui.state.snapshot.inbox import BLOCKING, InboxKind
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.widgets.row import Row

if TYPE_CHECKING:
    from ctx_tui.app.tui.action_runner import ActionRunner
    from ctx_tui.app.tui.detail_loader import DetailLoader
    from ctx_tui.app.tui.view_loader import ViewLoader
    from ctx_tui.state.details.kinds import Place
    from ctx_tui.state.repo.plan import Plan
    from ctx_tui.state.snapshot.live import Live

BACK = "back"
"""The result when esc leaves an app that the fleet opened."""

_FLUSH_SECONDS = 0.01
"""Long enough for the first frame to reach the terminal before other threads take the interpreter."""
INDEX_AFTER_SECONDS = 3
_PRELOAD_AFTER_SECONDS = 2
_COLLECT_AFTER_SECONDS = 0.25


def _preload_review() -> None:
    """Loading its code would take as long as all the rest of opening it."""
    import_module("ctx_tui.app.tui.screens.review")


class SnapshotRead(Message):
    def __init__(self, snapshot: Snapshot, rows: dict[str, list[Row]]) -> None:
        super().__init__()
        self.snapshot, self.rows = snapshot, rows


class CtxApp(BaseApp):
    def __init__(
        self,
        reader: Reader,
        first: Snapshot,
        theme: str = "dark",
        notice: str = "",
        start_on: str | None = None,
        start_key: str = "",
    ) -> None:
        """`start_on` is the inbox item that the fleet stepped in on.

        With `start_key`, that key is pressed on it, and closing the preview returns to the fleet.
        """
        super().__init__(theme)
        self.reader, self._start_on, self._start_key = reader, start_on, start_key
        self._first = self._read(first)
        self.dashboard = Dashboard(first, self._first.rows, self.look, notice, start_on or "")
        self._is_painted, self._collector = False, IdleCollector()

    def get_default_screen(self) -> Screen[None]:
        return self.dashboard

    def on_mount(self) -> None:
        self._announce(self._first)
        self.call_after_refresh(self._after_first_paint)

    async def _after_first_paint(self) -> None:
        gc.freeze()
        gc.enable()
        self._is_painted = True
        self.on_dashboard_moved()
        self.set_timer(_FLUSH_SECONDS, self._live.start)
        # Or the first dialog would have every sheet parsed again.
        self.set_timer(_FLUSH_SECONDS, partial(self.stylesheet.read, OVERLAY_STYLES))
        self.set_timer(INDEX_AFTER_SECONDS, self._view_loader.start_indexing)
        self.set_timer(_PRELOAD_AFTER_SECONDS, partial(self.run_worker, _preload_review, thread=True))
        if keys.remapped or keys.faults:
            self.run_worker(self._check_keys, thread=True)
        if self._start_key and not await self.runner.press(self.dashboard, self._start_key):
            self._start_key = ""

    def on_unmount(self) -> None:
        self._view_loader.stop()
        self._live.stop()

    def _check_keys(self) -> None:
        from ctx_tui.app.tui.key_check import key_faults

        if faults := key_faults():
            more = " `ctx-tui doctor` lists the rest." if len(faults) > 1 else ""
            self.call_later(self.warn, faults[0] + more)

    async def on_event(self, event: events.Event) -> None:
        """Keys are taken here, strictly in order, so that `/name⏎a` typed at speed means what it says."""
        if not isinstance(event, (events.Key, events.Paste)):
            await super().on_event(event)
            return
        self._collector.postpone()
        screen = self.screen
        if not isinstance(screen, ActionScreen) or screen.focused:
            await super().on_event(event)
        elif screen.is_typing:
            ui_priority.hold()
            screen.take_typing(event)
        elif isinstance(event, events.Key):
            ui_priority.hold()
            self.app_focus = True
            await self._take_key(screen, key_of(event))

    async def _take_key(self, screen: ActionScreen, key: str) -> None:
        if move := move_for(key, screen.MOVES):
            if move.id.startswith("cursor.") and not screen.snapshot.is_partial:
                self.runner.cursor_moved()
            await self.run_action(move.runs, screen)
        else:
            await self._complete_snapshot()
            await self.runner.press(screen, key)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Textual's own keys do nothing in a dialog."""
        return isinstance(self.screen, ActionScreen) or action in ("focus_next", "focus_previous")

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if isinstance(screen, ActionScreen):
            yield from self.runner.commands(screen)
            for move in (move for move in screen.MOVES if move.in_palette and move.id not in keys.withheld):
                about = f"Key: {key}" if (key := keys.first(move.id)) else ""
                yield SystemCommand(move.help, about, partial(self.run_action, move.runs, screen))

    def _read(self, snapshot: Snapshot) -> SnapshotRead:
        """Runs off the UI thread, but for the first paint."""
        if not snapshot.is_partial:
            import_module("ctx_tui.app.tui.action_runner")  # the footer is about to need the actions
        views = PANES if snapshot.is_partial else VIEWS.values()
        rows = {view.id: unique(view.rows(snapshot)) for view in views if view.rows}
        return SnapshotRead(snapshot, rows)

    def _notice(self, changed: frozenset[str] | None) -> None:
        """Runs off the UI thread."""
        self._view_loader.notice(changed)
        for screen in self.screen_stack[1:]:
            if isinstance(screen, ActionScreen):
                screen.call_later(screen.files_changed)

    def _show_warning(self, text: str) -> None:
        self.dashboard.warning = text
        self.call_later(self.dashboard.redraw)

    async def on_snapshot_read(self, message: SnapshotRead) -> None:
        ui_priority.hold()
        if message.snapshot.is_checked:
            self.set_timer(_COLLECT_AFTER_SECONDS, self._collector.collect_if_due)
        before = None if self.dashboard.is_behind else self.dashboard.pane.current
        self.dashboard.show(message.snapshot, message.rows)
        self._announce(message)
        for screen in self.screen_stack:
            if isinstance(screen, ActionScreen):
                screen.take_snapshot(message.snapshot)
        await self.runner.snapshot_shown(before, self.dashboard.pane.current)

    def _announce(self, message: SnapshotRead) -> None:
        inbox = message.rows["inbox"]
        urgent = {row.id: row for row in inbox if row.tag in BLOCKING or row.tag == InboxKind.FINISHED}
        if new := [urgent[key] for key in self.announce(message.snapshot.name, len(inbox), list(urgent))]:
            self.run_worker(self._call_human(new, message.snapshot))

    async def _call_human(self, rows: list[Row], snapshot: Snapshot) -> None:
        from ctx_tui.app.tui.notifications import is_being_watched

        unseen = await asyncio.to_thread(
            lambda: [row for row in rows if not is_being_watched(row.subject, snapshot)]
        )
        if unseen:
            what = "Blocked" if unseen[0].tag in BLOCKING else "Finished"
            text = f"{what}: {shorten(unseen[0].title, 80).rstrip('.')}"
            self.ring(snapshot.name, text)
            if not self.dashboard.panes["inbox"].display:
                self.warn(f"{text}. Press {keys.name('view.inbox')}.")

    def on_dashboard_moved(self) -> None:
        if self._is_painted:
            self._view_loader.follow()
            if not self.dashboard.snapshot.is_partial:
                self._detail_loader.follow()

    # The first paint does without these four and their imports.
    @cached_property
    def _live(self) -> Live:
        from ctx_tui.state.snapshot.live import Live

        return Live(
            self.reader,
            self._first.snapshot,
            lambda new: self.post_message(self._read(new)),
            self._show_warning,
            self._notice,
            checked=lambda: self.call_later(lambda: self._detail_loader.code_changed()),
        )

    @cached_property
    def _view_loader(self) -> ViewLoader:
        from ctx_tui.app.tui.view_loader import ViewLoader

        return ViewLoader(self, self.reader, self.dashboard, self._live.report)

    @cached_property
    def _detail_loader(self) -> DetailLoader:
        from ctx_tui.app.tui.detail_loader import DetailLoader

        return DetailLoader(self, self.reader, self.dashboard, lambda: self._live.refreshes)

    @cached_property
    def runner(self) -> ActionRunner:
        from ctx_tui.app.tui.action_runner import ActionRunner

        return ActionRunner(self, self._preview_closed)

    def stay_open(self) -> None:
        """There is something to read, so a closed preview does not return to the fleet."""
        self._start_key = ""

    def _preview_closed(self, plan: Plan | None) -> None:
        if self._start_key:
            self.exit(BACK)
        elif plan is not None:
            self._live.refresh(frozenset(str(edit.path) for edit in plan.edits))

    async def _complete_snapshot(self) -> None:
        if self.dashboard.snapshot.is_partial or self.dashboard.is_behind:
            read = await asyncio.to_thread(lambda: self._read(self.reader.quick_snapshot(routed_only=True)))
            if self.dashboard.snapshot.is_partial or self.dashboard.is_behind:
                await self.on_snapshot_read(read)
            self.dashboard.stop_seeking()

    async def action_palette(self) -> None:
        await self._complete_snapshot()
        self.action_command_palette()

    def warn(self, text: str) -> None:
        self.clear_notifications()
        self.notify(safe(text), severity="warning", markup=False)

    def action_outline(self) -> None:
        row = self.dashboard.pane.current
        place = self._place(row)
        path = (getattr(row.subject, "indexed", "") or place.path) if row and place else ""
        if path.lower().endswith(MARKDOWN_SUFFIXES):
            self.dashboard.open(OUTLINE, path)
        else:
            self.warn(
                keys.spell("{item.outline} works on a Markdown file. Move the cursor to a doc or a ticket.")
            )

    def action_back_out(self) -> None:
        if not self.dashboard.back_out() and self._start_on is not None:
            self.exit(BACK)

    def action_reload(self) -> None:
        self._live.refresh()
        self._view_loader.start_indexing()

    def action_switch_theme(self) -> None:
        self.theme = "ctx-light" if self.current_theme.dark else "ctx-dark"
        self.dashboard.set_look(self.look)

    async def action_help(self) -> None:
        from ctx_tui.app.tui.screens.help import Help

        await self.push_screen(Help(self.screen if isinstance(self.screen, ActionScreen) else self.dashboard))

    async def action_edit(self) -> None:
        from ctx_tui.app.tui.editor import edit_file
        from ctx_tui.state.details.kinds import file_to_open

        row = self.dashboard.pane.current
        place = self._place(row)
        try:
            if row is None or place is None:
                raise Refusal("This has no file to open.")
            path = await asyncio.to_thread(file_to_open, self.reader, row.subject, place)
            edit_file(self, path, place.line, self.reader.workspace.root)
        except Refusal as error:
            self.warn(str(error))

    def action_copy(self) -> None:
        if text := "\n".join(self._reference(row) for row in self.dashboard.pane.chosen):
            self.copy(text)
            self.notify(f"Copied {safe(text)}", markup=False, timeout=2)

    def copy(self, text: str) -> None:
        from ctx_tui.app.tui.clipboard import copy_with_system_tool

        self.copy_to_clipboard(text)
        self.run_worker(partial(copy_with_system_tool, text), thread=True)

    def _place(self, row: Row | None) -> Place | None:
        from ctx_tui.state.details.kinds import place_of

        return place_of(self.dashboard.snapshot, row.subject) if row else None

    def _reference(self, row: Row) -> str:
        place = self._place(row)
        path = place.path + (f":{place.line}" if place.line > 1 else "") if place else row.title
        return str(getattr(row.subject, "id", path))
