"""The map of components and what they depend on."""

import sqlite3
from collections import Counter
from collections.abc import Sequence

from ctx_tui.state.code.manifests import EntryKind
from ctx_tui.state.details.blocks import Block, Detail, Fields, Heading, Text, fields
from ctx_tui.state.details.labels import dotted
from ctx_tui.state.explore.library import Answer, Library
from ctx_tui.state.index.components import Component, components, under
from ctx_tui.state.index.file_kinds import is_example
from ctx_tui.state.repo.errors import UsageError
from ctx_tui.state.repo.records import Json
from ctx_tui.state.repo.text import count, first_few

_DRAWN_EDGES = 400
"""Mermaid refuses more than 500."""


def size_of(component: Component) -> str:
    files = "" if component.is_file else count(component.files, "file")
    role = "" if component.role == "source" else component.role
    return dotted(role, component.language, files, count(component.lines, "line"))


def listed(names: Counter[str], limit: int = 8) -> str:
    return first_few([name for name, _ in names.most_common()], limit)


def dependencies(db: sqlite3.Connection, folder: str = "") -> list[Json]:
    """Those of the project's own manifests, and not of its examples."""
    rows = db.execute(
        """SELECT name, detail, path, kind FROM observations JOIN files ON id = file
        WHERE kind IN ('dependency', ?) AND path BETWEEN ? AND ?
        ORDER BY length(path), path, observations.rowid""",
        (EntryKind.DEVELOPMENT, *under(folder)),
    )
    return [
        {"name": name, "version": version, "manifest": path, "development": kind == EntryKind.DEVELOPMENT}
        for name, version, path, kind in rows
        if not is_example(path[len(folder) :])
    ]


def dependency_lines(found: Sequence[Json], limit: int) -> Fields:
    groups = (("to run", False), ("optional, or to develop", True))
    named = (
        (label, Counter({d["name"]: 1 for d in found if d["development"] is wanted}))
        for label, wanted in groups
    )
    return fields(*((label, listed(names, limit)) for label, names in named))


def short_names(component: Component) -> Counter[str]:
    """What it uses, with its neighbours named by their last part."""
    parent = f"{component.path.rpartition('/')[0]}/"
    return Counter({name.removeprefix(parent): times for name, times in component.uses.items()})


def component_lines(found: Sequence[Component]) -> Fields:
    return Fields(
        tuple((c.path, size_of(c) + (f" → {listed(short_names(c), 5)}" if c.uses else "")) for c in found)
    )


def project_map(library: Library, folder: str = "", depth: int = 2) -> Answer:
    found = library.ask(lambda db: components(db, folder, depth))
    if len(found) == 1:
        found = library.ask(lambda db: components(db, folder, 1, with_files=True))
    if folder and not found:
        raise UsageError(f"There is no indexed code under {folder}. `ctx-tui map` lists the components.")
    outside = library.ask(lambda db: dependencies(db, folder))
    blocks: list[Block] = [component_lines(found) if found else Text("There is no code here yet.", "muted")]
    if outside:
        blocks += [Heading("Dependencies"), dependency_lines(outside, 60)]
    edges = [{"from": c.path, "to": to, "imports": n} for c in found for to, n in c.uses.most_common()]
    data = {"components": [c.to_json() for c in found], "edges": edges, "dependencies": outside}
    title = f"Map of {folder or library.reader.workspace.primary.name} (observed)"
    return Answer(Detail(title, tuple(blocks)), data | {"mermaid": mermaid(found), "trust": "observed"})


def mermaid(found: Sequence[Component]) -> str:
    edges = sorted(((-n, c.path, to) for c in found for to, n in c.uses.items()))[:_DRAWN_EDGES]
    names = dict.fromkeys((*(component.path for component in found), *(to for _, _, to in edges)))
    ids = {name: f"n{number}" for number, name in enumerate(names)}
    nodes = (f'    {key}["{_label(name)}"]' for name, key in ids.items())
    return "\n".join(("flowchart LR", *nodes, *(f"    {ids[a]} -->|{-n}| {ids[b]}" for n, a, b in edges)))


def _label(name: str) -> str:
    return "".join(char if char.isalnum() or char in "/.- " else f"#{ord(char)};" for char in name)
