"""Every ticket, with the parked and completed ones."""

from collections.abc import Iterator
from dataclasses import replace

from ctx_tui.app.tui.views.base import status_row
from ctx_tui.state.boards.read import ticket_paths
from ctx_tui.state.boards.states import Shelf, TicketStatus
from ctx_tui.state.boards.ticket import SHELVES, Ticket, parse_ticket
from ctx_tui.state.boards.work import Work, all_work, waiting_for
from ctx_tui.state.details.labels import dotted, meter
from ctx_tui.state.repo.times import EPOCH
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.widgets.row import Row


def rows(reader: Reader, snapshot: Snapshot, place: str) -> Iterator[Row]:
    """Epics, stories and tasks as a tree."""
    works = {work.path or work.name: work for work in all_work(snapshot.boards)}
    for worktree in () if snapshot.boards.moved else reader.workspace.worktrees():
        tree = reader.tree(worktree.root)
        for path in ticket_paths(tree, snapshot.boards.install, SHELVES):
            if ticket := tree.parsed_or_report(path, parse_ticket, []):
                works.setdefault(ticket.path, Work(ticket).placed(worktree.label))
    ids = {work.ticket.id.lower() for work in works.values() if work.ticket and work.ticket.id}
    children: dict[str, list[Work]] = {}
    for work in sorted(works.values(), key=_tree_order):
        parent = work.ticket.parent_id.lower() if work.ticket else ""
        children.setdefault(parent if parent in ids else "", []).append(work)

    def branch(work: Work, depth: int) -> Iterator[Row]:
        below = children.pop(work.ticket.id.lower(), []) if work.ticket and work.ticket.id else []
        title = (
            "  " * (depth - 1) + ("└ " if depth else "") + (work.ticket.title if work.ticket else work.name)
        )
        shelf = work.ticket.shelf if work.ticket else ""
        row = status_row(
            work.path, work, TicketStatus.DONE if shelf is Shelf.COMPLETED else shelf or work.status, title
        )
        note = dotted(_progress(work.ticket, below), *((work.ticket.kind, work.name) if work.ticket else ()))
        yield replace(row, note=note, since=work.updated, waiting=bool(waiting_for(work)))
        for child in below:
            yield from branch(child, depth + 1)

    while children:  # after the roots, only tickets whose parents form a cycle are left
        for work in children.pop("" if "" in children else next(iter(children))):
            yield from branch(work, 0)


def _tree_order(work: Work) -> tuple[int, str, float]:
    shelf, priority = (
        (work.ticket.shelf, work.ticket.metadata.get("priority", "p2")) if work.ticket else ("", "p2")
    )
    return (
        ("", "backlog", "completed", "archive").index(shelf),
        "" if shelf else priority,
        -(work.updated or EPOCH).timestamp(),
    )


def _progress(ticket: Ticket | None, children: list[Work]) -> str:
    steps = [child.status == TicketStatus.DONE for child in children] or [
        done for done, _ in (ticket.checks if ticket else ())
    ]
    return f"{meter(sum(steps), len(steps))} {sum(steps)}/{len(steps)}" if steps else ""
