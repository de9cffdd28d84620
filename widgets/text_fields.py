"""The fields that text is typed into. Neither drops any of a paste."""

from collections.abc import Collection

from textual import events
from textual.actions import SkipAction
from textual.message import Message
from textual.widgets import Input, TextArea

from ctx_tui.state.repo.text import one_line, safe


def typable(text: str) -> str:
    """Terminals paste a line break as a carriage return."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return "\n".join("\t".join(map(safe, line.split("\t"))) for line in lines)


class LineInput(Input):
    def on_paste(self, event: events.Paste) -> None:
        if len(event.text.splitlines()) > 1:
            event.text = one_line(event.text)
        event.text = safe(event.text.rstrip("\r\n"))


class ProseInput(TextArea):
    """Several lines. Enter is left to the dialog, and so are the arrows at its first and last line."""

    class Submitted(Message):
        pass

    class EditorWanted(Message):
        def __init__(self, field: "ProseInput") -> None:
            super().__init__()
            self.field = field

    def __init__(self, text: str, newline_keys: Collection[str], editor_keys: Collection[str]) -> None:
        super().__init__(typable(text), compact=True, highlight_cursor_line=False)
        self._newline_keys, self._editor_keys = newline_keys, editor_keys

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    def on_key(self, event: events.Key) -> None:
        if event.key in self._newline_keys:
            self.replace("\n", *self.selection, maintain_selection_offset=False)
        elif event.key in self._editor_keys:
            self.post_message(self.EditorWanted(self))
        elif event.key == "enter":
            self.post_message(self.Submitted())
        else:
            return
        event.stop()
        event.prevent_default()

    def on_paste(self, event: events.Paste) -> None:
        event.text = typable(event.text)

    def replace_all(self, text: str) -> None:
        self.replace(typable(text), (0, 0), self.document.end, maintain_selection_offset=False)

    def action_cursor_up(self, select: bool = False) -> None:
        if self.navigator.is_first_wrapped_line(self.cursor_location) and not select:
            raise SkipAction
        super().action_cursor_up(select)

    def action_cursor_down(self, select: bool = False) -> None:
        if self.navigator.is_last_wrapped_line(self.cursor_location) and not select:
            raise SkipAction
        super().action_cursor_down(select)

    def action_cursor_page_up(self) -> None:
        raise SkipAction

    def action_cursor_page_down(self) -> None:
        raise SkipAction
