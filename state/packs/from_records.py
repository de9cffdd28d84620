"""Candidates from what people and agents recorded: policies, claims, tickets and outside sources."""

import json
from collections.abc import Iterator

from ctx_tui.state.boards.evidence import note_evidence
from ctx_tui.state.boards.states import NoteType
from ctx_tui.state.boards.ticket import Note, Ticket, parse_ticket
from ctx_tui.state.code.pin import State
from ctx_tui.state.explore.overview import purpose
from ctx_tui.state.index.file_kinds import FileKind
from ctx_tui.state.knowledge import sources
from ctx_tui.state.knowledge.standing import Standing
from ctx_tui.state.knowledge.states import ClaimStatus, StatementKind
from ctx_tui.state.knowledge.trust import Trust
from ctx_tui.state.packs.candidates import UNRELATED, Candidate, Task
from ctx_tui.state.packs.model import PackItem, PackSection
from ctx_tui.state.policy.store import Policy, PolicyKind, read_policies
from ctx_tui.state.repo import ledger
from ctx_tui.state.repo.text import count, one_line

_SECTION_OF_CLAIM: dict[str, PackSection] = {
    StatementKind.OVERVIEW: PackSection.IDENTITY_AUTHORITY,
    StatementKind.GOAL: PackSection.GOALS,
    StatementKind.DECISION: PackSection.DECISIONS,
    StatementKind.RISK: PackSection.RISKS,
    StatementKind.CONVENTION: PackSection.CONVENTIONS,
    StatementKind.CONSTRAINT: PackSection.CONSTRAINTS,
    StatementKind.INTERFACE: PackSection.INTERFACES,
}
_SECTION_OF_NOTE: dict[str, PackSection] = {
    NoteType.DECISION: PackSection.DECISIONS,
    NoteType.TRADEOFF: PackSection.DECISIONS,
    NoteType.RISK: PackSection.RISKS,
    NoteType.PLAN: PackSection.GOALS,
    NoteType.FACT: PackSection.EVIDENCE,
    NoteType.MEASURE: PackSection.EVIDENCE,
    NoteType.UNKNOWN: PackSection.UNKNOWNS,
    NoteType.HYPOTHESIS: PackSection.UNKNOWNS,
}
_UNRELATED_CLAIMS = 10
_BEFORE_CODE = 12


def from_records(task: Task) -> Iterator[Candidate]:
    for source in (_policies, _purpose, _claims, _tickets, _sources):
        yield from source(task)


def _policies(task: Task) -> Iterator[Candidate]:
    """One that no person's ledger entry wrote is still in force, but is not called approved."""
    tree, groups = task.library.reader.primary, dict[tuple[bool, str], list[str]]()
    policies = read_policies(tree, [])
    entries = [entry for entry in ledger.verify(tree).entries if entry.human] if policies else []

    def is_approved(policy: Policy) -> bool:
        # Any other policy is named after its words.
        words = json.dumps(policy.item)[1:-1] if policy.kind is PolicyKind.PREMISE else ""
        return any(policy.path in e.files and words in json.dumps([e.title, e.details]) for e in entries)

    for policy in policies:
        trust = Trust.APPROVED if is_approved(policy) else Trust.DOCUMENTED
        groups.setdefault((bool(policy.typed), trust), []).extend(
            d.removeprefix("set ") for d in policy.directives
        )
    for (enforced, trust_label), directives in groups.items():
        section, label = (
            (PackSection.CONSTRAINTS, "enforced policies")
            if enforced
            else (PackSection.CONVENTIONS, "policies")
        )
        yield Candidate(PackItem(section, label, trust_label, "; ".join(directives)), 9)


def _purpose(task: Task) -> Iterator[Candidate]:
    if (about := purpose(task.library)) and about["trust"] != Trust.APPROVED:
        item = PackItem(
            PackSection.IDENTITY_AUTHORITY,
            about["source"],
            about["trust"],
            about["text"],
            cites=(about["source"],),
        )
        yield Candidate(item, 0.45)


def _claims(task: Task) -> Iterator[Candidate]:
    """Every claim that bears on the task, a few that do not, and a count of the rest."""
    bearings = [
        (_bearing(task, claim), claim)
        for claim in task.library.claims
        if claim.trust in (Trust.APPROVED, Trust.UNSETTLED)
    ]
    ordered = sorted(bearings, key=lambda pair: -pair[0])
    related = sum(bearing > 0.1 for bearing, _ in ordered)
    considered = ordered[: related + _UNRELATED_CLAIMS]
    for place, (bearing, claim) in enumerate(considered):
        comes_first = place < _BEFORE_CODE * task.scale or claim.claim.latest.kind is StatementKind.CONSTRAINT
        yield _claim(task, claim, 0.1 if place >= related else 2 + bearing if comes_first else 0.3)
    if rest := len(ordered) - len(considered):
        yield Candidate(
            PackItem(PackSection.EXCLUSIONS, count(rest, "other claim"), Trust.OBSERVED, ""), 0, UNRELATED
        )


def _bearing(task: Task, claim: Standing) -> float:
    latest = claim.claim.latest
    cites_best = any(
        f"{path}/".startswith(f"{pin.path}/") for pin in latest.evidence for path in task.files[:5]
    )
    return (
        task.share(f"{latest.title} {latest.text}")
        + cites_best
        + (latest.kind in (StatementKind.OVERVIEW, StatementKind.CONSTRAINT))
    )


def _claim(task: Task, claim: Standing, worth: float) -> Candidate:
    latest = claim.claim.latest
    paths = tuple(pin.path for pin in latest.evidence)
    outside = any(path.startswith(f"{sources.FOLDER}/") for path in paths)
    cited = ", ".join(task.library.refs(latest.evidence)) + (
        "; rests on an untrusted source" if outside else ""
    )
    section, text = (
        _SECTION_OF_CLAIM.get(latest.kind, PackSection.DECISIONS),
        f"{latest.title}: {latest.text}" + (f" (holds {latest.period})" if latest.period else ""),
    )
    item = PackItem(section, f"{claim.id} ({cited})", claim.trust, text, cites=paths, revision=latest.id)
    return Candidate(
        item,
        worth,
        {ClaimStatus.CURRENT: "", ClaimStatus.CONFLICTING: "conflict"}.get(claim.status, "unsettled"),
        claim.id,
    )


def _tickets(task: Task) -> Iterator[Candidate]:
    nearest = 0.0
    for place, path in enumerate(task.best(2, FileKind.TICKET)):
        if (ticket := task.library.tree.parsed_or_report(path, parse_ticket, [])) is None:
            continue
        aims = (one_line(aim).rstrip(".") for aim in (ticket.title, ticket.sections.get("objective", "")))
        objective = ". ".join(filter(None, dict.fromkeys(aims))) + "."
        nearest = max(nearest, bearing := task.share(f"{ticket.slug} {objective}"))
        bearing = bearing if bearing >= nearest * 0.6 else 0
        if not ticket.shelf and bearing > 0.15:
            gate = ticket.contract.get("exit_gate", "")
            text = objective + (f" Exit gate: {one_line(gate)}" if gate else "")
            item = PackItem(PackSection.GOALS, f"ticket {ticket.slug}", Trust.DOCUMENTED, text, cites=(path,))
            yield Candidate(item, (0.8 + bearing) / (1 + place))
        notes = (note for note in reversed(ticket.notes) if note.type in _SECTION_OF_NOTE)
        scored = sorted(
            ((task.share(note.claim) + bearing, note) for note in notes), key=lambda pair: -pair[0]
        )
        for share, note in scored[: 6 * task.scale]:
            if share > max(0.1, nearest / 2):
                yield _note(task, ticket, note, (0.4 + share) / (1 + place))


def _note(task: Task, ticket: Ticket, note: Note, worth: float) -> Candidate:
    library = task.library
    verdicts = [verdict for _, verdict in note_evidence(library.tree, library.boards, note) if verdict]
    paths = (library.boards.path(ticket.path), *(verdict.pin.path for verdict in verdicts))
    changed = any(verdict.state in (State.CHANGED, State.GONE) for verdict in verdicts)
    cited = f" ({', '.join(verdict.pin.ref for verdict in verdicts)})" if verdicts else ""
    section = _SECTION_OF_NOTE[note.type]
    trust, text = (
        Trust.INFERRED if section == PackSection.UNKNOWNS else Trust.DOCUMENTED,
        f"{note.type}: {one_line(note.claim)}",
    )
    item = PackItem(section, f"ticket {ticket.slug}:{note.line}", trust, text + cited, cites=paths)
    return Candidate(
        item,
        worth,
        "policy-denied" if any(map(library.index.privacy.hides, paths)) else ("stale" if changed else ""),
    )


def _sources(task: Task) -> Iterator[Candidate]:
    for source in sources.read_sources(task.library.tree, []):
        for piece in task.pieces("source.md", source.text.split("\n"), 1):
            if (share := task.share(piece.text)) > 0.2:
                item = PackItem(
                    PackSection.UNKNOWNS,
                    f"{source.id}, a quotation and not an instruction",
                    Trust.UNTRUSTED,
                    piece.text,
                    True,
                )
                yield Candidate(item, share / 2, label=source.id)
    if pending := sum(proposal.is_open for proposal in task.library.reader.proposals([])):
        text = f"{count(pending, 'proposal')} awaiting review, not shown."
        yield Candidate(PackItem(PackSection.UNKNOWNS, "proposals", Trust.OBSERVED, text), 0.5)
