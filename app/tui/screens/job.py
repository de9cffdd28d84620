"""A dialog for work that takes a while: what it will do, its output as it comes, and how it ended."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from rich.text import Text as RichText
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from ctx_tui.app.tui.actions.form import Answers, Field
from ctx_tui.app.tui.screens.base import key_of
from ctx_tui.app.tui.screens.dialog import FormDialog
from ctx_tui.app.tui.screens.fields import FieldList
from ctx_tui.state.details.blocks import Block, Detail, Text
from ctx_tui.state.repo.logs import explained
from ctx_tui.state.repo.text import one_line, safe
from ctx_tui.state.review.running import JobWatcher
from ctx_tui.widgets.detail_view import DetailView
from ctx_tui.widgets.look import Look
from ctx_tui.widgets.text_lines import TextLines

T = TypeVar("T")

ENTER, ESCAPE = "enter", "esc"

_KEPT_LINES = 5000
_REDRAW_SECONDS = 0.1


@dataclass(frozen=True)
class Question:
    title: str
    blocks: Sequence[Block]
    choices: Mapping[str, str]
    """Each key with its label. Esc is always a choice."""
    fields: Sequence[Field[Any]] = ()


class JobDialog(FormDialog[None]):
    """`steps` leads the human through the job, by `ask` and `follow`. The dialog closes when it returns."""

    AUTO_FOCUS = ""

    def __init__(self, title: str, look: Look, steps: Callable[["JobDialog"], Awaitable[None]]) -> None:
        super().__init__()
        self._dialog, self._view, self._output = (
            Vertical(id="dialog"),
            DetailView(id="plan"),
            TextLines(id="output"),
        )
        self._title, self._look, self._steps = title, look, steps
        self._view.look, self._output.display = look, False
        self.answers = Answers({})
        self._question: tuple[Question, asyncio.Future[str]] | None = None
        self._watcher: JobWatcher | None = None
        self._said, self._lines = deque[str](maxlen=_KEPT_LINES), deque[RichText](maxlen=_KEPT_LINES)
        self._is_unwanted = False

    def compose(self) -> ComposeResult:
        with self._dialog:
            yield from (self._view, self._output)

    def on_mount(self) -> None:
        self._label(self._title, f"{ESCAPE} cancel")
        self._view.show(Detail("", (Text("Working it out…", "muted"),)))
        self.set_interval(_REDRAW_SECONDS, self._show_output)
        self.run_worker(self._lead())

    def on_unmount(self) -> None:
        if self._watcher:
            self._watcher.cancelled.set()

    async def _lead(self) -> None:
        try:
            await self._steps(self)
        except Exception as error:
            await self.ask(Question(self._title, [Text(explained(error), "bad")], {}))
        self.dismiss()

    def _label(self, title: str, hints: str) -> None:
        self._dialog.border_title, self._dialog.border_subtitle = (
            Content(safe(one_line(title))),
            Content(hints),
        )

    async def ask(self, question: Question) -> str:
        """A key counts only once the question is on screen, but for esc."""
        if self._is_unwanted:
            return ESCAPE
        self._show_output()
        fields = FieldList(question.fields)
        if question.fields:
            await self._dialog.mount(fields, before=0)
            self.focus_next()
        self._view.display = True
        self.set_class(self._output.display, "-with-output")
        self._view.show(Detail("", tuple(question.blocks)), question.title)
        choices = dict(question.choices)
        if "close" not in choices.values():
            choices.setdefault(ESCAPE, "close")
        hints = [*(f"{key} {label}" for key, label in choices.items()), *fields.hints(self.focused)[-1:]]
        self._label(question.title, " · ".join((*hints, "↑↓ scroll")))
        self._question = question, asyncio.get_running_loop().create_future()
        try:
            return await self._question[1]
        finally:
            self._question = None
            if question.fields:
                self.answers = fields.answers()
                self.set_focus(None)
                fields.remove()

    async def follow(self, title: str, job: Callable[[JobWatcher], T]) -> T:
        """Run it on a thread, with its output on screen. Esc cancels it."""
        self._watcher = JobWatcher(self._said.append)
        if self._is_unwanted:
            self._watcher.cancelled.set()
        self._lines.clear()
        self._view.display, self._output.display = False, True
        self._label(title, f"{ESCAPE} cancel · ↑↓ scroll")
        try:
            return await asyncio.to_thread(job, self._watcher)
        except asyncio.CancelledError:  # the app is ending
            self._watcher.cancelled.set()
            raise
        finally:
            self._watcher = None

    def hide_output(self) -> None:
        self._output.display = False

    def _show_output(self) -> None:
        if not self._said:
            return
        width = max(self._dialog.size.width - 1, 20)
        for line in [safe(self._said.popleft()[: 20 * width]) for _ in range(len(self._said))]:
            style = self._look.tone("accent" if line.startswith("$ ") else "")
            self._lines.extend(
                RichText(line[at : at + width], style) for at in range(0, len(line) or 1, width)
            )
        self._output.show(list(self._lines), follow=True)

    def action_confirm(self) -> None:
        self._choose(ENTER)

    def action_cancel(self) -> None:
        self._choose(ESCAPE)

    def _choose(self, key: str) -> None:
        if self._question:
            question, answer = self._question
            if not answer.done() and (key == ESCAPE or key in question.choices):
                answer.set_result(key)
        elif key == ESCAPE and self._watcher:
            self._watcher.cancelled.set()
        elif key == ESCAPE:
            self._is_unwanted = True

    def action_scroll(self, lines: int) -> None:
        if self._output.display:
            self._output.scroll_relative(y=lines, animate=False, immediate=True)
        else:
            self._view.scroll_lines(lines)

    def on_key(self, event: events.Key) -> None:
        if self.focused is None and event.key not in ("enter", "escape"):
            self._choose(key_of(event))
