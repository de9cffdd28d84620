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
from ctx_tui.state.repo.cache import Cache
from ctx_tui.state.repo.records import BadFile
from ctx_tui.state.repo.signature import is_watched_by_git, signature
from ctx_tui.state.repo.text import decode
from ctx_tui.state.repo.tree import Checkout, Listing
from ctx_tui.state.repo.ui_priority import give_way

_SCANNER = "3"

T = TypeVar("T")
Imports = dict[str, list[str]]
"""What the files of one folder import, by language family."""
ImportReader = Callable[[str, str], Iterable[str]]
"""From a path and its text."""


class ImportIndex:
    """Imports by folder. A folder is read again when any of its files has a new size, time or inode.

    Where Git's survey shows that none has, we do not look ourselves.
    """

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
            self._checked[folder] = self._current(folder)
        return self._checked[folder]

    def _current(self, folder: str) -> Imports:
        survey = self._tree.survey()
        slot, witness = f"{self._name} {folder}", survey.witness(folder)
        old_witness, old_version, imports = self._cache.get(slot, _SCANNER) or ("", "", {})
        if witness and witness == old_witness:
            return imports
        code = [path for path in survey.files_in(folder) if family_of(path)]
        version, is_watched = self._version(code)
        if not version or version != old_version:
            imports = self._read(code)
        witness = witness if is_watched else ""
        if version and (witness, version) != (old_witness, old_version):
            self._cache.put(slot, _SCANNER, (witness, version, imports), work=len(code), can_wait=True)
        return imports

    def _version(self, paths: Sequence[str]) -> tuple[str, bool]:
        """Empty if it cannot be told. Also, whether Git will see the next write to any of them."""
        prefix, now = f"{self._tree.root}/", time.time_ns()
        try:
            own = [os.lstat(prefix + path) for path in paths]
            is_watched = all(is_watched_by_git(status, now) for status in own)
            followed = own if is_watched else [os.stat(prefix + path) for path in paths]
        except OSError:
            return "", False
        signatures = [signature(status, now) for status in followed]
        if None in signatures:
            return "", False
        return hashlib.sha256(marshal.dumps([[*paths], signatures], 2)).hexdigest()[:24], is_watched

    def _read(self, paths: Sequence[str]) -> Imports:
        found: dict[str, set[str]] = {}
        for path, data in self._tree.read_listed(paths):
            names = self._imported(path, decode(data))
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
        version = f"{_SCANNER} {self.listing.digest}"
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
        inside = (path for path in self.listing.paths if path.startswith(".github/workflows/"))
        return self.remembered(
            "workflows", lambda: sorted(p for p in inside if p.endswith((".yml", ".yaml")))
        )
