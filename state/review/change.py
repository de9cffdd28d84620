"""The whole change: everything between a base and what is on disk now."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

from ctx_tui.state.code.diff import MAX_DRAWN_BYTES, SUBMODULE, SYMLINK, FileDiff, diff_trees, lines_of
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.review import paths
from ctx_tui.state.review.marks import mark_of
from ctx_tui.state.review.store import Content, ObjectStore
from ctx_tui.state.review.target import CommitSpan, ReviewTarget, branch_of, span_of

_MODES = {"100644": "a plain file", "100755": "executable", SYMLINK: "a symlink", SUBMODULE: "a submodule"}


class Fold(StrEnum):
    """Why a file is listed last, and closed."""

    NONE = ""
    GENERATED = "generated"
    BOOKKEEPING = "bookkeeping"


@dataclass(frozen=True)
class Change:
    target: ReviewTarget
    span: CommitSpan
    content: Content
    start: str
    """The commit or tree that the files are compared with."""
    files: tuple[FileDiff, ...] = field(compare=False)
    store: ObjectStore = field(compare=False)

    @cached_property
    def by_path(self) -> dict[str, FileDiff]:
        return {file.path: file for file in self.files}

    @cached_property
    def folds(self) -> dict[str, Fold]:
        marked = _marked_generated(self.store, list(self.by_path))
        return {path: self._fold(path, path in marked) for path in self.by_path}

    @cached_property
    def work(self) -> tuple[FileDiff, ...]:
        """The files that are not folded."""
        return tuple(file for file in self.files if not self.folds[file.path])

    @cached_property
    def own(self) -> tuple[FileDiff, ...]:
        """All but our bookkeeping. What is folded as generated may well be written by hand."""
        return tuple(file for file in self.files if self.folds[file.path] is not Fold.BOOKKEEPING)

    @cached_property
    def marks(self) -> dict[str, str]:
        """The mark that each file would be given."""
        return {file.path: mark_of(file) for file in self.files}

    @cached_property
    def _sizes(self) -> dict[str, int]:
        opaque = (file for file in self.files if file.is_opaque)
        return self.store.sizes([blob for file in opaque for blob in (file.old_blob, file.blob) if blob])

    def _fold(self, path: str, is_marked: bool) -> Fold:
        if self.target.bookkeeping.holds(path) or paths.is_derived(path):
            return Fold.BOOKKEEPING
        return Fold.GENERATED if is_marked or paths.is_generated(path) else Fold.NONE

    def about(self, file: FileDiff) -> str:
        """What the lines of its diff do not say."""
        notes = [f"was {file.old_path}"] if file.old_path != file.path else []
        if file.path in self.content.unread:
            return ", ".join((*notes, "not read"))
        if file.is_opaque:
            size = max(self._sizes.get(blob, 0) for blob in (file.old_blob, file.blob))
            notes.append(f"{'too large to draw' if size > MAX_DRAWN_BYTES else 'binary'}, {size:,} bytes")
        if file.blob and file.mode != (file.old_mode if file.old_blob else "100644"):
            mode = _MODES.get(file.mode, file.mode)
            notes.append(f"now {mode}" if file.old_blob else mode)
        return ", ".join(notes)

    def lines(self, file: FileDiff, *, old: bool = False) -> list[str]:
        blob, mode = (file.old_blob, file.old_mode) if old else (file.blob, file.mode)
        if file.is_opaque:
            return []
        return [f"Subproject commit {blob}"] if mode == SUBMODULE else lines_of(self.store.read(blob))

    def unchanged_lines(self, path: str) -> list[str]:
        """Those of a file outside the change, if it is text and can be drawn."""
        data = self.store.read(self.store.blob_at(self.content.tree, path))
        return lines_of(data) if len(data) <= MAX_DRAWN_BYTES and b"\0" not in data else []

    def since(self, tree: str, base: str) -> "Change":
        """Only what changed since the work was `tree`, on `base`. What a rebase brought in is left out."""
        if base and self.span.base and base != self.span.base:
            tree = self.store.merged(base, self.span.base, tree).tree
        return replace(self, start=tree, files=tuple(diff_trees(self.store.git, tree, self.content.tree)))


def read_change(
    workspace: Workspace, target: ReviewTarget, onto: str = "", earlier: Change | None = None
) -> Change:
    """`earlier` is returned as it is, if it still holds."""
    workspace.require_git()
    store = ObjectStore.private(workspace, target.worktree.root if target.worktree else workspace.primary)
    if target.worktree:
        target = replace(target, branch=branch_of(target.worktree.root))
    span = span_of(workspace, store.git, target, onto)
    content = store.content() if target.worktree else Content(store.tree_of(span.tip))
    if earlier and (earlier.target, earlier.span, earlier.content) == (target, span, content):
        return earlier
    start = span.base or store.tree_of("")
    return Change(target, span, content, start, tuple(diff_trees(store.git, start, content.tree)), store)


def _marked_generated(store: ObjectStore, names: Sequence[str]) -> set[str]:
    """By `linguist-generated`. A change that edits the attributes may not fold its own files away."""
    if any(name.endswith(".gitattributes") for name in names) or not (store.root / ".gitattributes").exists():
        return set()
    stdin = b"".join(os.fsencode(name) + b"\0" for name in names)
    fields = os.fsdecode(
        store.git.run("check-attr", "-z", "--stdin", "linguist-generated", stdin=stdin)
    ).split("\0")
    return {name for name, value in zip(fields[::3], fields[2::3], strict=False) if value in ("set", "true")}
