"""The help screen, drawn from the action table."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen

from ctx_tui.app.tui.actions import key_reference
from ctx_tui.app.tui.base_app import DIALOG_BREAKPOINTS
from ctx_tui.state.details.blocks import Detail, Heading, fields
from ctx_tui.widgets.detail_view import DetailView
from ctx_tui.widgets.look import Look


class Help(ModalScreen[None]):
    HORIZONTAL_BREAKPOINTS = DIALOG_BREAKPOINTS
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,question_mark,enter,ctrl+c", "dismiss"),
        Binding("down,j", "scroll(1)"),
        Binding("up,k", "scroll(-1)"),
        Binding("pagedown,space", "scroll(10)"),
        Binding("pageup", "scroll(-10)"),
    ]

    def __init__(self, look: Look) -> None:
        super().__init__()
        self._view = DetailView(id="plan")
        self._view.look = look

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as dialog:
            dialog.border_title, dialog.border_subtitle = "Keys", "esc close · ↑↓ scroll"
            yield self._view

    def on_mount(self) -> None:
        groups = key_reference().items()
        self._view.show(
            Detail("", tuple(block for name, keys in groups for block in (Heading(name), fields(*keys))))
        )

    def action_scroll(self, lines: int) -> None:
        self._view.scroll_lines(lines)
