"""Bring the index's files up to date, reading only those that changed."""

import os
import posixpath
import re
import sqlite3
import stat
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from ctx_tui.state.code.imports import ImportResolver, affects_other_imports
from ctx_tui.state.extensions import Declaration, File, Observation
from ctx_tui.state.extensions.redaction import Redacting
from ctx_tui.state.extensions.registry import ExtensionFailed, Extensions
from ctx_tui.state.index.declarations import Declarations
from ctx_tui.state.index.extractors import Documents, Manifests
from ctx_tui.state.index.file_kinds import role_of
from ctx_tui.state.index.store import meta, set_meta, storable
from ctx_tui.state.index.words import searchable
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.secrets import without
from ctx_tui.state.repo.signature import signature
from ctx_tui.state.repo.text import decode, is_binary
from ctx_tui.state.repo.tree import Checkout

MAX_INDEXED_BYTES = 1024 * 1024
"""Of a larger file, only the path is indexed."""

_BATCH = 250
_MANY_NAMES = 40
_TEXT_TABLES = ("file_text", "file_path", "file_symbols")
_OUR_OUTPUT = re.compile(
    r"# src_graph\n|# .* - full package\n|# .*_index\n(?s:.*)## Staleness proof"
    r'|\{[^{]*"kind": "ctx-tui-knowledge"'
)
"""The graph document, a bundle, a section index or an export. Each only repeats other files."""

Progress = Callable[[int, int], object]


class Skipped(StrEnum):
    """Why only the path of a file is indexed."""

    NO = ""
    BINARY = "binary"
    LARGE = "large"
    GENERATED = "generated"
    UNREADABLE = "unreadable"
    UNCHECKED = "unchecked"


@dataclass
class _Content:
    text: str = ""
    skipped: Skipped = Skipped.NO
    secrets: Counter[str] = field(default_factory=Counter)
    problem: str = ""
    symbols: list[Declaration] = field(default_factory=list)
    imports: list[str] = field(default_factory=list)
    observations: list[Observation] = field(default_factory=list)


class FileIndexer:
    def __init__(self, db: sqlite3.Connection, tree: Checkout, extensions: Extensions) -> None:
        self._db, self._tree, self._redacting = db, tree, Redacting(extensions)
        self._analyzers = list(extensions.of("analyzer", declarations=Declarations()))
        self._extractors = list(extensions.of("extractor", manifests=Manifests(), documents=Documents()))

    def update(self, paths: Sequence[str], progress: Progress) -> int:
        """Make the index hold these files and no others. Returns how many were read."""
        db, versions = self._db, self._versions(paths)
        known = {
            path: (key, version) for key, path, version in db.execute("SELECT id, path, version FROM files")
        }
        changed = [
            path
            for path, version in versions.items()
            if not version or known.get(path, (0, ""))[1] != version
        ]
        resolver = ImportResolver(self._tree, versions)
        came_or_went = [*(known.keys() ^ versions.keys()), *(p for p in changed if p.endswith("go.mod"))]
        with db:
            self._remove(known[path][0] for path in known.keys() - versions.keys())
            if interrupted := meta(db, "files") == "updating":
                came_or_went = list(versions)
            if known and came_or_went:
                self._resolve_again(resolver, came_or_went)
            if changed:
                set_meta(db, "files", "updating")
        for start in range(0, len(changed), _BATCH):
            progress(start, len(changed))
            with db:
                batch = changed[start : start + _BATCH]
                self._remove(known[path][0] for path in batch if path in known)
                for path in batch:
                    self._insert(path, versions[path], self._read(path), resolver)
        if changed or interrupted:
            with db:
                set_meta(db, "files", "")
        return len(changed)

    def _versions(self, paths: Sequence[str]) -> dict[str, str]:
        """Regular files only: a symlink could lead to a withheld one. "" is too young to be sure of."""
        versions, prefix, now = {}, f"{self._tree.root}/", time.time_ns()
        linked = {
            f
            for f in {path.rpartition("/")[0] for path in paths}
            if self._tree.real(f or ".") != (prefix + f).rstrip("/")
        }
        for path in paths:
            try:
                status = os.lstat(prefix + path)
            except OSError:
                continue
            if stat.S_ISREG(status.st_mode) and not (linked and path.rpartition("/")[0] in linked):
                versions[path] = f"{hash(known):x}" if (known := signature(status, now)) else ""
        return versions

    def _read(self, path: str) -> _Content:
        try:
            with open(self._tree.root / path, "rb") as opened:
                data = opened.read(MAX_INDEXED_BYTES + 1)
            if is_binary(data) or len(data) > MAX_INDEXED_BYTES:
                return _Content(skipped=Skipped.BINARY if is_binary(data) else Skipped.LARGE)
            text = decode(data)
            if _OUR_OUTPUT.match(text[:1000]):
                return _Content(skipped=Skipped.GENERATED)
            spans = self._redacting.spans(text)
        except OSError:
            return _Content(skipped=Skipped.UNREADABLE)
        except Refusal as error:
            return _Content(skipped=Skipped.UNCHECKED, problem=str(error))
        kinds = {span.end: span.kind for span in reversed(spans)}.values()
        content = _Content(storable(without(text, spans)), secrets=Counter(kinds))
        file = File(path, content.text)
        for analyzer in self._analyzers:
            try:
                analysis = analyzer.analyze(file)
                content.symbols += analysis.symbols
                content.imports += analysis.imports
            except ExtensionFailed as error:
                content.problem = str(error)
        for extractor in self._extractors:
            try:
                content.observations += extractor.extract(file)
            except ExtensionFailed as error:
                content.problem = str(error)
        return content

    def _insert(self, path: str, version: str, content: _Content, resolver: ImportResolver) -> None:
        db, lines = self._db, content.text.removesuffix("\n").count("\n") + 1 if content.text else 0
        about = (content.skipped, " ".join(content.secrets.elements()), storable(content.problem))
        key = db.execute(
            "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            (path, version, role_of(path), lines, *about),
        ).lastrowid
        names = " ".join(symbol.name for symbol in content.symbols)
        texts = (content.text, path, storable(names))
        for table, text in zip(_TEXT_TABLES, texts, strict=True):
            db.execute(f"INSERT INTO {table} (rowid, words) VALUES (?, ?)", (key, searchable(text)))
        db.executemany(
            "INSERT INTO symbols VALUES (?, ?, ?, ?, ?)",
            [(key, storable(s.name), storable(s.kind), s.line, storable(s.owner)) for s in content.symbols],
        )
        db.executemany(
            "INSERT INTO imports VALUES (?, ?, ?)",
            [(key, storable(name), resolver.target(path, name)) for name in content.imports if name],
        )
        db.executemany(
            "INSERT INTO observations VALUES (?, ?, ?, ?, ?)",
            [(key, *map(storable, (o.kind, o.name, o.detail)), o.line) for o in content.observations],
        )

    def _remove(self, keys: Iterable[int]) -> None:
        rows = [(key,) for key in keys]
        for table in ("files", *_TEXT_TABLES):
            self._db.executemany(f"DELETE FROM {table} WHERE rowid = ?", rows)
        for table in ("symbols", "imports", "observations"):
            self._db.executemany(f"DELETE FROM {table} WHERE file = ?", rows)

    def _resolve_again(self, resolver: ImportResolver, came_or_went: Sequence[str]) -> None:
        """An import can lead elsewhere now only if it names one of these files, or their folders."""
        names = {
            posixpath.basename(posixpath.dirname(path) if path.endswith(".go") else path).partition(".")[0]
            for path in came_or_went
        }
        if len(names) > _MANY_NAMES or any(map(affects_other_imports, came_or_went)):
            names = {""}
        naming = " OR ".join(["instr(spelled, ?)"] * len(names))
        has_go = any(path.endswith(".go") for path in came_or_went)  # a module need not spell its folder
        rows = self._db.execute(
            f"""SELECT imports.rowid, path, spelled, target FROM imports JOIN files ON id = file
            WHERE {naming} OR trim(spelled, './') = '' OR ? AND path LIKE '%.go'""",
            [*names, has_go],
        )
        moved = [(new, row) for row, path, name, old in rows if (new := resolver.target(path, name)) != old]
        self._db.executemany("UPDATE imports SET target = ? WHERE rowid = ?", moved)
