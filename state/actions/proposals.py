"""Make and review proposals."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ctx_tui.state.actions import claims
from ctx_tui.state.actions.context import Context, required
from ctx_tui.state.actions.lookup import find_claim, find_proposal
from ctx_tui.state.code.pin import Pin
from ctx_tui.state.extensions.redaction import Redacting
from ctx_tui.state.knowledge import local_proposals
from ctx_tui.state.knowledge.evidence import require_sound_evidence
from ctx_tui.state.knowledge.period import ALWAYS, Period
from ctx_tui.state.knowledge.proposals import Proposal, ProposalReview, competitors, parse_proposal
from ctx_tui.state.knowledge.states import ProposalStatus, StatementKind
from ctx_tui.state.repo import records
from ctx_tui.state.repo.errors import Refusal, UsageError
from ctx_tui.state.repo.plan import Draft, Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.text import count, one_line
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.repo.vocabulary import Unlisted, require_word

_DECISIONS = {
    ProposalStatus.APPROVED: (PlanKind.PROPOSAL_APPROVE, "Approve"),
    ProposalStatus.REJECTED: (PlanKind.PROPOSAL_REJECT, "Reject"),
    ProposalStatus.DEFERRED: (PlanKind.PROPOSAL_DEFER, "Defer"),
}


def new(
    context: Context,
    title: str,
    text: str,
    evidence: Sequence[str] = (),
    *,
    kind: str = "",
    topic: str = "",
    replaces: str = "",
    origin: str = "",
    pins: tuple[Pin, ...] = (),
    period: Period = ALWAYS,
) -> Plan:
    chosen = require_word(StatementKind, kind, "kind of proposal") if kind else Unlisted("")
    pins, draft = pins or claims.pinned(context, context.root(), evidence), context.draft("")
    given = [one_line(required(title, "The title")), required(text, "The text"), one_line(topic)]
    title, text, topic = cleaned = Redacting().within(given)
    if cleaned != given:
        draft.remarks.append("It held a secret, which was redacted.")
    proposal = Proposal(
        records.new_id("p"),
        title,
        text,
        context.actor.name,
        context.stamp,
        pins,
        period=ALWAYS.edited(period),
    )
    proposal = _replacing(
        context,
        draft,
        replace(proposal, kind=chosen, topic=topic, origin=origin, made_in=context.workspace.here.label),
        replaces,
    )
    draft.write(draft.root / proposal.path, records.dump(proposal.to_json()))
    if not pins:
        draft.remarks.append(
            "It cites no evidence, so it cannot be approved. Propose it again with --evidence."
        )
    for other in competitors(proposal, context.reader.proposals([])):
        if not (replaces and other.id.startswith(replaces)):
            draft.remarks.append(f"It competes with {other.id}. --replaces {other.id} would retire that one.")
    return draft.plan(PlanKind.PROPOSAL_NEW, f"Propose: {title}", id=proposal.id)


def _replacing(context: Context, draft: Draft, proposal: Proposal, name: str) -> Proposal:
    """An open proposal is retired now. A claim stands until the new proposal is approved."""
    if not name:
        return replace(proposal, kind=proposal.kind or StatementKind.FACT)
    old = None if name.startswith("c-") else find_proposal(context, name)
    if old and old.status is not ProposalStatus.APPROVED:
        if old.is_open:
            _record(context, draft, old, ProposalStatus.SUPERSEDED, f"Replaced by {proposal.id}.")
            draft.remarks.append(f"It retires {old.id}.")
        return replace(
            proposal, kind=proposal.kind or old.kind, topic=proposal.topic or old.topic, replaces=old.replaces
        )
    claim = find_claim(context, old.id if old else name)
    latest = claim.latest
    return replace(
        proposal, kind=proposal.kind or latest.kind, topic=proposal.topic or latest.topic, replaces=claim.id
    )


def review(
    context: Context,
    proposals: Sequence[Proposal],
    status: ProposalStatus,
    note: str = "",
    *,
    title: str = "",
    text: str = "",
    evidence: Sequence[str] = (),
    period: Period = ALWAYS,
) -> Plan:
    """An approval may edit the title, text, evidence or period."""
    if (title or text or evidence or period) and len(proposals) > 1:
        raise UsageError("Only one proposal at a time can be edited. Name one.")
    draft, note, revisions = context.draft(""), Redacting()(note.strip()), []
    for shown in proposals:
        root = context.reader.primary.sibling(shown.cited_in).root
        _record(context, draft, shown, status, note)
        if status == ProposalStatus.APPROVED:
            if rivals := competitors(shown, proposals):
                raise Refusal(f"{shown.id} and {rivals[0].id} compete. Approve one of them.")
            pins = claims.pinned(context, root, evidence) or shown.evidence
            edited = replace(
                shown,
                title=one_line(title) or shown.title,
                text=text.strip() or shown.text,
                evidence=pins,
                period=shown.period.edited(period),
            )
            require_sound_evidence(Checkout(root), edited)
            draft.checks.append(partial(_still_sound, root, edited))
            revisions += claims.approve(context, draft, edited, note, edited=edited != shown)
    draft.remarks += [proposal.title for proposal in proposals] if len(proposals) > 1 else []
    kind, verb = _DECISIONS[status]
    subject = proposals[0].title if len(proposals) == 1 else count(len(proposals), "proposal")
    return draft.plan(
        kind,
        f"{verb}: {subject}",
        ids=[p.id for p in proposals],
        status=status,
        note=note,
        **claims.proof_of(revisions),
    )


def _record(context: Context, draft: Draft, shown: Proposal, status: ProposalStatus, note: str) -> None:
    if shown.read_only:
        raise Refusal(f"{shown.id} is read-only: {shown.read_only}.")
    path = context.root(shown.worktree) / shown.path
    data = draft.read(path) or draft.read(context.workspace.primary / local_proposals.FOLDER / path.name)
    current = parse_proposal(shown.path, data) if data else None
    if current is None or not current.is_open or current.status == status:
        raise Refusal(f"{shown.id} is already {current.status if current else 'gone'}.")
    if current != shown:
        raise Refusal(f"{shown.id} has been edited since it was shown. Look at it again.")
    reviews = (*shown.reviews, ProposalReview(status, context.actor.name, context.stamp, note))
    draft.write(path, records.dump(replace(shown, reviews=reviews).to_json()), whole=True)


def _still_sound(root: Path, proposal: Proposal) -> None:
    require_sound_evidence(Checkout(root), proposal)
