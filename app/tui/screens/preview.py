"""The preview of an action: its fields and the plan they make.

Enter writes that plan, and esc writes nothing.
"""

import asyncio
from collections.abc import Callable
from functools import cache

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from ctx_tui.app.tui.actions.form import Answers, Form
from ctx_tui.app.tui.screens.dialog import FormDialog
from ctx_tui.app.tui.screens.fields import FieldList
from ctx_tui.state.actions.context import Context
from ctx_tui.state.details.blocks import Block, Detail, Text
from ctx_tui.state.details.plans import plan_detail
from ctx_tui.state.repo import change
from ctx_tui.state.repo.errors import Conflict, Refusal, Unfilled
from ctx_tui.state.repo.logs import log_unexpected
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.text import one_line, safe
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.widgets.detail_view import DetailView
from ctx_tui.widgets.look import Look

_MOST_HINTS = 5


class Preview(FormDialog[Plan | None]):
    AUTO_FOCUS = "Input, ProseInput, Checkbox"

    def __init__(
        self,
        title: str,
        form: Form,
        reader: Reader,
        look: Look,
        about: Callable[[], Detail] | None,
        warning: str = "",
    ) -> None:
        super().__init__()
        self._title, self._form, self._reader, self._about = title, form, reader, about and cache(about)
        self._dialog = Vertical(id="dialog")
        self._fields = FieldList(form.fields)
        self._view = DetailView(id="plan")
        self._view.look = look
        self._acting: Context | None = None
        self._planned: tuple[Answers, Plan | None] | None = None
        self._busy = asyncio.Lock()
        self._warning = warning
        self.is_writing = False

    def compose(self) -> ComposeResult:
        with self._dialog:
            if self._form.fields:
                yield self._fields
            yield self._view

    def _label(self) -> None:
        plan = self._planned[1] if self._planned else None
        hints = ["enter confirm", "esc cancel", *self._fields.hints(self.focused)]
        if len(hints) < _MOST_HINTS:
            hints.append("↑↓ scroll")
        can_confirm = plan or self._form.fields or not self._planned
        self._dialog.border_title = Content(safe(one_line(plan.title if plan else self._title)))
        self._dialog.border_subtitle = Content(" · ".join(hints) if can_confirm else "esc close")

    def on_key(self, event: events.Key) -> None:
        """Keys typed ahead would act on an item that nobody has seen."""
        if self.is_writing and event.is_printable:
            self.notify("A key pressed during the write was ignored.", severity="warning")

    def on_mount(self) -> None:
        self._label()
        self._view.show(Detail("", (Text("Working it out…", "muted"),)))
        self._replan()

    def on_descendant_focus(self) -> None:
        self._label()

    def on_input_changed(self) -> None:
        self._replan()

    def on_checkbox_changed(self) -> None:
        self._replan()

    def on_text_area_changed(self) -> None:
        self._replan()

    def action_scroll(self, lines: int) -> None:
        self._view.scroll_lines(lines)

    def action_cancel(self) -> None:
        if not self.is_writing:
            self.dismiss(None)

    def action_confirm(self) -> None:
        if not self.is_writing:
            self.is_writing = True
            self.run_worker(self._confirm())

    def _replan(self) -> None:
        self.run_worker(self._current_plan())

    async def _current_plan(self) -> Plan | None:
        """The plan for what the fields hold now. It is the one on screen."""
        async with self._busy:
            answers = self._fields.answers()
            if self._planned is None or self._planned[0] != answers:
                plan, blocks = await asyncio.to_thread(self._make_plan, answers)
                self._planned = answers, plan
                about = (await asyncio.to_thread(self._about)).blocks if self._about else ()
                first, second = ((), blocks) if plan and not plan.remarks else (blocks[:1], blocks[1:])
                self._view.show(Detail("", (Text(self._warning, "bad"), *first, *about, *second)))
                self._label()
            return self._planned[1]

    def _make_plan(self, answers: Answers) -> tuple[Plan | None, tuple[Block, ...]]:
        try:
            self._acting = self._acting or Context.of_human(self._reader)
            plan = self._form.plan(self._acting, answers)
        except Refusal as error:
            return None, (Text(str(error), "muted" if isinstance(error, Unfilled) else "bad"),)
        except Exception as error:
            return None, (Text(log_unexpected(error), "bad"),)
        return plan, (
            *plan_detail(plan).blocks,
            *([Text("There is nothing to change.", "muted")] if change.is_empty(plan) else []),
        )

    async def _confirm(self) -> None:
        shown = self._planned[1] if self._planned else None
        plan = await self._current_plan()
        try:
            if plan and (plan is shown or not self._form.must_be_seen(plan)):
                await asyncio.to_thread(change.apply, self._reader.workspace, plan)
                self.dismiss(plan)
                return
        except Refusal as error:
            again = (
                " Nothing was written. This is how things stand now." if isinstance(error, Conflict) else ""
            )
            self._warning, self._acting, self._planned, self._about = f"{error}{again}", None, None, None
            await self._current_plan()
        self.is_writing = False
