"""The help screen, drawn from the action table."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen

from ctx_tui.app.tui.base_app import DIALOG_BREAKPOINTS, OVERLAY_STYLES
from ctx_tui.app.tui.key_reference import key_reference
from ctx_tui.app.tui.keymap import keys
from ctx_tui.app.tui.screens.base import ActionScreen
from ctx_tui.state.details.blocks import Block, Detail, Heading, fields
from ctx_tui.widgets.detail_view import DetailView


class Help(ModalScreen[None]):
    CSS_PATH = OVERLAY_STYLES
    HORIZONTAL_BREAKPOINTS = DIALOG_BREAKPOINTS
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,question_mark,enter,ctrl+c", "dismiss"),
        Binding("down,j", "scroll(1)"),
        Binding("up,k", "scroll(-1)"),
        Binding("pagedown,space", "scroll(10)"),
        Binding("pageup", "scroll(-10)"),
    ]

    def __init__(self, about: ActionScreen) -> None:
        super().__init__()
        self._view = DetailView(id="plan")
        self._view.look, self._groups = about.look, key_reference(type(about), about.subjects)

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as dialog:
            dialog.border_title, dialog.border_subtitle = "Keys", "esc close · ↑↓ scroll"
            yield self._view

    def on_mount(self) -> None:
        blocks: list[Block] = []
        for heading, meanings in self._groups.items():
            rows = (
                (" ".join(keys.of(id)) or "palette", meaning)
                for id, meaning in meanings.items()
                if id not in keys.withheld
            )
            blocks += [Heading(heading), fields(*rows)]
        self._view.show(Detail("", tuple(blocks)))

    def action_scroll(self, lines: int) -> None:
        self._view.scroll_lines(lines)
