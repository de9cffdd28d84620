"""A checkbox that reads the same without colour, and leaves enter to its dialog."""

from textual import events
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from ctx_tui.state.repo.text import one_line, safe


class Checkbox(Widget, can_focus=True):
    class Changed(Message):
        pass

    def __init__(self, label: str, value: bool) -> None:
        super().__init__()
        self._label, self.value = safe(one_line(label)), value

    def render(self) -> Content:
        return Content(f"[{'x' if self.value else ' '}] {self._label}")

    def on_key(self, event: events.Key) -> None:
        """Not a binding, which would go to whatever has the focus by the time that it is looked up."""
        if event.key == "space":
            event.stop()
            self.action_toggle_tick()

    def on_click(self) -> None:
        self.action_toggle_tick()

    def action_toggle_tick(self) -> None:
        self.value = not self.value
        self.refresh()
        self.post_message(self.Changed())
