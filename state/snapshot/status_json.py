"""The snapshot as `status --json` gives it."""

from dataclasses import asdict

from ctx_tui.state.boards.model import Entry, Message, WorkItem
from ctx_tui.state.boards.ticket import Ticket
from ctx_tui.state.boards.work import Work
from ctx_tui.state.gate.gates import Gate
from ctx_tui.state.knowledge.proposals import Proposal
from ctx_tui.state.repo.records import Json
from ctx_tui.state.repo.times import stamp
from ctx_tui.state.snapshot.agents import doing
from ctx_tui.state.snapshot.inbox import InboxItem, inbox
from ctx_tui.state.snapshot.model import Snapshot

SCHEMA = 1


def entry_json(entry: Entry) -> Json:
    """Cells as written, except that names, paths and statuses lose their decoration."""
    fields: Json = {**entry.cells, "path": entry.file, "line": entry.line, "worktree": entry.worktree}
    if "status" in entry.cells:
        fields |= {"status": entry.status, "status_text": entry["status"]}
    if isinstance(entry, WorkItem):
        fields |= {"work_item": entry.key, "agents": entry.agents}
    if isinstance(entry, Message):
        fields["evidence"] = entry["evidence"].split("\n") if entry["evidence"] else []
    return fields


def ticket_json(ticket: Ticket) -> Json:
    notes = [
        {**n.fields, "type": n.type, "claim": n.claim, "evidence": n.evidence, "line": n.line}
        for n in ticket.notes
    ]
    return {
        "path": ticket.path,
        "status": ticket.status,
        "title": ticket.title,
        "kind": ticket.kind,
        "metadata": dict(ticket.metadata),
        "contract": dict(ticket.contract),
        "notes": notes,
        "worktree": ticket.worktree,
    }


def work_json(work: Work) -> Json:
    fields = {"work_item": work.name, "path": work.path, "status": work.status, "agents": work.agents}
    return (
        (ticket_json(work.ticket) if work.ticket else {})
        | fields
        | {"row": work.row and entry_json(work.row)}
    )


def gate_json(gate: Gate, snapshot: Snapshot) -> Json:
    names = ("id", "agent", "state", "role", "host", "session", "worktree", "reason", "since", "compactions")
    return {name: getattr(gate, name) for name in names} | {
        "presence": gate.presence(snapshot.at),
        "hook": gate.activity.mode or "none",
        "last_action": gate.activity.action,
        "files": gate.activity.files,
        "activity": doing(gate, snapshot),
        "last_message": gate.activity.last_message.text if gate.activity.last_message else None,
        "context_used": gate.activity.context_used,
    }


def proposal_json(proposal: Proposal) -> Json:
    about = {"status": proposal.status, "trust": proposal.trust, "read_only": bool(proposal.read_only)}
    return {**proposal.to_json(), **about, "worktree": proposal.cited_in}


def item_json(item: InboxItem) -> Json:
    about = {"id": item.id, "kind": item.kind, "title": item.title, "since": item.since and stamp(item.since)}
    return about | {"blocks_agent": item.blocks_agent, "worktree": item.worktree}


def snapshot_json(snapshot: Snapshot) -> Json:
    boards = snapshot.boards
    return {
        "schema": SCHEMA,
        "inbox": list(map(item_json, inbox(snapshot))),
        "attention": list(map(entry_json, boards.attention)),
        "issue_claims": list(map(entry_json, boards.issue_claims)),
        "closed": list(map(entry_json, boards.closed)),
        "alerts": list(map(entry_json, boards.alerts)),
        "artifacts": list(map(entry_json, boards.artifacts)),
        "cleared": list(map(entry_json, boards.cleared)),
        "agents": list(map(entry_json, snapshot.roster)),
        "messages": list(map(entry_json, boards.messages)),
        "tickets": [ticket_json(ticket) for ticket in boards.tickets if not ticket.shelf],
        "gates": [gate_json(gate, snapshot) for gate in snapshot.gates],
        "docs": [
            {"doc": d.name, "path": d.path, "status": d.status, "reason": d.reason} for d in snapshot.docs
        ],
        "proposals": list(map(proposal_json, snapshot.proposals)),
        "claims": [claim.to_json() for claim in snapshot.claims],
        "problems": list(map(asdict, snapshot.problems)),
    }
