"""Carry what people wrote in Context Compass's retired one-file graph into descriptors."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from ctx_tui.state.graph.descriptors import AUTHORED_FIELDS
from ctx_tui.state.graph.edges import AUTHORED_EDGES, EDGE_FIELDS, edge_key, set_edges
from ctx_tui.state.repo.records import BadFile, Json


@dataclass
class Carried:
    nodes: int = 0
    edges: int = 0
    unmatched: list[str] = field(default_factory=list)
    """What found no place, in words."""


def read_legacy(text: str) -> tuple[list[Json], list[Json]]:
    """Its nodes and edges. Each may be a list, or a table by id."""
    try:
        whole = json.loads(text)
        nodes, edges = whole.get("nodes") or [], whole.get("edges") or []
        nodes = [{"id": key, **node} for key, node in nodes.items()] if isinstance(nodes, dict) else nodes
        edges = edges.values() if isinstance(edges, dict) else edges
        found = [{**node} for node in nodes], [{**edge} for edge in edges]
    except (ValueError, TypeError, AttributeError, RecursionError):
        found = [], []
    if not any(found):
        raise BadFile("is not a JSON graph with `nodes` and `edges`. Check the path.")
    return found


def carry(nodes: list[Json], edges: list[Json], descriptors: Mapping[str, Json]) -> Carried:
    """Match by id, else by file and label. Nothing is guessed, stamped, or written over."""
    homes = {key: descriptor for descriptor in descriptors.values() for key in descriptor["nodes"]}
    by_place = {_place(descriptor["nodes"][key]): key for key, descriptor in homes.items()}
    new_ids, carried = {key: key for key in homes}, Carried()
    for node in nodes:
        old_id, authored = (
            str(node.get("id")),
            {n: node[n] for n in AUTHORED_FIELDS if node.get(n) not in (None, "", [])},
        )
        key = new_ids.get(old_id) or by_place.get(_place(node))
        if key is None:
            carried.unmatched += [f"{old_id} ({node.get('file')}) is no node now"] if authored else []
            continue
        new_ids[old_id], own = key, homes[key]["nodes"][key]
        if differing := [name for name, value in authored.items() if own.setdefault(name, value) != value]:
            carried.unmatched.append(f"{key} keeps its newer {' and '.join(differing)}")
        carried.nodes += bool(authored)
    for old in edges:
        start, end = str(old.get("from")), str(old.get("to"))
        if start not in new_ids:
            carried.unmatched.append(f"The edge {start} {old.get('relation')} {end} starts at no node")
            continue
        edge = {name: old[name] for name in EDGE_FIELDS if old.get(name) is not None}
        edge |= {"from": new_ids[start], "to": new_ids.get(end, end)}
        home = homes[new_ids[start]]
        if edge_key(edge) not in map(edge_key, home.get(AUTHORED_EDGES, [])):
            set_edges(home, [edge])
        carried.edges += 1
    return carried


def _place(node: Json) -> tuple[str, str]:
    return str(node.get("file")).replace("\\", "/"), str(node.get("label"))
