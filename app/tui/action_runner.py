"""Turns an action's key into a preview, and reports what was written."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from textual.app import SystemCommand
from textual.notifications import SeverityLevel

from ctx_tui.app.tui.actions.base import Action, Choice, choose, obstacle
from ctx_tui.app.tui.actions.registry import actions_of
from ctx_tui.app.tui.detail_loader import detail_of
from ctx_tui.app.tui.keymap import keys
from ctx_tui.state.actions.context import Context
from ctx_tui.state.gate.gates import Gate
from ctx_tui.state.repo import change
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.text import safe

if TYPE_CHECKING:
    from ctx_tui.app.tui.app import CtxApp
    from ctx_tui.app.tui.screens.base import ActionScreen
    from ctx_tui.app.tui.screens.preview import Preview
    from ctx_tui.state.repo.plan import Plan
    from ctx_tui.widgets.row import Row

_SETTLE_SECONDS = 0.4
"""After someone else removes the item under the cursor, a key this soon was meant for that item."""
_MARKS = {True: "✓", False: "✗", None: "?"}
_SEVERITIES: dict[bool | None, SeverityLevel] = {True: "information", False: "error", None: "warning"}


@dataclass(frozen=True)
class _OpenPreview:
    preview: Preview
    screen: ActionScreen
    action: Action[Any]
    rows: Sequence[Row]


class ActionRunner:
    def __init__(self, app: CtxApp, closed: Callable[[Plan | None], None]) -> None:
        """`closed` hears of each preview that closes, with the plan if it was written."""
        self._app, self._closed = app, closed
        self._open: _OpenPreview | None = None
        self._displaced_at = 0.0

    async def press(self, screen: ActionScreen, key: str) -> bool:
        """Whether an action began."""
        bound = [action for action in actions_of(screen.OFFERS) if key in keys.of(action.id)]
        if not bound:
            return False
        means_something = any(action.fits(subject) for action in bound for subject in screen.subjects)
        if len(screen.chosen) <= 1 and not means_something:
            seekers = [action for action in bound if action.seeks]
            screen.seek(lambda subject: any(not obstacle(a, [subject], screen.snapshot) for a in seekers))
        chosen = choose(bound, screen.subjects, screen.snapshot)
        if isinstance(chosen, str):
            self._app.warn(chosen)
        elif chosen.on and time.monotonic() - self._displaced_at < _SETTLE_SECONDS:
            self._app.warn("That item has just gone. Check the cursor, then press the key again.")
        else:
            await self.begin(screen, chosen, screen.chosen)
            return True
        return False

    def commands(self, screen: ActionScreen) -> Iterator[SystemCommand]:
        """For the palette."""
        for action in actions_of(screen.OFFERS):
            title = f"{action.label.capitalize()}: {action.help[0].lower()}{action.help[1:]}"
            if reason := obstacle(action, screen.subjects, screen.snapshot):
                warn = partial(self._app.warn, f"Cannot {action.label}: {reason}.")
                yield SystemCommand(
                    title, safe(f"Unavailable: {reason}").replace("[", "("), warn, discover=False
                )
            else:
                about = f"Key: {action.key}" if action.key else ""
                yield SystemCommand(title, about, partial(self.begin, screen, action, screen.chosen))

    def dialog_closed(self) -> None:
        """One that an action opened for itself."""
        self._closed(None)

    def cursor_moved(self) -> None:
        self._displaced_at = 0

    async def snapshot_shown(self, before: Row | None, after: Row | None) -> None:
        """The rows are those under the dashboard's cursor."""
        decided = self._open.rows if self._open else ()
        if before and after and before.id not in (after.id, *(row.id for row in decided)):
            self._displaced_at = time.monotonic()
        await self._follow_attestation()

    async def _follow_attestation(self) -> None:
        """An agent that was denied often attests while the human is already looking at it."""
        if (opened := self._open) is None or not opened.preview.is_active:
            return
        shown = opened.rows[0].subject if opened.rows and opened.action.on else None
        if not isinstance(shown, Gate) or opened.preview.is_writing:
            return
        for row in self._app.dashboard.panes["gates"].all_rows:
            if isinstance(row.subject, Gate) and row.subject.attests_for(shown):
                await self._app.pop_screen()
                await self.begin(opened.screen, opened.action, [row], "Its attestation has just arrived.")

    async def begin(
        self, screen: ActionScreen, action: Action[Any], rows: Sequence[Row], warning: str = ""
    ) -> None:
        from ctx_tui.app.tui.screens.preview import Preview

        app, choice = self._app, Choice([row.subject for row in rows], screen.snapshot)
        app.clear_notifications()
        if action.run:
            try:
                await action.run(app, choice)
            except Refusal as error:
                app.warn(str(error))
        elif action.form:
            await screen.settled()
            form = action.form(choice)
            about = partial(form.about, app.reader) if form.about else None
            if form.with_detail and len(rows) == 1:
                about = partial(detail_of, app.reader, choice.snapshot, choice.item)
            names = ", ".join(row.title.lstrip("└ ") for row in rows) if action.on else ""
            preview = Preview(
                f"{action.label.capitalize()} {names}", form, app.reader, screen.look, about, warning
            )
            self._open = _OpenPreview(preview, screen, action, rows)
            await app.push_screen(preview, partial(self._report, screen))

    async def write(self, make_plan: Callable[[Context], Plan]) -> None:
        """For an action that needs no preview."""
        reader = self._app.reader
        plan = await asyncio.to_thread(
            change.commit, reader.workspace, lambda: make_plan(Context.of_human(reader))
        )
        self._report(self._app.dashboard, plan)

    def _report(self, screen: ActionScreen, plan: Plan | None) -> None:
        if plan is not None:
            screen.after_writing()
            if plan.kind is PlanKind.TICKET_NEW and self._open and self._open.action.id == plan.kind:
                self._app.dashboard.seek_ticket(str(plan.result["work_item"]))
        if plan is not None and not change.is_only_its_outcome(plan):
            undo = (
                keys.spell(" Undo with {undo}.") if plan.recorded and plan.kind is not PlanKind.UNDO else ""
            )
            done = "There was nothing to change." if change.is_empty(plan) else f"✓ {plan.title}.{undo}"
            self._app.notify(safe(done), markup=False, timeout=3)
        if plan is not None and plan.then:
            self._app.run_worker(self._follow_up(plan))
        else:
            self._closed(plan)

    async def _follow_up(self, plan: Plan) -> None:
        """Only what was seen to work gets a tick."""
        for outcome in await asyncio.to_thread(change.follow_up, plan):
            text = f"{_MARKS[outcome.confirmed]} {outcome.text}"
            if not outcome.confirmed:
                self._app.stay_open()
            if outcome.to_paste:
                self._app.copy(outcome.to_paste)
            elif plan.kind is PlanKind.AGENT_START and outcome.confirmed is None:
                text += keys.spell(" {agent.jump} goes there.")
            severity = _SEVERITIES[outcome.confirmed]
            self._app.notify(
                safe(text), markup=False, severity=severity, timeout=4 if outcome.confirmed else 20
            )
        self._closed(plan)
