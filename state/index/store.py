"""The database: where it lies, its tables, and starting again when it cannot be trusted."""

import hashlib
import os
import sqlite3
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.mounts import is_remote
from ctx_tui.state.repo.workspace import Workspace

SCHEMA = "6"
"""Raise it when a table changes, or what goes into one: words, roles, extractors, secret shapes."""

_LOCK_SECONDS = 600
_WORDS = "tokenize = 'porter unicode61 remove_diacritics 2'"
_TABLES = f"""
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT);
CREATE TABLE files (
    id INTEGER PRIMARY KEY, path TEXT UNIQUE, version TEXT, role TEXT, lines INTEGER,
    skipped TEXT, secrets TEXT, problem TEXT
);
CREATE VIRTUAL TABLE file_text USING fts5(words, {_WORDS});
CREATE VIRTUAL TABLE file_path USING fts5(words, {_WORDS});
CREATE VIRTUAL TABLE file_symbols USING fts5(words, {_WORDS});
CREATE TABLE symbols (file INTEGER, name TEXT COLLATE NOCASE, kind TEXT, line INTEGER, owner TEXT);
CREATE INDEX symbols_by_file ON symbols (file);
CREATE INDEX symbols_by_name ON symbols (name);
CREATE TABLE imports (file INTEGER, spelled TEXT, target TEXT);
CREATE INDEX imports_by_file ON imports (file);
CREATE INDEX imports_by_target ON imports (target);
CREATE TABLE observations (file INTEGER, kind TEXT, name TEXT, detail TEXT, line INTEGER);
CREATE INDEX observations_by_file ON observations (file);
CREATE TABLE commits (
    id INTEGER PRIMARY KEY, hash TEXT UNIQUE, age INTEGER, time INTEGER, author TEXT, subject TEXT,
    body TEXT, size INTEGER
);
CREATE VIRTUAL TABLE commit_text USING fts5(subject, body, {_WORDS});
CREATE TABLE touches (commit_id INTEGER, path TEXT);
CREATE INDEX touches_by_commit ON touches (commit_id);
CREATE INDEX touches_by_path ON touches (path);
CREATE TABLE records (
    id INTEGER PRIMARY KEY, kind TEXT, key TEXT, title TEXT, text TEXT, path TEXT, trust TEXT, version TEXT
);
CREATE VIRTUAL TABLE record_text USING fts5(title, text, {_WORDS});
"""


class Store:
    """One for each worktree, in `folder`."""

    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self._token = workspace.token
        self.path = folder / f"index-{hashlib.sha256(os.fsencode(workspace.root)).hexdigest()[:8]}.db"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One process writes at a time. Readers do not wait for it."""
        from filelock import FileLock, Timeout

        try:
            with FileLock(f"{self.path}.lock").acquire(timeout=_LOCK_SECONDS, poll_interval=0.02):
                yield
        except Timeout:
            raise Refusal("Another ctx-tui has been indexing for ten minutes. Stop it, then retry.") from None

    def connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self.address, uri=True, timeout=30)

    @property
    def address(self) -> str:
        return f"{self.path.as_uri()}?mode=rw"

    def is_made_by(self, rules: str) -> bool:
        """A database that was copied or committed has another clone's token, and is not believed."""
        try:
            db = self.connect()
            try:
                return meta(db, "made by") == self._maker(rules) and not self.path.is_symlink()
            finally:
                db.close()
        except sqlite3.DatabaseError:
            return False

    def create(self, rules: str) -> None:
        """A new file, since deleted rows linger in an old one, and the rules may now withhold them."""
        if not is_remote(self.path):
            with suppress(sqlite3.OperationalError):  # WAL needs shared memory, which a network drive lacks
                return self._create(rules, "WAL")
        return self._create(rules, "DELETE")

    def _start_empty(self) -> None:
        self.discard()
        os.close(os.open(self.path, os.O_CREAT | os.O_EXCL, 0o600))

    def _create(self, rules: str, journal: str) -> None:
        self._start_empty()
        db = self.connect()
        try:
            db.executescript(f"PRAGMA journal_mode = {journal}; BEGIN; {_TABLES} COMMIT;")
            with db:
                set_meta(db, "made by", self._maker(rules))
        except sqlite3.OperationalError as error:
            if "fts5" in str(error):
                raise Refusal("This Python's SQLite lacks FTS5. Use a Python that has it.") from None
            raise
        finally:
            db.close()

    def discard(self) -> None:
        for suffix in ("", "-wal", "-shm", "-journal"):
            with suppress(FileNotFoundError):
                os.unlink(f"{self.path}{suffix}")

    def _maker(self, rules: str) -> str:
        return hashlib.sha256(os.fsencode(f"{SCHEMA} {self._token} {rules}")).hexdigest()


class MemoryStore(Store):
    """For a disk that is full or read-only. It lasts as long as this object."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, Path(os.devnull))
        self.discard()

    @contextmanager
    def locked(self) -> Iterator[None]:
        yield

    @property
    def address(self) -> str:
        return self._address

    def discard(self) -> None:
        self._address = f"file:{os.urandom(8).hex()}?mode=memory&cache=shared"
        weakref.finalize(self, sqlite3.connect(self._address, uri=True, check_same_thread=False).close)

    def _start_empty(self) -> None:
        self.discard()


def meta(db: sqlite3.Connection, key: str) -> str:
    row = db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return str(row[0]) if row else ""


def set_meta(db: sqlite3.Connection, key: str, value: str) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, value))


def storable(text: str) -> str:
    """SQLite takes no lone surrogate, which is what a byte that is not UTF-8 becomes."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()
