"""What the dialogs that hold a form's fields share."""

from typing import ClassVar, TypeVar

from textual.binding import Binding, BindingType
from textual.screen import ModalScreen

from ctx_tui.app.tui.base_app import DIALOG_BREAKPOINTS, OVERLAY_STYLES
from ctx_tui.app.tui.editor import edited_text
from ctx_tui.widgets.text_fields import ProseInput

T = TypeVar("T")


class FormDialog(ModalScreen[T]):
    """A subclass has the actions `confirm`, `cancel` and `scroll`."""

    CSS_PATH = OVERLAY_STYLES
    HORIZONTAL_BREAKPOINTS = DIALOG_BREAKPOINTS
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "confirm"),
        Binding("escape,ctrl+c", "cancel"),
        Binding("tab", "app.focus_next", priority=True),
        Binding("shift+tab", "app.focus_previous", priority=True),
        Binding("down", "scroll(1)"),
        Binding("up", "scroll(-1)"),
        Binding("pagedown", "scroll(10)"),
        Binding("pageup", "scroll(-10)"),
    ]

    def action_confirm(self) -> None:
        raise NotImplementedError

    def on_prose_input_submitted(self) -> None:
        self.action_confirm()

    def on_input_submitted(self) -> None:
        self.action_confirm()

    def on_prose_input_editor_wanted(self, message: ProseInput.EditorWanted) -> None:
        if (text := edited_text(self.app, message.field.text)) != message.field.text:
            message.field.replace_all(text)
