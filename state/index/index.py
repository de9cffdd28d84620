"""One worktree's index: update it, then ask it."""

import errno
import sqlite3
import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from ctx_tui.state.extensions.redaction import Redacting
from ctx_tui.state.extensions.registry import Extensions
from ctx_tui.state.index.commits import update_commits
from ctx_tui.state.index.file_kinds import is_generated
from ctx_tui.state.index.files import FileIndexer
from ctx_tui.state.index.records import IndexedRecord, update_records
from ctx_tui.state.index.store import MemoryStore, Store, storable
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.privacy import Privacy
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.repo.workspace import Workspace

T = TypeVar("T")

Progress = Callable[[str, int, int], object]
"""Called with what is being read, how much of it is done, and how much there is."""

_NO_ROOM = (errno.EROFS, errno.EACCES, errno.EPERM, errno.ENOSPC, errno.EDQUOT)
_NOT_DAMAGE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_BUSY, sqlite3.SQLITE_READONLY)


class NotBuilt(Refusal):
    """There is no index to ask, or none made under today's rules."""


@dataclass(frozen=True)
class Update:
    files: int
    commits: int


class Index:
    def __init__(self, workspace: Workspace, tree: Checkout, extensions: Extensions) -> None:
        workspace.require_git()
        self._workspace, self._tree, self._extensions = workspace, tree, extensions
        self.privacy, self.redacting = Privacy(tree), Redacting(extensions)
        self._rules = f"{self.privacy.version} {extensions.version}"
        self.unsaved = ""
        """Why the index is held in memory, if it is."""

    @cached_property
    def store(self) -> Store:
        try:
            folder = self._workspace.local_folder("cache")
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            return self._store_in_memory(error)
        return Store(self._workspace, folder)

    def _store_in_memory(self, error: Exception) -> Store:
        if isinstance(error, OSError) and error.errno not in _NO_ROOM:
            raise _cannot_write(error) from error
        self.unsaved = str(_cannot_write(error))
        return MemoryStore(self._workspace)

    def update(
        self,
        paths: Sequence[str],
        records: Sequence[IndexedRecord] = (),
        progress: Progress = lambda *_: None,
    ) -> Update:
        """Hold those of these files that may be shared. A damaged index is built again."""
        try:
            with self.store.locked():
                try:
                    return self._update(paths, records, progress)
                except sqlite3.DatabaseError as error:
                    if not _is_damage(error):
                        raise
                    self.store.discard()
                    return self._update(paths, records, progress)
        except (OSError, sqlite3.DatabaseError) as error:
            if self.unsaved:
                raise _cannot_write(error) from error
            self.store = self._store_in_memory(error)
        return self.update(paths, records, progress)

    def ask(self, question: Callable[[sqlite3.Connection], T]) -> T:
        self.require_built()
        try:
            with closing(self.store.connect()) as db:
                db.execute("BEGIN")  # one view of it, whatever an update does meanwhile
                return question(db)
        except sqlite3.DatabaseError as error:
            raise self.refusal_for(error) from error

    def require_built(self) -> None:
        if not self.store.is_made_by(self._rules):
            raise NotBuilt("The index is being built.")

    def refusal_for(self, error: sqlite3.DatabaseError) -> Refusal:
        """Damage that shows only in a query discards the index, so that the next update builds it again."""
        if not _is_damage(error):
            return _cannot_write(error)
        self.store.discard()
        return NotBuilt(f"The index was damaged ({error}), and is being built again.")

    def _update(self, paths: Sequence[str], records: Sequence[IndexedRecord], progress: Progress) -> Update:
        if not self.store.is_made_by(self._rules):
            self.store.create(self._rules)
        with closing(self.store.connect()) as db:
            db.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = OFF")
            # What it holds has passed these same rules already.
            held = {path for (path,) in db.execute("SELECT path FROM files")}
            files = FileIndexer(db, self._tree, self._extensions).update(
                sorted({path for path in paths if path in held or not self.left_out(path)}),
                lambda *done: progress("files", *done),
            )
            commits = update_commits(
                db,
                self._tree.git,
                lambda path: not self.left_out(path),
                self.redacting,
                lambda *done: progress("commits", *done),
            )
            update_records(db, records, self.redacting)
        return Update(files, commits)

    def left_out(self, path: str) -> str:
        """Why a path is not indexed. Empty if it is."""
        return self.privacy.reason(path) or (
            "generated" if is_generated(path) or storable(path) != path else ""
        )


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF not in _NOT_DAMAGE


def _cannot_write(error: Exception) -> Refusal:
    return Refusal(f"The index cannot be written: {error}. Check free space and permissions, then retry.")
