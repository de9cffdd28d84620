"""Lines of Rich text that are already drawn, such as a command's output."""

from collections.abc import Sequence

from rich.text import Text
from textual.strip import Strip

from ctx_tui.widgets.lines import LineView
from ctx_tui.widgets.strips import strip_of


class TextLines(LineView):
    def __init__(self, *, id: str) -> None:
        super().__init__(id=id)
        self._lines: Sequence[Text] = ()

    def show(self, lines: Sequence[Text], *, follow: bool = False) -> None:
        """With `follow`, the end stays in view unless the reader has scrolled away from it."""
        was_at_end, self._lines = self.scroll_y >= self.max_scroll_y, lines
        self.set_line_count(len(lines))
        if follow and was_at_end:
            self.scroll_to(y=len(lines), animate=False, immediate=True, force=True)
        self.refresh()

    def line_at(self, index: int, width: int) -> Strip:
        return strip_of(self._lines[index]) if index < len(self._lines) else Strip([])
