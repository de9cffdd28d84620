"""All that waits on the human, derived from a snapshot."""

from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from ctx_tui.state.boards.model import HUMAN_NAMES
from ctx_tui.state.boards.work import all_work, waiting_for
from ctx_tui.state.docs.states import Freshness
from ctx_tui.state.gate.gates import Gate
from ctx_tui.state.gate.prompts import PromptKind
from ctx_tui.state.repo.text import one_line, shorten
from ctx_tui.state.repo.times import EPOCH
from ctx_tui.state.snapshot.model import Snapshot


class InboxKind(StrEnum):
    """The verb that settles an item, or what has happened."""

    CERTIFY = "certify"
    ALLOW = "allow"
    ANSWER = "answer"
    FINISHED = "finished"
    DECIDE = "decide"
    ACCEPT = "accept"
    REPLY = "reply"
    APPROVE = "approve"
    REAFFIRM = "reaffirm"
    SYNC = "sync"
    FIX = "fix"


BLOCKING: dict[str, int] = {InboxKind.CERTIFY: 0, InboxKind.ALLOW: 0, InboxKind.ANSWER: 1}
"""The kinds that block an agent, by urgency."""
_OF_WORK = (InboxKind.FINISHED, InboxKind.DECIDE, InboxKind.ACCEPT, InboxKind.REPLY)
IN_TERMINAL = "answer in its terminal"


class FinishedTurn(NamedTuple):
    gate: Gate
    text: str
    at: datetime

    @property
    def id(self) -> str:
        return f"finished:{self.gate.key}:{self.at.timestamp():.3f}"

    @property
    def worktree(self) -> str:
        return self.gate.worktree


class InboxItem(NamedTuple):
    id: str
    kind: InboxKind
    title: str
    since: datetime | None
    subject: object
    worktree: str = ""

    @property
    def blocks_agent(self) -> bool:
        return self.kind in BLOCKING

    @property
    def order(self) -> tuple[int, datetime]:
        return BLOCKING.get(self.kind, 2 if self.kind in _OF_WORK else 3), self.since or EPOCH


def inbox(snapshot: Snapshot) -> list[InboxItem]:
    """What blocks an agent comes first, then agents' work, then knowledge. Within each, the oldest."""
    items = (*_agents(snapshot), *_work(snapshot), *_mail(snapshot), *_knowledge(snapshot))
    return sorted(items, key=lambda item: item.order)


def is_for_human(recipient: str, snapshot: Snapshot) -> bool:
    return recipient.lower() in (*HUMAN_NAMES, snapshot.verdicts.human.lower() if snapshot.verdicts else None)


def _agents(snapshot: Snapshot) -> Iterator[InboxItem]:
    for gate in snapshot.gates:
        if gate.awaits_human(snapshot.at):
            title = f"{gate.agent} ({gate.role or 'no attestation yet'})"
            yield InboxItem(gate.id, InboxKind.CERTIFY, title, gate.changed_at, gate, gate.worktree)
        elif gate.has_finished(snapshot.at) and (message := gate.activity.last_message):
            turn = FinishedTurn(gate, message.text, message.at)
            title = f"{gate.agent}: {shorten(message.text, 200)}" if message.text else gate.agent
            yield InboxItem(turn.id, InboxKind.FINISHED, title, turn.at, turn, gate.worktree)
    for prompt in snapshot.prompts:
        kind = InboxKind.ANSWER if prompt.kind is PromptKind.QUESTION else InboxKind.ALLOW
        asker = f"{prompt.asker} ({IN_TERMINAL})" if prompt.needs_terminal else prompt.asker
        yield InboxItem(prompt.id, kind, f"{asker}: {one_line(prompt.title)}", prompt.since, prompt)


def _work(snapshot: Snapshot) -> Iterator[InboxItem]:
    for work in all_work(snapshot.boards):
        is_unread = snapshot.is_partial and work.ticket is None  # its notes may call for another verb
        if not is_unread and (kind := waiting_for(work)):
            requests = work.ticket.open_requests if work.ticket else ()
            asked = requests[-1].claim if requests else work.row.blocker if work.row else ""
            title = f"{work.name}: {one_line(asked)}" if asked else work.name
            yield InboxItem(
                f"ticket:{work.key}",
                InboxKind(kind),
                title,
                requests[0].at if requests else work.updated,
                work,
                work.worked_in,
            )


def _mail(snapshot: Snapshot) -> Iterator[InboxItem]:
    for message in snapshot.boards.messages:
        if is_for_human(message.recipient, snapshot):
            title = f"{message.sender}: {one_line(message['claim'])}"
            yield InboxItem(
                f"mail:{message.key}", InboxKind.REPLY, title, message.at, message, message.worktree
            )


def _knowledge(snapshot: Snapshot) -> Iterator[InboxItem]:
    for proposal in snapshot.proposals:
        if proposal.needs_review:
            yield InboxItem(
                proposal.id, InboxKind.APPROVE, proposal.title, proposal.created, proposal, proposal.cited_in
            )
    for claim in snapshot.claims:
        if claim.needs_review:
            yield InboxItem(claim.id, InboxKind.REAFFIRM, claim.title, claim.since, claim, claim.worktree)
    for node in snapshot.nodes:
        if node.is_retired:
            yield InboxItem(f"node:{node.path}:{node.id}", InboxKind.FIX, node.id, None, node)
    for doc in snapshot.docs:
        if doc.status is Freshness.STALE:
            yield InboxItem(
                f"doc:{doc.path}",
                InboxKind.SYNC if doc.needs_sync else InboxKind.FIX,
                doc.path,
                doc.since,
                doc,
            )
