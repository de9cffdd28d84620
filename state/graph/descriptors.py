"""One JSON file for each source file. What people wrote in it outlives every extraction."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from ctx_tui.state.graph.extract import SCHEMA, SPAN
from ctx_tui.state.repo.records import BadFile, Json
from ctx_tui.state.repo.text import decode

AUTHORED_FIELDS = ("include", "role", "responsibilities", "owns_state", "phases")
STAMP = "semantics_authored_against"

_DERIVED = (
    "id",
    "label",
    "kind",
    "file",
    "lineno",
    "bases",
    "markers",
    "public_methods",
    "shape",
    SPAN,
    "retired_reason",
)
_OF_THE_FILE = (
    "schema_version",
    "source",
    "source_sha256",
    "generator",
    "nodes",
    "edges_out",
    "edge_candidates",
)
_DERIVED_BY_COMPASS = ("imports", "published_aliases", "collapse_candidate")


class NodeState(StrEnum):
    UNSEMANTIC = "UNSEMANTIC"
    AUTHORED = "AUTHORED"
    SEMANTICS_STALE = "SEMANTICS_STALE"
    RETIRED = "RETIRED"


@dataclass(frozen=True)
class Node:
    id: str
    state: NodeState
    path: str
    """Of its source, in the repository."""
    descriptor: str
    fields: Json = field(hash=False)
    edges: tuple[Json, ...] = field(default=(), hash=False)

    @property
    def label(self) -> str:
        return str(self.fields.get("label", self.id))

    @property
    def line(self) -> int:
        line = self.fields.get("lineno")
        return line if isinstance(line, int) else 1

    @property
    def is_retired(self) -> bool:
        return self.state is NodeState.RETIRED

    @property
    def authored(self) -> Json:
        return {name: self.fields[name] for name in AUTHORED_FIELDS if name in self.fields}

    @property
    def reason(self) -> str:
        if self.state is NodeState.SEMANTICS_STALE:
            return (
                "its code changed since it was described"
                if STAMP in self.fields
                else "nobody has vouched for it"
            )
        return {
            NodeState.UNSEMANTIC: "nobody has described it",
            NodeState.RETIRED: "it is gone from the code",
        }.get(self.state, "")

    def to_json(self) -> Json:
        about = {"id": self.id, "state": self.state, "kind": self.fields.get("kind"), "label": self.label}
        return about | {
            "path": self.path,
            "line": self.line,
            "authored": self.authored,
            "edges": list(self.edges),
        }


def parse_descriptor(path: str, data: bytes) -> Json:
    try:
        found = json.loads(decode(data))
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", 1)
        raise BadFile(
            "is not valid JSON, so it is left as it is. Fix it or restore it from Git.", line
        ) from None
    if not isinstance(found, dict) or not isinstance(found.get("source"), str) or not _is_sound(found):
        raise BadFile("is not a graph descriptor, so it is left as it is. Fix it or move it away.")
    if found.get("schema_version", SCHEMA) != SCHEMA:
        raise BadFile(
            f"has schema {found['schema_version']}, and this release reads {SCHEMA}. Upgrade ctx-tui."
        )
    return found


def _is_sound(found: Json) -> bool:
    tables = found.get("nodes"), found.get("nodes_retired", {})
    lists = [found.get(name, []) for name in ("edges_out", "edges_authored", "edge_candidates")]
    if not (
        all(isinstance(table, dict) for table in tables) and all(isinstance(each, list) for each in lists)
    ):
        return False
    return all(
        isinstance(item, dict) for group in (*(t.values() for t in tables if t), *lists) for item in group
    )


def dump(descriptor: Json) -> bytes:
    return json.dumps(descriptor, indent=1).encode() + b"\n"


def written_by_people(node: Json) -> Json:
    """All that is not ours to derive, so that a field which we do not know is kept too."""
    return {name: value for name, value in node.items() if name not in _DERIVED}


def is_derived(keys: tuple[str, ...]) -> bool:
    """Whether extraction rewrites the value under these keys of a descriptor."""
    if len(keys) == 3 and keys[0] in ("nodes", "nodes_retired"):
        return keys[2] in _DERIVED
    return len(keys) == 1 and keys[0] != "nodes" and keys[0] in (*_OF_THE_FILE, *_DERIVED_BY_COMPASS)


def has_authored(descriptor: Json) -> bool:
    kept = (value for name, value in descriptor.items() if name not in (*_OF_THE_FILE, *_DERIVED_BY_COMPASS))
    return any(kept) or any(map(written_by_people, descriptor["nodes"].values()))


def merged(new: Json, old: Json) -> Json:
    """The new derived tier with the old authored one. A described node that is gone is retired."""
    earlier = {**old.get("nodes_retired", {}), **old["nodes"]}
    by_label = {
        node.get("label"): key
        for key, node in earlier.items()
        if key not in new["nodes"] and isinstance(node.get("label"), str)
    }
    nodes = {}
    for key, node in new["nodes"].items():
        before = earlier.pop(key, None) or earlier.pop(by_label.get(node["label"]), {})
        nodes[key] = node | written_by_people(before)
    retired = {
        key: {"retired_reason": "gone from source"} | node
        for key, node in earlier.items()
        if written_by_people(node)
    }
    kept = {name: value for name, value in old.items() if name not in (*_DERIVED_BY_COMPASS, "nodes_retired")}
    return kept | new | {"nodes": nodes} | ({"nodes_retired": retired} if retired else {})


def without_source(old: Json) -> Json:
    return merged({"nodes": {}, "edges_out": [], "edge_candidates": [], "source_sha256": ""}, old)


def nodes_of(descriptor: Json, path: str, descriptor_path: str, *, is_current: bool = True) -> Iterator[Node]:
    """Unless the descriptor `is_current` for its source, no description of a class counts as holding."""
    edges = [
        {**edge, "origin": origin}
        for name, origin in (("edges_out", "derived"), ("edges_authored", "authored"))
        for edge in descriptor.get(name, [])
    ]
    for key, fields in descriptor["nodes"].items():
        span = fields.get(SPAN)
        holds = STAMP in fields and (not span or (is_current and fields[STAMP] == span))
        if fields.keys().isdisjoint(AUTHORED_FIELDS):
            state = NodeState.UNSEMANTIC
        else:
            state = NodeState.AUTHORED if holds else NodeState.SEMANTICS_STALE
        yield Node(key, state, path, descriptor_path, fields, tuple(e for e in edges if e.get("from") == key))
    for key, fields in descriptor.get("nodes_retired", {}).items():
        yield Node(key, NodeState.RETIRED, path, descriptor_path, fields)
