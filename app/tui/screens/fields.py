"""A form's fields on screen, and the answers that they hold."""

from collections.abc import Sequence
from typing import Any

from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.suggester import SuggestFromList
from textual.widget import Widget
from textual.widgets import Label

from ctx_tui.app.tui.actions.form import Answers, Field, Line, Tick
from ctx_tui.app.tui.keymap import keys
from ctx_tui.state.repo.text import one_line, safe
from ctx_tui.widgets.checkbox import Checkbox
from ctx_tui.widgets.text_fields import LineInput, ProseInput

FieldWidget = Checkbox | LineInput | ProseInput
_CHOICES_NAMED = 8


def _widget_for(field: Field[Any]) -> FieldWidget:
    if isinstance(field, Tick):
        return Checkbox(field.label, field.value)
    if not isinstance(field, Line):
        return ProseInput(field.value, keys.of("field.newline"), keys.of("field.editor"))
    choices = ", ".join(field.suggestions[:_CHOICES_NAMED])
    return LineInput(
        safe(one_line(field.value)),
        placeholder=safe(f"such as {choices}") if field.is_choice and choices else "",
        suggester=SuggestFromList([safe(text) for text in field.suggestions]),
        compact=True,
        select_on_focus=not field.to_edit,
    )


def _held(widget: FieldWidget) -> object:
    return widget.text if isinstance(widget, ProseInput) else widget.value


class FieldList(VerticalScroll, can_focus=False):
    def __init__(self, fields: Sequence[Field[Any]]) -> None:
        super().__init__(id="fields")
        self._inputs = {field: _widget_for(field) for field in fields}
        self._at_first = {field: _held(widget) for field, widget in self._inputs.items()}

    def compose(self) -> ComposeResult:
        width = max((len(field.label) for field in self._inputs if not isinstance(field, Tick)), default=0)
        for field, widget in self._inputs.items():
            if isinstance(widget, Checkbox):
                yield widget
            else:
                yield Horizontal(Label(Content(safe(field.label).ljust(width + 2))), widget)

    def answers(self) -> Answers:
        changed: dict[Field[Any], object] = {}
        for field, widget in self._inputs.items():
            if (held := _held(widget)) != self._at_first[field]:
                changed[field] = field.meaning(str(held)) if isinstance(field, Line) else held
        return Answers(changed)

    def hints(self, focused: Widget | None) -> list[str]:
        """The keys that the focused field adds."""
        field = next((field for field, widget in self._inputs.items() if widget is focused), None)
        hints = ["tab next"] if len(self._inputs) > 1 else []
        if isinstance(field, Tick):
            return ["space tick", *hints]
        if isinstance(field, Line):
            return ["→ complete", *hints] if field.suggestions else hints
        named = (("field.newline", "new line"), ("field.editor", "editor")) if field else ()
        return [*(f"{keys.first(id)} {label}" for id, label in named if keys.first(id)), *hints]
