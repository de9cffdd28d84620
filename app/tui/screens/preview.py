"""The preview of an action: its fields and the plan they make.

Enter writes that plan, and esc writes nothing.
"""

import asyncio
from collections.abc import Callable, Iterator
from functools import cache
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.suggester import SuggestFromList
from textual.widgets import Input, Label

from ctx_tui.app.tui.base_app import DIALOG_BREAKPOINTS
from ctx_tui.app.tui.forms import REPAIR, Form
from ctx_tui.state.actions.context import Context, human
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
from ctx_tui.widgets.tick import Tick


class Preview(ModalScreen[Plan | None]):
    AUTO_FOCUS = "Input, Tick"
    HORIZONTAL_BREAKPOINTS = DIALOG_BREAKPOINTS
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "confirm"),
        Binding("escape,ctrl+c", "cancel"),
        Binding("down", "scroll(1)"),
        Binding("up", "scroll(-1)"),
        Binding("pagedown", "scroll(10)"),
        Binding("pageup", "scroll(-10)"),
    ]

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
        self._view = DetailView(id="plan")
        self._view.look = look
        self._acting: Context | None = None
        self._planned: tuple[dict[str, str], Plan | None] | None = None
        self._busy = asyncio.Lock()
        self._warning = warning
        self.is_writing = False

    def compose(self) -> ComposeResult:
        with self._dialog:
            if self._form.fields:
                with VerticalScroll(id="fields", can_focus=False):
                    yield from self._fields()
            yield self._view

    def _fields(self) -> Iterator[Tick | Horizontal]:
        width = max((len(field.label) for field in self._form.fields if not field.tick), default=0)
        for field in self._form.fields:
            if field.tick:
                yield Tick(field.label, bool(field.value), field.name)
            else:
                choices = ", ".join(field.suggestions[:8])
                suggester = SuggestFromList([safe(text) for text in field.suggestions])
                entry = Input(
                    safe(field.value),
                    placeholder=safe(f"such as {choices}") if field.is_choice and choices else "",
                    name=field.name,
                    suggester=suggester,
                    compact=True,
                    select_on_focus=not field.to_edit,
                )
                yield Horizontal(Label(Content(safe(field.label).ljust(width + 2))), entry)

    def _label(self) -> None:
        fields, plan = self._form.fields, self._planned[1] if self._planned else None
        completes = any(f.name == getattr(self.focused, "name", "") and f.suggestions for f in fields)
        ticks = " · space tick" * isinstance(self.focused, Tick) + " · → complete" * completes
        ticks += " · tab next" if len(fields) > 1 else ""
        keys = (
            f"enter confirm · esc cancel{ticks} · ↑↓ scroll"
            if plan or fields or not self._planned
            else "esc close"
        )
        self._dialog.border_title = Content(safe(one_line(plan.title if plan else self._title)))
        self._dialog.border_subtitle = Content(keys)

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

    def on_tick_changed(self) -> None:
        self._replan()

    def on_input_submitted(self) -> None:
        self.action_confirm()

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

    def _values(self) -> dict[str, str]:
        ticks = {str(tick.name): ("yes" if tick.value else "") for tick in self.query(Tick)}
        fields = {field.name: field for field in self._form.fields}
        return ticks | {
            str(each.name): fields[str(each.name)].meaning(each.value) for each in self.query(Input)
        }

    async def _current_plan(self) -> Plan | None:
        """The plan for what the fields hold now. It is the one on screen."""
        async with self._busy:
            values = self._values()
            if self._planned is None or self._planned[0] != values:
                plan, blocks = await asyncio.to_thread(self._make_plan, values)
                self._planned = values, plan
                about = (await asyncio.to_thread(self._about)).blocks if self._about else ()
                first, second = ((), blocks) if plan and not plan.remarks else (blocks[:1], blocks[1:])
                self._view.show(Detail("", (Text(self._warning, "bad"), *first, *about, *second)))
                self._label()
            return self._planned[1]

    def _make_plan(self, values: dict[str, str]) -> tuple[Plan | None, tuple[Block, ...]]:
        try:
            self._acting = self._acting or Context(self._reader, human(self._reader.workspace))
            plan = self._form.plan(self._acting, values)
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
            if plan and (plan is shown or plan.kind != REPAIR):  # a repair is never applied unseen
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
