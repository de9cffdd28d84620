"""One line of styled pieces: the status line, the strip of panes, and the footer."""

from collections.abc import Sequence

from rich.text import Text
from textual.strip import Strip
from textual.widget import Widget

from ctx_tui.widgets.strips import strip_of


class Bar(Widget):
    """The right side is always shown. Pieces on the left drop off from the end until the line fits."""

    def __init__(self, *, id: str) -> None:
        super().__init__(id=id)
        self._left: Sequence[Text] = ()
        self._right, self._gap = Text(), ""

    def show(self, left: Sequence[Text], right: Text | None = None, gap: str = "   ") -> None:
        before, right = [*self._left, self._right], right or Text()
        if [(text, text.style) for text in (*left, right)] != [(text, text.style) for text in before]:
            self.refresh()
        self._left, self._right, self._gap = left, right, gap

    def render_line(self, y: int) -> Strip:
        room, pieces = self.size.width - self._right.cell_len - 2, list(self._left)
        while len(pieces) > 1 and Text(self._gap).join(pieces).cell_len >= room:
            pieces.pop()
        left = Text(self._gap).join(pieces)
        left.truncate(max(room, 0), overflow="ellipsis", pad=True)
        line = Text.assemble(" ", left, self._right)
        return strip_of(line).adjust_cell_length(self.size.width).apply_style(self.rich_style)
