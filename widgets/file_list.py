"""The files of a review, each with its tick and its counts."""

from collections import Counter
from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.message import Message
from textual.strip import Strip

from ctx_tui.state.code.diff import Status
from ctx_tui.state.repo.text import safe
from ctx_tui.state.snapshot.review import Review
from ctx_tui.widgets.lines import LineView
from ctx_tui.widgets.look import PLAIN_LOOK
from ctx_tui.widgets.strips import strip_of

_MOST_CACHED = 300
_LETTERS = {Status.ADDED: "A", Status.MODIFIED: "M", Status.DELETED: "D", Status.RENAMED: "R"}


def end_of_path(path: str, width: int) -> str:
    """A path that is too long keeps its end, which says the most."""
    path = safe(path).replace("\n", " ")
    if cell_len(path) <= width:
        return path
    path = path[-width:]
    while path and cell_len(path) >= width:
        path = path[1:]
    return f"…{path}"


class FileList(LineView):
    class Clicked(Message):
        def __init__(self, path: str) -> None:
            super().__init__()
            self.path = path

    def __init__(self, review: Review, *, id: str) -> None:
        super().__init__(id=id)
        self.look = PLAIN_LOOK
        self._review, self._current = review, ""
        self._paths: Sequence[str] = ()
        self._comments = Counter[str]()
        self._warned: set[str] = set()
        self._drawn: dict[object, Strip] = {}

    def show(self, review: Review, paths: Sequence[str], current: str) -> None:
        if review is self._review and paths is self._paths and current == self._current:
            return
        has_moved = current != self._current
        self._review, self._paths, self._current = review, paths, current
        self._comments = Counter(each.path for each in review.comments if not each.comment.resolved)
        self._warned = {
            *(f.path for f in review.flags),
            *(each.cause_path for each in review.disturbed or ()),
        }
        self.set_line_count(len(paths))
        if has_moved:
            self._reveal()
        self.refresh()

    def on_resize(self) -> None:
        self._reveal()

    def _reveal(self) -> None:
        if self._current in self._paths and (height := self.scrollable_content_region.height):
            at, margin = self._paths.index(self._current), min(2, (height - 1) // 2)
            top = min(max(round(self.scroll_y), at + margin + 1 - height), at - margin)
            self.scroll_to(y=max(top, 0), animate=False, immediate=True, force=True)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and (index := offset.y + round(self.scroll_y)) < len(self._paths):
            self.post_message(self.Clicked(self._paths[index]))

    def line_at(self, index: int, width: int) -> Strip:
        if index >= len(self._paths):
            return Strip([])
        path, review = self._paths[index], self._review
        states = (path == self._current, path in review.reviewed, path in self._warned, self._comments[path])
        if (key := (path, review.shown.by_path.get(path), states, width)) not in self._drawn:
            if len(self._drawn) > _MOST_CACHED:
                self._drawn = {}
            self._drawn[key] = self._line(path, width)
        return self._drawn[key]

    def _line(self, path: str, width: int) -> Strip:
        review, tone = self._review, self.look.tone
        file, fold, is_current = (
            review.shown.by_path.get(path),
            review.shown.folds.get(path),
            path == self._current,
        )
        is_reviewed = path in review.reviewed
        left = Text.assemble(
            ("▌" if is_current else " ", tone("accent")),
            ("✓", tone("good")) if is_reviewed else ("·", tone("muted")),
            ("!" if path in self._warned else " ", tone("warn", bold=True)),
            (f"{_LETTERS[file.status] if file else ' '} ", tone("muted")),
        )
        right = Text(f" ●{self._comments[path]}" if self._comments[path] else "", tone("accent"))
        if fold:
            right.append(f" {fold}", tone("muted"))
        elif file:
            right.append(f" +{file.added}" if file.added else "", tone("good"))
            right.append(f" -{file.removed}" if file.removed else "", tone("bad"))
        room = max(width - left.cell_len - right.cell_len - 1, 2)
        name = Text(end_of_path(path, room), tone("muted" if fold or is_reviewed else "", bold=is_current))
        name.truncate(room, pad=True)
        return strip_of(Text.assemble(left, name, right, " ", style=self.look.cursor if is_current else ""))
