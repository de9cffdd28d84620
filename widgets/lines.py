"""A scrolling view that draws only its visible lines."""

from rich.style import Style
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip


class LineView(ScrollView, can_focus=False):
    _frame = (0, 0, Style())

    def line_at(self, index: int, width: int) -> Strip:
        raise NotImplementedError

    def set_line_count(self, count: int) -> None:
        """A new virtual size lays the whole screen out again, so that is kept for when a scrollbar comes or
        goes.
        """
        height = self.scrollable_content_region.height
        if min(count, self.virtual_size.height) > height > 0 and self.scroll_y <= count - height:
            self.set_reactive(ScrollView.virtual_size, Size(0, count))
            self.vertical_scrollbar.window_virtual_size = count
        elif max(count, self.virtual_size.height) <= height:
            self.set_reactive(ScrollView.virtual_size, Size(0, count))
        else:
            self.virtual_size = Size(0, count)

    def render_lines(self, crop: Region) -> list[Strip]:
        self._frame = round(self.scroll_y), self.scrollable_content_region.width, self.rich_style
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        top, width, style = self._frame
        return self.line_at(top + y, width).adjust_cell_length(width).apply_style(style)
