"""The map of the code."""

from collections.abc import Iterator
from functools import partial

from ctx_tui.state.code.resolve import Target
from ctx_tui.state.details.blocks import Detail
from ctx_tui.state.details.graph import NODE_TONES
from ctx_tui.state.details.labels import dotted, meter
from ctx_tui.state.details.topic import Area, Topic
from ctx_tui.state.explore import explain, project_map
from ctx_tui.state.explore.library import Library
from ctx_tui.state.graph.descriptors import NodeState
from ctx_tui.state.graph.graph import Graph
from ctx_tui.state.index.components import components
from ctx_tui.state.index.search import qualified
from ctx_tui.state.repo.text import count
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.widgets.row import Row

_STATES = {NodeState.UNSEMANTIC: "derived", NodeState.SEMANTICS_STALE: "stale"}


def explained(library: Library, target: Target) -> Detail:
    return explain.explain_target(library, target).detail


def rows(reader: Reader, snapshot: Snapshot, place: str) -> Iterator[Row]:
    """From the architecture, to a component, to a file, to its nodes."""
    library = Library(reader)
    if library.tree.kind(place) == "file":
        yield from _file_rows(library, place)
        return
    parts = library.ask(lambda db: components(db, place, 1 if place else 2, with_files=bool(place)))
    if not place:
        whole = Area(lambda: project_map.project_map(library).detail)
        yield Row(
            "", whole, "", "muted", "Architecture", f"{count(len(parts), 'component')}; bars show their lines"
        )
    if not place and (len(parts) == 1 or any(part.path == "." for part in parts)):
        loose = library.ask(lambda db: components(db, "", 1, with_files=True))
        parts = [
            *(part for part in parts if part.path != "." and len(parts) > 1),
            *(p for p in loose if p.is_file or len(parts) == 1),
        ]
    most = max((part.lines for part in parts), default=0)
    for part in parts:
        area = Area(partial(explained, library, Target(part.path, folder=not part.is_file)), part.path)
        name = part.path.removeprefix(f"{place}/") + ("/" if not part.is_file else "")
        note = (
            f"→ {project_map.listed(project_map.short_names(part), 3)}"
            if part.uses
            else project_map.size_of(part)
        )
        yield Row(
            part.path,
            area,
            meter(part.lines, most),
            "accent" if part.role == "source" else "muted",
            name,
            note,
            opens=part.path,
        )


def _file_rows(library: Library, path: str) -> Iterator[Row]:
    nodes = Graph(library.tree, library.boards.install).nodes_in(path)
    for node in nodes:
        note = dotted(str(node.fields.get("kind", "")), str(node.fields.get("role", "")))
        yield Row(
            node.id,
            node,
            _STATES.get(node.state, node.state.lower()),
            NODE_TONES.get(node.state, "muted"),
            node.label,
            note,
        )
    for symbol in explain.declared_in(library, path):
        name, line = symbol["name"], symbol["line"]
        if symbol["kind"] != "class" or not nodes:
            topic = Topic(partial(explained, library, Target(path, line, line, (name,))), path, line)
            title = qualified(symbol["owner"], name)
            yield Row(f"{title}()", topic, symbol["kind"], "muted", title, f"line {line}")
