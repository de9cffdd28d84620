"""One file of a review as rows: its code, the stretches that are folded, and what is said of its lines."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from ctx_tui.state.code.diff import Splice
from ctx_tui.state.details.labels import Tone
from ctx_tui.state.repo.git import GitError
from ctx_tui.state.review.change import Change
from ctx_tui.state.review.comments import Placed
from ctx_tui.state.snapshot.review import Review

CONTEXT_LINES = 3
WORDS = re.compile(r"\w+|\s+|.")

_LEAST_FOLDED = 3
_MOST_COMPARED = 400
"""Pairs of lines. In a larger hunk, each line is taken to replace the one in the same position."""


class RowKind(Enum):
    SAME = auto()
    ADDED = auto()
    REMOVED = auto()
    REPLACED = auto()
    """Side by side: a removed line and an added one."""
    FOLD = auto()
    NOTE = auto()
    COMMENT = auto()


CHANGED = (RowKind.ADDED, RowKind.REMOVED, RowKind.REPLACED)
CODE = (RowKind.SAME, *CHANGED)


class PageRow(NamedTuple):
    kind: RowKind
    old: int = 0
    new: int = 0
    """Its line in each version, or 0. For a fold, the first that it hides."""
    counterpart: int = 0
    """The line of the other version that this one was changed from, or into."""
    hidden: int = 0
    text: str = ""
    tone: Tone = ""
    comment: Placed | None = None


@dataclass(frozen=True, eq=False)
class FileVersions:
    """Both versions of a file."""

    path: str
    old: Sequence[str] = ()
    new: Sequence[str] = ()
    splices: Sequence[Splice] = ()
    remark: str = ""


@dataclass(frozen=True, eq=False)
class DiffPage:
    versions: FileVersions
    rows: Sequence[PageRow] = ()
    hunks: Sequence[int] = ()
    """The row at which each begins."""
    is_split: bool = False

    def text_of(self, row: PageRow) -> str:
        if row.comment:
            return "\n".join((row.comment.comment.text, *row.comment.comment.replies))
        if row.kind not in CODE:
            return row.text
        old = self.versions.old[row.old - 1] if row.kind in (RowKind.REMOVED, RowKind.REPLACED) else None
        new = self.versions.new[row.new - 1] if row.new else None
        return "\n".join(text for text in (old, new) if text is not None)


@dataclass
class Unfolded:
    """What the reader has opened in one file."""

    old_lines: set[int] = field(default_factory=set)
    is_whole: bool = False
    is_open: bool = False
    """A generated or bookkeeping file starts closed."""


def versions_of(change: Change, path: str) -> FileVersions:
    """A file that is not in the change, but has a comment, has the same lines in both."""
    try:
        if (file := change.by_path.get(path)) is None:
            lines = change.unchanged_lines(path)
            return FileVersions(path, lines, lines, remark="not changed here")
        new, splices = change.lines(file), file.splices()
    except GitError as error:
        return FileVersions(path, remark=f"cannot be read: {error}")
    old, taken = list[str](), 0
    for splice in splices:
        old += [*new[taken : splice.new - 1], *splice.removed]
        taken = splice.new - 1 + len(splice.added)
    remarks = [change.about(file)]
    if not new and not splices and not file.is_opaque:
        remarks.append("empty")
    if file.old_mode == file.mode and any(splice.removed == splice.added for splice in splices):
        remarks.append("some lines differ only in their line ends or encoding")
    return FileVersions(path, [*old, *new[taken:]], new, splices, ", ".join(filter(None, remarks)))


def _pairs(splice: Splice) -> list[tuple[int, int]]:
    """Which removed line became which added one, in order."""
    removed, added = splice.removed, splice.added
    if len(removed) == len(added) or not 0 < len(removed) * len(added) <= _MOST_COMPARED:
        return [(n, n) for n in range(min(len(removed), len(added)))]
    words = [set(re.findall(r"\w+", line[:500])) for line in added]
    pairs, first = [], 0
    for n, line in enumerate(removed):
        own = set(re.findall(r"\w+", line[:500]))
        shared = {m: len(own & words[m]) / (len(own | words[m]) or 1) for m in range(first, len(added))}
        best = max(shared, key=shared.__getitem__, default=None)
        if best is not None and shared[best] >= 0.4:
            pairs.append((n, best))
            first = best + 1
    return pairs


def _changed_rows(splice: Splice, old: int, is_split: bool) -> Iterator[PageRow]:
    pairs, new = _pairs(splice), splice.new
    if not is_split:
        became, was = {a: new + b for a, b in pairs}, {b: old + a for a, b in pairs}
        yield from (
            PageRow(RowKind.REMOVED, old + n, 0, became.get(n, 0)) for n in range(len(splice.removed))
        )
        yield from (PageRow(RowKind.ADDED, 0, new + n, was.get(n, 0)) for n in range(len(splice.added)))
        return
    left = right = 0
    for next_left, next_right in (*pairs, (len(splice.removed), len(splice.added))):
        while left < next_left or right < next_right:
            has_left, has_right = left < next_left, right < next_right
            kind = RowKind.ADDED if not has_left else RowKind.REPLACED if has_right else RowKind.REMOVED
            yield PageRow(kind, old + left if has_left else 0, new + right if has_right else 0)
            left, right = left + has_left, right + has_right
        if left < len(splice.removed):
            yield PageRow(RowKind.REPLACED, old + left, new + right, old + left)
            left, right = left + 1, right + 1


class _Remarks:
    """The flags, warnings and comments of one file, by the line under which each stands."""

    def __init__(self, review: Review, versions: FileVersions, comments: Collection[Placed]) -> None:
        path, last = versions.path, len(versions.new)
        self.on_file: list[PageRow] = []
        self.on_old, self.on_new = (
            defaultdict[int, list[PageRow]](list),
            defaultdict[int, list[PageRow]](list),
        )
        notes = [(flag.line, f"{flag.message} ({flag.kind})") for flag in review.flags if flag.path == path]
        notes += [(each.cause_line, each.said) for each in review.disturbed or () if each.cause_path == path]
        for line, text in notes:
            self._put(self.on_new, min(line, last), PageRow(RowKind.NOTE, text=f"! {text}", tone="warn"))
        self.commented: set[int] = set()
        for placed in (placed for placed in comments if placed.path == path):
            row = PageRow(RowKind.COMMENT, comment=placed)
            if placed.comment.on_removed:
                self._put(self.on_old, min(_last_old_line(review, placed), len(versions.old)), row)
            else:
                self._put(self.on_new, min(placed.end, last), row)
                self.commented.update(range(placed.line, placed.end + 1))

    def _put(self, side: dict[int, list[PageRow]], line: int, row: PageRow) -> None:
        (side[line] if line > 0 else self.on_file).append(row)

    def under(self, row: PageRow) -> list[PageRow]:
        return [*self.on_old.get(row.old, ()), *self.on_new.get(row.new, ())]


def _last_old_line(review: Review, placed: Placed) -> int:
    """0 if the old version on screen is not one that the comment's lines are known in."""
    shown, whole = review.shown.by_path.get(placed.path), review.whole.by_path.get(placed.path)
    if shown and placed.comment.line and shown.old_blob == placed.comment.blob:
        return placed.comment.line + len(placed.comment.code) - 1
    return placed.end if shown and whole and shown.old_blob == whole.old_blob else 0


def _same_rows(old: int, new: int, size: int, shown: Collection[int]) -> Iterator[PageRow]:
    """`shown` are offsets into an unchanged stretch."""
    at = 0
    for offset in (*sorted(offset for offset in shown if 0 <= offset < size), size):
        if offset - at >= _LEAST_FOLDED:
            yield PageRow(RowKind.FOLD, old + at, new + at, hidden=offset - at)
            at = offset
        yield from (PageRow(RowKind.SAME, old + n, new + n) for n in range(at, min(offset + 1, size)))
        at = offset + 1


def _code_rows(
    versions: FileVersions, remarks: _Remarks, unfolded: Unfolded, is_split: bool
) -> Iterator[PageRow]:
    near = range(-CONTEXT_LINES + 1, CONTEXT_LINES)
    old_kept = {*unfolded.old_lines, *(line + n for line in remarks.on_old for n in near)}
    new_kept = {line + n for line in (*remarks.on_new, *remarks.commented) for n in near}
    old = new = 1
    for splice in (*versions.splices, None):
        size = (splice.new if splice else len(versions.new) + 1) - new
        before = range(size - CONTEXT_LINES, size) if splice else ()
        after = range(CONTEXT_LINES) if old + new > 2 else ()
        kept = (n for n in range(size) if unfolded.is_whole or old + n in old_kept or new + n in new_kept)
        yield from _same_rows(old, new, size, {*before, *after, *kept})
        if splice:
            yield from _changed_rows(splice, old + size, is_split)
            old, new = old + size + len(splice.removed), new + size + len(splice.added)


def page_of(
    review: Review,
    versions: FileVersions,
    comments: Collection[Placed],
    unfolded: Unfolded,
    *,
    is_split: bool,
) -> DiffPage:
    remarks, fold = _Remarks(review, versions, comments), review.shown.folds.get(versions.path)
    rows = [PageRow(RowKind.NOTE, text=versions.remark, tone="info")] if versions.remark else []
    rows += remarks.on_file
    if fold and versions.splices and not (unfolded.is_open or remarks.on_new or remarks.on_old):
        changed = sum(len(splice.added) + len(splice.removed) for splice in versions.splices)
        return DiffPage(versions, [*rows, PageRow(RowKind.FOLD, hidden=changed, text=fold)], (), is_split)
    hunks, was_changed, has_remarks = [], False, bool(remarks.on_new or remarks.on_old)
    is_split = is_split and bool(versions.old and versions.new)
    for row in _code_rows(versions, remarks, unfolded, is_split):
        if row.kind in CHANGED and not was_changed:
            hunks.append(len(rows))
        was_changed = row.kind in CHANGED
        rows.append(row)
        if has_remarks and row.kind is not RowKind.FOLD:
            rows += remarks.under(row)
    return DiffPage(versions, rows, hunks, is_split)
