"""Roles, and what each costs to read."""

from collections.abc import Iterator

from ctx_tui.state.boards.roles import read_registry
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.widgets.row import Row


def rows(reader: Reader, snapshot: Snapshot, place: str) -> Iterator[Row]:
    registry = read_registry(reader.tree(reader.workspace.root), snapshot.boards)
    for role in registry.roles.values():
        chain = registry.chain(role.name)
        cost = f"{sum(link.cost for link in chain):>6,} tok"
        yield Row(role.name, role, cost, "info", role.name, " → ".join(link.name for link in chain))
