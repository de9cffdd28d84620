"""Where the human is in a review. The review may be replaced under them, and they keep their place."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from ctx_tui.state.details.review_page import (
    CODE,
    DiffPage,
    FileVersions,
    PageRow,
    RowKind,
    Unfolded,
    page_of,
    versions_of,
)
from ctx_tui.state.review.comments import Placed
from ctx_tui.state.snapshot.review import Review

UNFOLDED_AT_ONCE = 20


class ReviewReading:
    def __init__(self, review: Review, *, is_split: bool = False) -> None:
        self.review, self.is_split = review, is_split
        self.paths = self._listed(())
        self.page, self.cursor = DiffPage(FileVersions("")), 0
        self.selected_from: int | None = None
        self.written: Placed | None = None
        """The comment that is being typed. It stands in for the stored one."""
        self.changed_while_open = False
        self._unfolded = defaultdict[str, Unfolded](Unfolded)
        self.start()

    def start(self) -> None:
        if self.paths:
            self.open(self._unreviewed_after(-1) or self.paths[0])

    @property
    def path(self) -> str:
        return self.page.versions.path

    @property
    def row(self) -> PageRow | None:
        return self.page.rows[self.cursor] if self.page.rows else None

    @property
    def selection(self) -> range:
        ends = (self.cursor, self.cursor if self.selected_from is None else self.selected_from)
        return range(min(ends), max(ends) + 1)

    @property
    def hunk(self) -> int:
        """Counted from 1."""
        return max(bisect_right(self.page.hunks, self.cursor), 1)

    @property
    def line(self) -> int:
        """The nearest line of the new version."""
        rows = self.page.rows
        return next((row.new for row in (*rows[self.cursor :: -1], *rows) if row.new), 1)

    def selected_lines(self) -> tuple[int, int, bool]:
        """The first, the last, and whether they are removed ones. 0 if no code is selected."""
        rows = [row for row in self.page.rows[self.selection.start : self.selection.stop] if row.kind in CODE]
        is_removed = bool(rows) and not any(row.new for row in rows)
        lines = [row.old for row in rows] if is_removed else [row.new for row in rows if row.new]
        return min(lines, default=0), max(lines, default=0), is_removed

    def _listed(self, earlier: Sequence[str]) -> list[str]:
        """Files keep the order that they had. New ones go before those that are folded."""
        review = self.review
        now = dict.fromkeys((*(file.path for file in review.files), *(each.path for each in review.comments)))
        paths = dict.fromkeys((*(path for path in earlier if path in now), *now))
        flagged, folds = {flag.path for flag in review.flags}, review.shown.folds
        return sorted(paths, key=lambda path: bool(folds.get(path)) and path not in flagged)

    def _page(self, versions: FileVersions) -> DiffPage:
        written = self.written
        stored = (
            each for each in self.review.comments if not written or each.comment.id != written.comment.id
        )
        comments = sorted((*stored, *filter(None, [written])), key=lambda each: each.comment.at)
        return page_of(self.review, versions, comments, self._unfolded[versions.path], is_split=self.is_split)

    def open(self, path: str) -> None:
        self.page = self._page(versions_of(self.review.shown, path))
        self.cursor = self.page.hunks[0] if self.page.hunks else 0
        self.selected_from, self.changed_while_open = None, False

    def take(self, review: Review) -> None:
        before, self.review = self.review, review
        is_same_view = before.is_since_round == review.is_since_round
        old_file, file = (each.shown.by_path.get(self.path) for each in (before, review))
        renamed = (each.path for each in review.files if old_file and each.old_path == old_file.old_path)
        path = self.path if file else next(renamed, self.path)
        earlier, self.paths = self.paths, self._listed(self.paths if is_same_view else ())
        if path in self.paths:
            is_same = file == old_file and (file is not None or before.shown is review.shown)
            self.changed_while_open |= is_same_view and file != old_file
            self.rebuild(None if is_same else versions_of(review.shown, path))
        elif self.paths:
            place = earlier.index(self.path) if is_same_view and self.path in earlier else 0
            self.open(self.paths[min(place, len(self.paths) - 1)])
            self.changed_while_open = is_same_view and bool(earlier)
        else:
            self.page, self.cursor, self.selected_from = DiffPage(FileVersions("")), 0, None

    def rebuild(self, versions: FileVersions | None = None) -> None:
        before = self.page
        if self.row and self.row.kind is RowKind.SAME:
            self._unfolded[self.path].old_lines.add(self.row.old)
        self.page = self._page(versions or before.versions)
        self.cursor = _same_row(before, self.cursor, self.page)
        if self.selected_from is not None:
            self.selected_from = _same_row(before, self.selected_from, self.page)

    def write(self, placed: Placed | None) -> None:
        self.written, self.selected_from = placed, None
        self.rebuild()
        ids = [row.comment and row.comment.comment.id for row in self.page.rows] if placed else []
        if placed and placed.comment.id in ids:
            self.cursor = ids.index(placed.comment.id)

    def move_to(self, index: int) -> None:
        self.cursor = max(min(index, len(self.page.rows) - 1), 0)

    def step_file(self, step: int) -> bool:
        if not self.paths:
            return False
        path = self.paths[max(min(self.paths.index(self.path) + step, len(self.paths) - 1), 0)]
        if has_moved := path != self.path:
            self.open(path)
        return has_moved

    def _unreviewed_after(self, index: int) -> str:
        due = set(self.review.to_review) - self.review.reviewed
        return next((path for path in (*self.paths[index + 1 :], *self.paths) if path in due), "")

    def go_to_unreviewed(self) -> bool:
        if path := self._unreviewed_after(self.paths.index(self.path)):
            self.open(path)
        return bool(path)

    def step_hunk(self, step: int) -> bool:
        further = [start for start in self.page.hunks[::step] if (start - self.cursor) * step > 0]
        if further:
            self.cursor = further[0]
            return True
        if has_moved := self.step_file(step):
            self.cursor = (self.page.hunks or [0])[0 if step > 0 else -1]
        return has_moved

    def step_remark(self, step: int) -> bool:
        """To the next comment or warning, in any file."""
        review = self.review
        paths = {*(each.path for each in review.comments), *(flag.path for flag in review.flags)}
        paths.update(each.cause_path for each in review.disturbed or ())
        return self._find(step, paths.__contains__, lambda page, row: bool(row.comment) or row.tone == "warn")

    def search(self, query: str, step: int) -> bool:
        """In this file as it is shown, and in the names, comments and changed lines of the others."""
        fold = str.casefold if query == query.lower() else str
        wanted, review = fold(query), self.review
        commented = {each.path for each in review.comments if wanted in fold(each.comment.text)}

        def may_hold(path: str) -> bool:
            file = review.shown.by_path.get(path)
            text = f"{path}\n{file.patch.decode('utf-8', 'replace')}" if file else path
            if holds := path in commented or wanted in fold(text):
                self._unfolded[path].is_open = True
            return holds

        def matches(page: DiffPage, row: PageRow) -> bool:
            is_by_name = row is page.rows[0] and wanted in fold(page.versions.path)
            return is_by_name or wanted in fold(page.text_of(row))

        return self._find(step, may_hold, matches)

    def _find(
        self, step: int, may_hold: Callable[[str], bool], matches: Callable[[DiffPage, PageRow], bool]
    ) -> bool:
        for page, start in self._pages_from_here(step, may_hold):
            for index in range(start, len(page.rows) if step > 0 else -1, step):
                if matches(page, page.rows[index]):
                    if page.versions.path != self.path:
                        self.selected_from, self.changed_while_open = None, False
                    self.page, self.cursor = page, index
                    return True
        return False

    def _pages_from_here(self, step: int, may_hold: Callable[[str], bool]) -> Iterator[tuple[DiffPage, int]]:
        """Each with the row to start at. It goes round to this file again."""
        yield self.page, self.cursor + step
        at = self.paths.index(self.path) if self.paths else 0
        paths = (self.paths[(at + step * n) % len(self.paths)] for n in range(1, len(self.paths) + 1))
        for path in filter(may_hold, paths):
            is_open = path == self.path
            page = self._page(self.page.versions if is_open else versions_of(self.review.shown, path))
            yield page, 0 if step > 0 else len(page.rows) - 1

    def unfold(self) -> None:
        """At the cursor's fold, or else at the nearest."""
        rows, unfolded = self.page.rows, self._unfolded[self.path]
        folds = [index for index, row in enumerate(rows) if row.kind is RowKind.FOLD]
        if not folds:
            return
        at = min(folds, key=lambda index: abs(index - self.cursor))
        lines = range(rows[at].old, rows[at].old + rows[at].hidden)
        if not rows[at].old:
            unfolded.is_open = True
            self.open(self.path)
            return
        if lines.start > 1:
            unfolded.old_lines.update(lines[:UNFOLDED_AT_ONCE])
        if lines.stop <= len(self.page.versions.old) or lines.start == 1:
            unfolded.old_lines.update(lines[-UNFOLDED_AT_ONCE:])
        self.rebuild()

    def toggle_whole_file(self) -> None:
        unfolded = self._unfolded[self.path]
        self._unfolded[self.path] = Unfolded(is_whole=not unfolded.is_whole, is_open=True)
        self.rebuild()


def _same_row(before: DiffPage, index: int, now: DiffPage) -> int:
    """The row that shows what this one did, or else the nearest to where it was."""
    if not before.rows or not now.rows:
        return 0
    row, rows = before.rows[index], now.rows
    if row.comment:
        ids = [each.comment and each.comment.comment.id for each in rows]
        if row.comment.comment.id in ids:
            return ids.index(row.comment.comment.id)
    if not (row.old or row.new):
        if row.kind is RowKind.NOTE and row in rows:
            return rows.index(row)
        return _same_row(before, index - 1, now) if index else 0
    if before.versions is not now.versions and row.kind in CODE:
        text = before.text_of(row)
        alike = [n for n, each in enumerate(rows) if each.kind in CODE and now.text_of(each) == text]
        if alike:
            around = _around(before, index)

            def unlikeness(n: int) -> tuple[bool, int, int]:
                differing = sum(a != b for a, b in zip(around, _around(now, n), strict=True))
                return rows[n].old != row.old, differing, abs(n - index)

            return min(alike, key=unlikeness)
    numbered = (n for n, each in enumerate(rows) if (each.new if row.new else each.old))
    return min(
        numbered, key=lambda n: abs(rows[n].new - row.new if row.new else rows[n].old - row.old), default=0
    )


def _around(page: DiffPage, index: int) -> list[str]:
    near = (index - 2, index - 1, index + 1, index + 2)
    return [page.text_of(page.rows[n]) if 0 <= n < len(page.rows) else "" for n in near]
