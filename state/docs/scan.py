"""One scan of the repository, from which both styles of auto-block are written."""

import hashlib
import marshal
import os
import posixpath
import time
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TypeVar, cast

from ctx_tui.state.code.languages import family_of
from ctx_tui.state.code.manifests import EntryKind, declared_in
from ctx_tui.state.code.tokens import digest
from ctx_tui.state.repo.cache import Cache
from ctx_tui.state.repo.records import BadFile
from ctx_tui.state.repo.text import decode
from ctx_tui.state.repo.tree import Checkout, Listing, signature
from ctx_tui.state.repo.ui_priority import give_way

_SCANNER = "2"

T = TypeVar("T")
Imports = dict[str, list[str]]
"""What the files of one folder import, by language family."""
ImportReader = Callable[[str, str], Iterable[str]]
"""From a path and its text."""


class ImportIndex:
    """Imports by folder. A folder is read again when any of its files has a new size, time or inode."""

    def __init__(self, tree: Checkout, cache: Cache, name: str, read: ImportReader) -> None:
        self._tree, self._cache, self._name, self._imported = tree, cache, name, read
        self._checked: dict[str, Imports] = {}

    def notice(self, changed: Iterable[str] | None) -> None:
        if changed is None:
            self._checked.clear()
        for path in changed or ():
            self._checked.pop(posixpath.dirname(path), None)
            if path.endswith(".gitignore") or self._tree.kind(path) != "file":
                self._checked.clear()

    def of(self, folder: str) -> Imports:
        if folder not in self._checked:
            give_way()
            paths = self._tree.listing().by_folder.get(folder, ())
            code = [path for path in paths if family_of(path)]
            version = self._version(code)
            found = self._cache.get(f"{self._name} {folder}", version) if version else None
            if found is None:
                found = self._read(code)
                if version and code:
                    self._cache.put(f"{self._name} {folder}", version, found, work=len(code))
            self._checked[folder] = found
        return self._checked[folder]

    def _version(self, paths: Sequence[str]) -> str:
        prefix = f"{self._tree.root}/"
        try:
            now = time.time_ns()
            signatures = [signature(os.stat(prefix + path), now) for path in paths]
        except OSError:
            return ""
        return (
            ""
            if None in signatures
            else hashlib.sha256(marshal.dumps([_SCANNER, [*paths], [*signatures]], 2)).hexdigest()[:24]
        )

    def _read(self, paths: Sequence[str]) -> Imports:
        found: dict[str, set[str]] = {}
        for path in paths:
            names = self._imported(path, read_text(self._tree, path))
            found.setdefault(str(family_of(path)), set()).update(names)
        return {family: sorted(names) for family, names in found.items()}


def read_text(tree: Checkout, path: str) -> str:
    try:
        return decode(tree.read(path) or b"")
    except BadFile:
        return ""


class Scan:
    def __init__(self, tree: Checkout, cache: Cache, adding: Sequence[str] = ()) -> None:
        """`adding` are files that the caller is about to create."""
        self.tree, self._cache, self._adding = tree, cache, adding

    @cached_property
    def listing(self) -> Listing:
        listing = self.tree.listing()
        return Listing([*self._adding, *listing.paths]) if self._adding else listing

    def remembered(self, name: str, work_out: Callable[[], T]) -> T:
        """Plain data that depends on nothing but the paths. From the cache, its tuples come back as lists."""
        version = digest((_SCANNER, *self.listing.paths))
        if (value := self._cache.get(name, version)) is None:
            self._cache.put(name, version, value := work_out(), work=0)
        return cast(T, value)

    def text(self, path: str) -> str:
        return read_text(self.tree, path) if path in self.listing.members else ""

    def declared(self, path: str, kind: EntryKind) -> dict[str, str]:
        """The names of this kind in a manifest, each with its detail."""
        return {
            entry.name: entry.detail for entry in declared_in(path, self.text(path)) if entry.kind is kind
        }

    def workflow_files(self) -> list[str]:
        folders = (f for f in self.listing.by_folder if f"{f}/".startswith(".github/workflows/"))
        return sorted(p for f in folders for p in self.listing.by_folder[f] if p.endswith((".yml", ".yaml")))
