"""Details of tickets."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from ctx_tui.state.boards.evidence import NoteEvidence, tree_cited_by
from ctx_tui.state.boards.model import NOBODY, IssueClaim
from ctx_tui.state.boards.states import WaitsFor
from ctx_tui.state.boards.ticket import Note, Ticket
from ctx_tui.state.boards.work import Work, waiting_for
from ctx_tui.state.code.pin import State
from ctx_tui.state.code.pins import PinVerdict
from ctx_tui.state.details.blocks import Block, Checks, Detail, Heading, Moment, Text, fields
from ctx_tui.state.details.cited import excerpt, verdict_line
from ctx_tui.state.details.labels import Tone, dotted
from ctx_tui.state.repo.text import count
from ctx_tui.state.repo.times import ago
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.snapshot.model import Snapshot

NOTES_WITH_CODE = 25

_TONES: dict[str, Tone] = {
    "FACT": "good",
    "MEASURE": "info",
    "DECISION": "accent",
    "DECISION_REQUEST": "warn",
    "BLOCKER": "bad",
    "RISK": "warn",
    "RAISE": "warn",
    "CONFLICT": "bad",
}


def work_detail(tree: Checkout, snapshot: Snapshot, work: Work) -> Detail:
    evidence = NoteEvidence(tree, snapshot.boards)
    standing = tuple(_standing(snapshot, work, evidence))
    records = tuple(_records(tree, snapshot, work, evidence))
    change = partial(_change_of, tree, snapshot, work, with_diff=True)
    has_change = work.ticket and waiting_for(work) == WaitsFor.ACCEPT
    return Detail(work.name, (*standing, *records), change if has_change else None, len(records))


def _claim_line(claim: IssueClaim) -> tuple[str, str]:
    branch = claim["branch_or_pr"] if claim["branch_or_pr"].lower() not in NOBODY else ""
    return f"{claim['claim']} claim", dotted(claim.agent, claim["responsibility"], branch)


def _standing(snapshot: Snapshot, work: Work, evidence: NoteEvidence) -> Iterator[Block]:
    ticket, row, boards = work.ticket, work.row, snapshot.boards
    if ticket:
        yield Text(ticket.title, "accent")
    priority = ticket.metadata.get("priority", "") if ticket else ""
    about = (work.status, ticket.shelf if ticket else "", ", ".join(work.agents) or "unassigned", priority)
    yield Text(
        dotted(*about, ago(work.updated, snapshot.at), work.worked_in and f"in {work.worked_in}"), "muted"
    )
    if work.issue:
        yield Text(f"Its ticket is {work.issue}, whose status wins over the board's.", "info")
        yield fields(*(_claim_line(claim) for claim in boards.issue_claims if work.owns(claim)))
    elif ticket is None:
        yield Text(f"Its ticket, {work.path or 'which is not named'}, is not here.", "warn")
    elif ticket.agile or boards.read_only:
        yield Text(
            f"Read-only: {boards.read_only or 'it carries Agile metadata, which an edit would invalidate.'}",
            "warn",
        )
    for request in ticket.open_requests if ticket else ():
        yield Heading(f"{request.type}, open as no decision follows it")
        yield Text(request.claim, "warn")
    if row:
        said = (ticket.title, ticket.contract.get("exit_gate")) if ticket else ()
        cells = ((name.removesuffix("_signal"), row[name]) for name in ("next", "outcome", "exit_signal"))
        yield fields(("blocker", row.blocker), *((name, text) for name, text in cells if text not in said))
    if ticket and waiting_for(work) == WaitsFor.ACCEPT:
        yield Heading("Before you accept")
        yield from _readiness(ticket, evidence)
    elif ticket:
        yield fields(
            ("objective", ticket.sections.get("objective", "")),
            ("exit gate", ticket.contract.get("exit_gate", "")),
        )


def _records(tree: Checkout, snapshot: Snapshot, work: Work, evidence: NoteEvidence) -> Iterator[Block]:
    ticket, boards = work.ticket, snapshot.boards
    links = [(link.key, link["context_artifact_path"]) for link in boards.context_links if work.owns(link)]
    if files := [*((artifact.disposition, artifact.path) for artifact in work.artifacts(boards)), *links]:
        yield Heading("Artifacts and context")
        yield fields(*files)
    if ticket and ticket.notes:
        yield Heading(f"{count(len(ticket.notes), 'note')}, newest first")
        for number, note in enumerate(reversed(ticket.notes)):
            body = tuple(_note(tree, evidence, note, with_code=number < NOTES_WITH_CODE))
            about_note = dotted(note.fields.get("author", ""), ago(note.at, snapshot.at))
            yield Moment(note.type or "NOTE", _TONES.get(note.type, ""), about_note, body)


def _note(tree: Checkout, evidence: NoteEvidence, note: Note, *, with_code: bool) -> Iterator[Block]:
    yield Text(note.claim)
    for item, verdict in evidence.of(note):
        yield verdict_line(item, verdict) if verdict else Text(item, "muted")
        if with_code and verdict and verdict.target and verdict.target.start:
            yield from excerpt(tree_cited_by(note, tree), verdict.target, limit=12)
    yield from (
        Text(f"{key}: {note.fields[key]}", "muted") for key in ("impact", "next") if note.fields.get(key)
    )


def readiness_detail(tree: Checkout, snapshot: Snapshot, work: Work) -> Detail:
    """What speaks for and against accepting it, in a few lines."""
    blocks = _readiness(work.ticket, NoteEvidence(tree, snapshot.boards)) if work.ticket else ()
    change = _change_of(tree, snapshot, work, with_diff=False)
    return Detail(work.name, (Heading(f"Before you accept {work.name}"), *blocks, *change))


def _verdicts(ticket: Ticket, evidence: NoteEvidence) -> list[PinVerdict]:
    return [verdict for note in ticket.notes for _, verdict in evidence.of(note) if verdict]


def _readiness(ticket: Ticket, evidence: NoteEvidence) -> Iterator[Block]:
    verdicts = _verdicts(ticket, evidence)
    states = Counter(verdict.state for verdict in verdicts)
    words = {State.UNKNOWN: "present but not fingerprinted"}
    summary = ", ".join(f"{states[state]} {words.get(state, state)}" for state in State if states[state])
    sound = (
        False
        if states[State.GONE] or states[State.CHANGED]
        else True
        if verdicts and not states[State.UNKNOWN]
        else None
    )
    unticked = [(False, f"unticked: {text}") for ticked, text in ticket.checks if not ticked]
    said = (None, f"its author ticked all {count(len(ticket.checks), 'check')}")
    ticked = [said] if ticket.checks and not unticked else []
    yield Checks(((sound, f"evidence: {summary or 'none'}"), *ticked, *unticked))
    yield fields(
        ("exit gate", ticket.contract.get("exit_gate", "not stated")),
        ("it says", ticket.sections.get("validation", "").removeprefix("- Not run.").strip()),
    )


def _change_of(tree: Checkout, snapshot: Snapshot, work: Work, *, with_diff: bool) -> Iterator[Block]:
    if snapshot.in_git:
        from ctx_tui.state.details.review import change_blocks  # most tickets' details need no diff

        yield from change_blocks(tree, snapshot, work, with_diff=with_diff)
