"""Edges that someone wrote, since code cannot show whether a reference owns or borrows."""

from collections.abc import Iterable, Sequence
from enum import StrEnum

from ctx_tui.state.repo.records import Json

AUTHORED_EDGES = "edges_authored"
EDGE_FIELDS = ("from", "to", "relation", "why", "cardinality", "phase", "strength")


class Relation(StrEnum):
    OWNS_LIFECYCLE_OF = "owns_lifecycle_of"
    OWNS = "owns"
    HOLDS = "holds"
    USES = "uses"
    BORROWS = "borrows"
    USED_BY = "used_by"


class Cardinality(StrEnum):
    ONE_TO_ONE = "one_to_one"
    ONE_TO_MANY = "one_to_many"
    MANY_TO_ONE = "many_to_one"


def edge_key(edge: Json) -> tuple[str, ...]:
    return tuple(str(edge.get(name)) for name in ("from", "relation", "to"))


def set_edges(descriptor: Json, added: Iterable[Json], removed: Sequence[Json] = ()) -> None:
    """An edge that is there already keeps its place, and the fields that the new one lacks."""
    gone = set(map(edge_key, removed))
    edges = [edge for edge in descriptor.get(AUTHORED_EDGES, []) if edge_key(edge) not in gone]
    for edge in added:
        same = next((old for old in edges if edge_key(old) == edge_key(edge)), None)
        if same is None:
            edges.append(dict(edge))
        else:
            same.update(edge)
    if edges or AUTHORED_EDGES in descriptor:
        descriptor[AUTHORED_EDGES] = edges
