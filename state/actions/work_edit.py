"""Change a ticket and its rows together, so that they never disagree."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from ctx_tui.state.actions.context import Context
from ctx_tui.state.boards import board as sections
from ctx_tui.state.boards import ticket_edit
from ctx_tui.state.boards.board_edit import MAX_ANCHORS, Match
from ctx_tui.state.boards.markup import Outline
from ctx_tui.state.boards.model import ArtifactRow, Entry, IssueClaim, WorkItem, names_in, plain
from ctx_tui.state.boards.states import NoteType, Shelf, TicketStatus, WorkMode
from ctx_tui.state.boards.ticket import LANES, Ticket, parse_ticket
from ctx_tui.state.boards.work import Work, lineage
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Draft
from ctx_tui.state.repo.text import Lines, shorten
from ctx_tui.state.repo.vocabulary import Unlisted

MODE_OF: Mapping[str, WorkMode] = {
    TicketStatus.REVIEW: WorkMode.HANDOFF,
    TicketStatus.IN_PROGRESS: WorkMode.IMPLEMENTATION,
    TicketStatus.READY: WorkMode.DISCOVERY,
}


class WorkEditor:
    def __init__(self, context: Context, draft: Draft, work: Work) -> None:
        self.context, self.draft, self.work = context, draft, work
        self.boards = context.editor(draft, work.worktree)
        here = context.workspace.here.label
        self.made_in = "" if work.worktree else here
        """The worktree that a change at home is made from. Its citations are of that worktree's files."""
        self.code = context.tree() if self.made_in else self.boards.tree
        self.wrap = self.boards.boards.rules.wrap
        if work.issue:
            draft.remarks.append(f"Only the boards change. Update the Issue too: {work.issue}")
        if work.ticket and work.ticket.agile:
            raise Refusal(
                f"{work.path} carries Agile metadata, which any edit of ours would invalidate, so it is "
                "read-only here. Change it with Context Compass's own tools."
            )

    def current(self) -> Ticket:
        """The ticket as it stands in the draft."""
        with self.ticket() as lines:
            return parse_ticket(self.work.path, lines.encode())

    @contextmanager
    def ticket(self) -> Iterator[Lines]:
        if self.work.issue:
            raise Refusal(f"{self.work.name} is an Issue. Change it at {self.work.issue}")
        if self.work.ticket is None:
            raise Refusal(
                f"{self.work.name} has no ticket file at {self.work.path}. Restore it, or correct the row."
            )
        with self.draft.editing(self.boards.path(self.work.path)) as lines:
            if damage := Outline(lines.text).damage:
                line, message = damage[0]
                raise Refusal(f"{self.work.path}:{line}: {message} Nothing was written.")
            yield lines

    def set_metadata(self, **values: str) -> None:
        with self.ticket() as lines:
            named = {key.replace("_", " ").title(): value for key, value in values.items()}
            if self.made_in and not self.context.actor.human:
                named.setdefault("Worktree", self.made_in)
            ticket_edit.set_metadata(lines, named | {"Updated": self.context.stamp})

    def transition(self, status: TicketStatus | Unlisted, reason: str) -> None:
        old = self.current().status
        self.set_metadata(status=status)
        with self.ticket() as lines:
            ticket_edit.add_transition(lines, old, status, reason, self.wrap)

    def add_note(self, kind: NoteType, claim: str, rest: Mapping[str, str | Sequence[str]]) -> None:
        actor, caller = self.context.actor, self.context.caller
        role = "owner" if actor.human else caller.role if caller else ""
        opening = {"DATETIME": self.context.stamp, "AUTHOR": actor.name, "AUTHOR_ROLE": role}
        with self.ticket() as lines:
            ticket_edit.add_note(
                lines, {**opening, "TYPE": kind, "CLAIM": claim, **rest, "WORKTREE": self.made_in}, self.wrap
            )
        self.set_metadata()

    def update_row(self, **cells: str) -> bool:
        """False if the work has no row."""
        cells |= {"updated_at": self.context.stamp} | (
            {"next": shorten(cells["next"], 240)} if "next" in cells else {}
        )
        return bool(self.boards.update_rows(sections.ACTIVE, WorkItem, self.work.owns, cells))

    def route(self, path: str = "", **cells: str) -> None:
        """Update the row, or add one with its detail record."""
        if self.update_row(**cells, **({"ticket": path} if path else {})) or self.work.ticket is None:
            return
        ticket = self.current()
        taken = {row.key for row in self.boards.entries(sections.ACTIVE, WorkItem)}
        exit_gate = ticket.contract.get("exit_gate", "")
        row = {
            "work_item": ticket.slug if ticket.slug not in taken else posixpath.basename(ticket.path)[:-3],
            "status": ticket.status,
            "mode": MODE_OF.get(ticket.status, WorkMode.DISCOVERY),
            "owner": ticket.metadata.get("owner", ""),
            "agent_name": ticket.metadata.get("agent_name") or "unassigned",
            "blocker": "none",
            "next": "Read the ticket and plan the first step.",
            "outcome": shorten(ticket.title, 160),
            "exit_signal": shorten(exit_gate, 160) if exit_gate[:1] not in "<" else "The work is accepted.",
            "ticket": path or ticket.path,
            "updated_at": self.context.stamp,
            "reread": "REQUIRED",
        } | cells
        self.boards.add_row(sections.ACTIVE, row)
        parents = lineage(self.boards.boards, ticket)[:-1]
        self.boards.add_detail(row, [*(parent.path for parent in parents), row["ticket"]])

    def release_claims(self, reason: str, match: Match = lambda claim: True) -> None:
        """Move claims on the work's Issue to the released ones."""
        boards, released = self.boards, {"reason": reason, "released_at": self.context.stamp}
        if not self.work.issue:
            return
        for claim in boards.remove_rows(
            sections.ISSUE_CLAIMS, IssueClaim, lambda c: self.work.owns(c) and match(c)
        ):
            boards.add_row(sections.RELEASED_CLAIMS, {**claim.cells, **released}, first=True)
        rows = sorted(
            boards.entries(sections.RELEASED_CLAIMS), key=lambda row: row["released_at"], reverse=True
        )
        oldest = {row.line for row in rows[MAX_ANCHORS:]}
        boards.remove_rows(sections.RELEASED_CLAIMS, Entry, lambda row: row.line in oldest)

    def name_agent(self, agent: str) -> None:
        """In the ticket, or for an Issue as its primary claim."""
        if self.work.issue:
            self._transfer_claim(agent)
        elif self.work.ticket:
            self.set_metadata(agent_name=agent)

    def _transfer_claim(self, agent: str) -> None:
        def is_primary(entry: Entry) -> bool:
            return isinstance(entry, IssueClaim) and entry.is_primary and self.work.owns(entry)

        claims = list(filter(is_primary, self.boards.entries(sections.ISSUE_CLAIMS, IssueClaim)))
        if [plain(claim["agent_name"]) for claim in claims] == [agent] or not self.boards.path(
            sections.ISSUES
        ).exists():
            return
        self.release_claims(f"Assigned to {agent}.", is_primary)
        if names_in(agent):
            cells = {
                "owner": self.context.reader.human,
                "responsibility": self.work.name,
                "branch_or_pr": "none",
            }
            held = {
                "issue": self.work.issue,
                "claim": "primary",
                "agent_name": agent,
                "updated_at": self.context.stamp,
            }
            self.boards.add_row(
                sections.ISSUE_CLAIMS, {**cells, **(claims[0].cells if claims else {}), **held}
            )

    def shelve(self, shelf: Shelf) -> str:
        """Move the ticket, as the last edit to it, and point its artifact and context rows there."""
        ticket = self.current()
        name = posixpath.basename(ticket.path)
        path = posixpath.join(
            "tickets", LANES[ticket.kind], shelf, name if shelf else name.replace("_completed.md", ".md")
        )
        if path != ticket.path:
            self.draft.move(self.boards.path(ticket.path), self.boards.path(path))
        self.boards.update_rows(sections.LINKED, ArtifactRow, self.work.owns, {"ticket": path})
        self.boards.update_rows(sections.CONTEXT_LINKS, Entry, self.work.owns, {"ticket": path})
        return path
