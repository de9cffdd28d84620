"""A piece of work: a ticket and its row. Either may be missing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from ctx_tui.state.boards.model import (
    HUMAN_NAMES,
    ArtifactRow,
    Boards,
    Entry,
    WorkItem,
    file_name,
    names_in,
    plain,
)
from ctx_tui.state.boards.states import TicketStatus, WaitsFor, WorkMode
from ctx_tui.state.boards.ticket import Ticket
from ctx_tui.state.repo.vocabulary import Unlisted

_STATUSES = tuple(TicketStatus)


@dataclass(frozen=True)
class Work:
    ticket: Ticket | None
    row: WorkItem | None = None

    @property
    def name(self) -> str:
        return self.row.key if self.row else self.ticket.slug if self.ticket else ""

    @property
    def worktree(self) -> str:
        return (self.ticket.worktree if self.ticket else "") or (self.row.worktree if self.row else "")

    @property
    def worked_in(self) -> str:
        """The worktree that its code is in, as far as the ticket says. That worktree may be gone."""
        return self.worktree or (self.ticket.metadata.get("worktree", "") if self.ticket else "")

    @property
    def key(self) -> str:
        return f"{self.name}@{self.worktree}" if self.worktree else self.name

    @property
    def path(self) -> str:
        return self.ticket.path if self.ticket else self.row.ticket if self.row else ""

    @property
    def issue(self) -> str:
        """Its address, if the ticket is an Issue."""
        return self.row.issue if self.row else ""

    @property
    def status(self) -> TicketStatus | Unlisted:
        """Where the ticket and the board disagree, the ticket wins, unless its status is no known one."""
        own = self.ticket.status if self.ticket else Unlisted("")
        return own if own.startswith(_STATUSES) or self.row is None else self.row.status or own

    @property
    def agents(self) -> tuple[str, ...]:
        named = names_in(self.ticket.metadata.get("agent_name", "")) if self.ticket else ()
        return (self.row.agents if self.row else ()) or named

    @property
    def updated(self) -> datetime | None:
        return (self.row.at if self.row else None) or (self.ticket.updated if self.ticket else None)

    def placed(self, worktree: str) -> "Work":
        """The same work, as the copy in this worktree."""
        ticket, row = self.ticket, self.row
        return Work(ticket and replace(ticket, worktree=worktree), row and replace(row, worktree=worktree))

    def owns(self, entry: Entry) -> bool:
        """Whether a row of any board belongs to this work.

        Rows with no ticket share nothing but their cell.
        """
        if self.ticket is None and isinstance(entry, WorkItem):
            return entry.key == self.name
        return bool("tickets/" in self.path or self.issue) and file_name(entry.ticket) == file_name(self.path)

    def artifacts(self, boards: Boards) -> list[ArtifactRow]:
        return [artifact for artifact in boards.artifacts if self.owns(artifact)]


def all_work(boards: Boards) -> Iterator[Work]:
    """Each active row, then each open ticket that has none."""
    routed = set()
    for row in boards.attention:
        ticket = boards.ticket_of(row)
        routed.add(id(ticket))
        yield Work(ticket, row)
    yield from (Work(ticket) for ticket in boards.tickets if id(ticket) not in routed)


def lineage(boards: Boards, ticket: Ticket) -> list[Ticket]:
    """The ticket's open ancestors, parent first, and then the ticket."""
    chain, by_id = [ticket], {other.id.lower(): other for other in boards.tickets if other.id}
    while (parent := by_id.get(chain[0].parent_id.lower())) and parent not in chain:
        chain.insert(0, parent)
    return chain


_OWNER_ACTS = re.compile(
    r"(?i)(?:^|[.;] )\W*(?:the )?(?:owner|human)(?:[:,]| (?!has\b|had\b|was\b|asked\b|\w+ed\b)\w)"
    r"|^\W*user (?:to|must|should|reviews|decides|chooses|selects|confirms|approves|accepts)\b"
    r"|\b(?:await(?:ing|s)?|wait(?:ing|s)? (?:on|for)|pending|needs?|ask) (?:the )?(?:owner|human|user's)\b"
    r"|\bdecision[_ ]request\b"
)


def waiting_for(work: Work) -> WaitsFor:
    row, ticket = work.row, work.ticket
    if ticket and ticket.shelf:
        return WaitsFor.NOTHING
    status = work.status
    if (ticket and ticket.open_requests) or status is TicketStatus.BLOCKED or (row and row.blocker):
        return WaitsFor.ANSWER
    if status is TicketStatus.REVIEW or status.startswith(TicketStatus.DONE):
        return WaitsFor.ACCEPT
    if row and _OWNER_ACTS.search(row["next"]):
        return WaitsFor.DECIDE
    if row and row.mode is WorkMode.HANDOFF:
        to_human = plain(row["owner"]).lower() in HUMAN_NAMES or not row.agents
        if to_human or _OWNER_ACTS.search(row["exit_signal"]):
            return WaitsFor.DECIDE
    last = ticket.undecided_notes[-1] if ticket and ticket.undecided_notes else None
    is_current = last is not None and not (row and row.at and last.at and row.at > last.at)
    return (
        WaitsFor.DECIDE
        if last and is_current and _OWNER_ACTS.search(last.fields.get("next", ""))
        else WaitsFor.NOTHING
    )
