"""Comments on a change, the rounds in which they are sent, and how each follows its code."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from ctx_tui.state.code.diff import Splice, diff_blobs, diff_trees, lines_of
from ctx_tui.state.repo.git import GitError
from ctx_tui.state.repo.plan import Draft
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.review import local_records
from ctx_tui.state.review.change import Change
from ctx_tui.state.review.target import ReviewTarget

COMMENTS, ROUNDS = "review/comments", "review/rounds"

_TELLING_LENGTH = 12
"""Shorter code, such as a lone bracket, is never taken for the commented line by its text alone."""


class CommentState(StrEnum):
    DRAFT = "draft"
    SENT = "sent"
    ANSWERED = "answered"
    RESOLVED = "resolved"
    OUTDATED = "outdated"


@dataclass(frozen=True, kw_only=True)
class OfReview:
    """A record of one review. Its ticket, its agent and its branch all lead to the same records."""

    id: str = ""
    at: str = ""
    worktree: str = ""
    branch: str = ""
    ticket: str = ""
    tree: str = ""
    """The content that the human was looking at."""
    closed: bool = False
    """The work was accepted or landed."""

    def belongs_to(self, target: ReviewTarget) -> bool:
        if self.closed:
            return False
        if self.ticket and target.ticket:
            return self.ticket == target.ticket
        if self.branch and self.branch == target.branch:
            return True
        return (
            target.worktree is not None
            and self.worktree == target.label
            and bool(self.worktree or not self.branch)
        )


@dataclass(frozen=True, kw_only=True)
class Round(OfReview):
    number: int = 0
    base: str = ""


@dataclass(frozen=True, kw_only=True)
class Comment(OfReview):
    path: str = ""
    line: int = 0
    """0 for the whole file."""
    code: tuple[str, ...] = ()
    blob: str = ""
    on_removed: bool = False
    """Its line is one of the base's, and `tree` is the base."""
    text: str = ""
    round: int = 0
    """0 until it is sent."""
    replies: tuple[str, ...] = ()
    """Each as `author: text`."""
    resolved: bool = False
    is_due_again: bool = False
    """The human has replied since it was sent."""

    @property
    def is_unsent(self) -> bool:
        return not self.resolved and (self.is_due_again or not self.round)


@dataclass(frozen=True)
class Placed:
    """A comment, and where its code is now."""

    comment: Comment
    path: str
    line: int
    """For an outdated one, only where to show it: at what replaced its code."""
    is_outdated: bool = False

    @property
    def end(self) -> int:
        return self.line + (0 if self.is_outdated else max(len(self.comment.code) - 1, 0))

    @property
    def state(self) -> CommentState:
        if self.comment.resolved:
            return CommentState.RESOLVED
        if self.comment.replies and not self.comment.is_unsent:
            return CommentState.ANSWERED
        if self.is_outdated:
            return CommentState.OUTDATED
        return CommentState.DRAFT if self.comment.is_unsent else CommentState.SENT

    @property
    def place(self) -> str:
        if self.is_outdated or not self.line:
            return self.path
        lines = f"{self.line}-{self.end}" if self.end > self.line else str(self.line)
        return f"{self.path}:{lines} (removed)" if self.comment.on_removed else f"{self.path}:{lines}"


_parse_comment, _parse_round = local_records.parser(Comment()), local_records.parser(Round())


def read_comments(workspace: Workspace, home: Checkout, problems: list[Problem]) -> list[Comment]:
    found = local_records.read_all(workspace, home, COMMENTS, _parse_comment, problems)
    return sorted(found, key=lambda comment: (comment.at, comment.id))


def read_rounds(workspace: Workspace, home: Checkout, problems: list[Problem]) -> list[Round]:
    found = local_records.read_all(workspace, home, ROUNDS, _parse_round, problems)
    return sorted(found, key=lambda each: each.number)


def write(draft: Draft, workspace: Workspace, record: Comment | Round) -> None:
    path = local_records.record_path(
        workspace, COMMENTS if isinstance(record, Comment) else ROUNDS, record.id
    )
    draft.write(path, local_records.dump(workspace, record), whole=True)


def place(change: Change, comment: Comment) -> Placed:
    tree = (change.span.base or change.start) if comment.on_removed else change.content.tree
    if tree == comment.tree:
        return Placed(comment, _shown_under(change, comment, comment.path), comment.line)
    path, blob = _file_now(change, comment, tree)
    shown = _shown_under(change, comment, path)
    if not comment.line:
        return Placed(comment, shown, 0, is_outdated=not blob and shown not in change.by_path)
    if not blob:
        return Placed(comment, shown, 0, is_outdated=True)
    if blob == comment.blob:
        return Placed(comment, shown, comment.line)
    now = lines_of(change.store.read(blob))
    try:
        before, splices = (
            lines_of(change.store.read(comment.blob)),
            diff_blobs(change.store.git, comment.blob, blob),
        )
    except GitError:  # the old version has been pruned, so only the text is left to go by
        return _by_text(comment, shown, comment.code, now, 0)
    line, is_touched = _mapped(comment, splices)
    is_alike = before.count(comment.code[0]) == now.count(comment.code[0])
    if not is_touched and (is_alike or _keeps_neighbours(comment, before, now, line)):
        return Placed(comment, shown, line)
    return _by_text(comment, shown, before, now, min(line, len(now)))


def _shown_under(change: Change, comment: Comment, path: str) -> str:
    """A removed line is shown under its file's new name."""
    renamed = (file.path for file in change.files if comment.on_removed and file.old_path == path)
    return next(renamed, path)


def _file_now(change: Change, comment: Comment, tree: str) -> tuple[str, str]:
    known = None if comment.on_removed else change.by_path.get(comment.path)
    if blob := (known and known.blob) or change.store.blob_at(tree, comment.path):
        return comment.path, blob
    try:
        files = diff_trees(change.store.git, comment.tree, tree)
    except GitError:
        files = []
    return next(
        ((file.path, file.blob) for file in files if file.old_path == comment.path), (comment.path, "")
    )


def _mapped(comment: Comment, splices: Sequence[Splice]) -> tuple[int, bool]:
    """Its first line in the new version, and whether any of its lines changed."""
    shift, stop = 0, comment.line + len(comment.code)
    for splice in splices:
        if splice.old + len(splice.removed) <= comment.line:
            shift += len(splice.added) - len(splice.removed)
        elif splice.old < stop:
            return min(splice.new, comment.line + shift), True
    return comment.line + shift, False


def _keeps_neighbours(comment: Comment, before: Sequence[str], now: Sequence[str], line: int) -> bool:
    """Once copies of a line have come or gone, a diff can pair it with the wrong one."""
    size = len(comment.code)

    def around(lines: Sequence[str], first: int) -> tuple[Sequence[str], Sequence[str]]:
        return lines[max(first - 3, 0) : first - 1], lines[first - 1 + size : first + 1 + size]

    (above, below), (now_above, now_below) = around(before, comment.line), around(now, line)
    is_telling = len("".join(comment.code).strip()) >= _TELLING_LENGTH
    return above == now_above and (is_telling or below == now_below)


def _by_text(comment: Comment, path: str, before: Sequence[str], now: Sequence[str], near: int) -> Placed:
    """Code that moved or was indented is followed only if it stood once, and stands once."""
    wanted = [line.strip() for line in comment.code]

    def starts(lines: Sequence[str]) -> list[int]:
        bare = [line.strip() for line in lines]
        return [
            n + 1 for n, line in enumerate(bare) if line == wanted[0] and bare[n : n + len(wanted)] == wanted
        ]

    found = starts(now)
    if len(found) == 1 == len(starts(before)) and len("".join(wanted)) >= _TELLING_LENGTH:
        return Placed(comment, path, found[0])
    return Placed(comment, path, near, is_outdated=True)


def close(draft: Draft, workspace: Workspace, home: Checkout, target: ReviewTarget) -> int:
    """End a review, so that later work there starts afresh. Returns how many comments were open."""
    stored: tuple[Comment | Round, ...] = (
        *read_comments(workspace, home, []),
        *read_rounds(workspace, home, []),
    )
    own = [record for record in stored if record.belongs_to(target)]
    for record in own:
        write(draft, workspace, replace(record, closed=True))
    return sum(isinstance(record, Comment) and not record.resolved for record in own)
