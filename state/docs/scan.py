"""One scan of the repository, from which both styles of auto-block are written."""

import hashlib
import json
import marshal
import os
import posixpath
import re
import time
import tomllib
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, TypeVar, cast

from ctx_tui.state.code.tokens import digest
from ctx_tui.state.repo.cache import Cache
from ctx_tui.state.repo.records import BadFile
from ctx_tui.state.repo.text import decode
from ctx_tui.state.repo.tree import Checkout, Listing, signature
from ctx_tui.state.repo.ui_priority import give_way

LANGUAGES = {
    "py": "Python",
    "java": "Java",
    "kt": "Kotlin",
    "ts": "TypeScript",
    "tsx": "TypeScript",
    "js": "JavaScript",
    "jsx": "JavaScript",
    "go": "Go",
    "rs": "Rust",
    "rb": "Ruby",
    "c": "C",
    "h": "C",
    "cpp": "C++",
    "cs": "C#",
    "swift": "Swift",
    "sql": "SQL",
    "sh": "Shell",
}

_JS_IMPORT = r"""(?:\bfrom|\bimport|\bimport\s*\(|\brequire\s*\()\s*['"]([^'"\n]+)['"]"""
_IMPORTS = {
    "py": ("py", r"(?m)^[ \t]*(?:import|from)[ \t]+([A-Za-z_]\w*(?:\.\w+)?)"),
    **dict.fromkeys(("js", "jsx", "ts", "tsx"), ("js", _JS_IMPORT)),
    "go": ("go", r'(?m)^(?:import)?[ \t]+(?:[\w.]+ )?"([\w./-]+)"$'),
    "rs": ("rs", r"(?m)^[ \t]*(?:pub )?use (\w+(?:::\w+)?)"),
    "java": ("java", r"(?m)^import (?:static )?([a-z0-9_.]+)\."),
}
_IMPORTING_SUFFIXES = tuple(f".{suffix}" for suffix in _IMPORTS)
_SCANNER = "1"

T = TypeVar("T")
Imports = dict[str, list[str]]
"""What the files of one folder import, by language family."""


def suffix_of(path: str) -> str:
    return path[path.rfind(".") + 1 :].lower() if "." in path else ""


class ImportIndex:
    """Imports by folder. A folder is read again when any of its files has a new size, time or inode."""

    def __init__(self, tree: Checkout, cache: Cache) -> None:
        self._tree, self._cache = tree, cache
        self._checked: dict[str, Imports] = {}

    def notice(self, changed: Iterable[str] | None) -> None:
        if changed is None:
            self._checked.clear()
        for path in changed or ():
            self._checked.pop(posixpath.dirname(path), None)
            if path.endswith(".gitignore") or self._tree.kind(path) != "file":
                self._checked.clear()

    def of(self, folder: str, paths: Sequence[str]) -> Imports:
        if folder not in self._checked:
            give_way()
            code = [path for path in paths if path.lower().endswith(_IMPORTING_SUFFIXES)]
            version = self._version(code)
            found = self._cache.get(f"imports {folder}", version) if version else None
            if found is None:
                found = self._read(code)
                if version and code:
                    self._cache.put(f"imports {folder}", version, found, work=len(code))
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
            family, pattern = _IMPORTS[suffix_of(path)]
            found.setdefault(family, set()).update(re.findall(pattern, read_text(self._tree, path)))
        return {family: sorted(names) for family, names in found.items()}


def read_text(tree: Checkout, path: str) -> str:
    try:
        return decode(tree.read(path) or b"")
    except BadFile:
        return ""


class Scan:
    def __init__(
        self, tree: Checkout, imports: ImportIndex, cache: Cache, adding: Sequence[str] = ()
    ) -> None:
        """`adding` are files that the caller is about to create."""
        self.tree, self._imports, self._cache, self._adding = tree, imports, cache, adding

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

    def imports(self, folder: str) -> Imports:
        return self._imports.of(folder, self.tree.listing().by_folder.get(folder, ()))

    def text(self, path: str) -> str:
        return read_text(self.tree, path) if path in self.listing.members else ""

    def manifest(self, path: str) -> dict[str, Any] | None:
        """A JSON or TOML file, or None if it is absent or does not parse."""
        if path not in self.listing.members:
            return None
        try:
            value = json.loads(self.text(path)) if path.endswith(".json") else tomllib.loads(self.text(path))
        except (ValueError, RecursionError):
            return None
        return value if isinstance(value, dict) else None

    def workflow_files(self) -> list[str]:
        folders = (f for f in self.listing.by_folder if f"{f}/".startswith(".github/workflows/"))
        return sorted(p for f in folders for p in self.listing.by_folder[f] if p.endswith((".yml", ".yaml")))


def table_in(manifest: object, *keys: str) -> dict[str, Any]:
    """The table under these keys, or an empty one."""
    for key in keys:
        manifest = manifest.get(key) if isinstance(manifest, dict) else None
    return manifest if isinstance(manifest, dict) else {}
