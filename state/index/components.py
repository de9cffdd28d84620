"""The project's folders as components, and the imports between them."""

import posixpath
import sqlite3
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from ctx_tui.state.code.languages import language_name
from ctx_tui.state.index import file_kinds
from ctx_tui.state.index.file_kinds import FileKind

_MOST = 0.9


@dataclass
class Component:
    path: str
    """A folder or a file. `.` stands for the loose files at the root."""
    is_file: bool = False
    files: int = 0
    lines: int = 0
    languages: Counter[str] = field(default_factory=Counter)
    roles: Counter[str] = field(default_factory=Counter)
    uses: Counter[str] = field(default_factory=Counter)
    used_by: Counter[str] = field(default_factory=Counter)

    @property
    def role(self) -> str:
        has_source = self.roles[FileKind.SOURCE] * 3 >= self.files  # tests may lie beside the code
        return FileKind.SOURCE if has_source else self.roles.most_common(1)[0][0]

    @property
    def language(self) -> str:
        return ", ".join(name for name, _ in self.languages.most_common(2))

    def to_json(self) -> dict[str, object]:
        sizes = {"files": self.files, "lines": self.lines, "languages": dict(self.languages)}
        links = {"uses": dict(self.uses.most_common()), "used_by": dict(self.used_by.most_common())}
        return {"path": self.path, "role": self.role, **sizes, **links}


def under(folder: str) -> tuple[str, str]:
    """Bounds for `path BETWEEN ? AND ?`, which unlike LIKE has no special characters."""
    return (f"{folder}/", f"{folder}/\U0010ffff") if folder else ("", "\U0010ffff")


def components(
    db: sqlite3.Connection, folder: str = "", depth: int = 2, *, with_files: bool = False
) -> list[Component]:
    """The code under `folder`, grouped `depth` levels down, source first and largest first.

    A folder that holds nearly all the source counts as no level, and tests and examples are not split up.
    """
    rows = db.execute(
        "SELECT path, role, lines FROM files WHERE role IN (?, ?, ?) AND path BETWEEN ? AND ? ORDER BY path",
        (*file_kinds.CODE, *under(folder)),
    ).fetchall()
    sources = {path for path, role, _ in rows if role == FileKind.SOURCE}
    owner = dict(_grouped([row[0] for row in rows], folder, depth, sources, with_files))
    found: dict[str, Component] = {}
    for path, role, lines in rows:
        component = found.get(owner[path]) or found.setdefault(
            owner[path], Component(owner[path], owner[path] == path)
        )
        component.files, component.lines = component.files + 1, component.lines + lines
        component.languages[language_name(path)] += 1
        component.roles[role] += 1
    packages = {posixpath.dirname(path) or ".": group for path, group in owner.items() if group != path}
    edges = db.execute(
        "SELECT DISTINCT path, target FROM imports JOIN files ON id = file WHERE target != '' ORDER BY 1, 2"
    )
    for path, target in edges:
        user, used = owner.get(path), owner.get(target) or packages.get(target)
        if user and user != used:
            found[user].uses[used or _outside(target, folder)] += 1
        if used and user != used:
            found[used].used_by[user or _outside(path, folder)] += 1
    return sorted(found.values(), key=lambda c: (c.role != FileKind.SOURCE, c.is_file, -c.lines, c.path))


def _grouped(
    paths: list[str], folder: str, depth: int, sources: set[str], with_files: bool
) -> Iterable[tuple[str, str]]:
    """Each path with the folder or file that it is counted under."""
    if not paths:
        return
    shared = posixpath.commonpath([posixpath.dirname(path) for path in (paths[0], paths[-1])])
    if not depth:
        yield from ((path, shared) for path in paths)
        return
    groups: dict[str, list[str]] = {}
    for path in paths:
        name, slash, _ = path.removeprefix(shared).lstrip("/").partition("/")
        if slash:
            groups.setdefault(posixpath.join(shared, name), []).append(path)
        else:
            yield path, path if with_files else shared or "."
    for child, inside in groups.items():
        own = len(sources.intersection(inside))
        levels = depth if own > _MOST * len(sources) and not with_files else (depth - 1 if own else 0)
        yield from _grouped(inside, child, levels, sources, with_files)


def _outside(path: str, folder: str) -> str:
    """The place where the path parts from the folder."""
    parts, shared = path.split("/"), posixpath.commonpath([path, folder])
    return "/".join(parts[: shared.count("/") + 2 if shared else 1])
