"""Make a claim from an approved proposal, and reaffirm, edit or withdraw one."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from ctx_tui.state.actions.context import Context
from ctx_tui.state.actions.lookup import start_folder
from ctx_tui.state.boards.evidence import evidence_bases
from ctx_tui.state.code.history import follow
from ctx_tui.state.code.pin import Basis, Pin, State
from ctx_tui.state.extensions.redaction import Redacting
from ctx_tui.state.knowledge.atlas_names import cited_source
from ctx_tui.state.knowledge.claims import Claim, Revision, claims_from
from ctx_tui.state.knowledge.evidence import check_any, evidence_verdicts, pin_any
from ctx_tui.state.knowledge.period import ALWAYS, Period
from ctx_tui.state.knowledge.project_pins import CHECKS
from ctx_tui.state.knowledge.proposals import Proposal
from ctx_tui.state.knowledge.standing import PROOF, Proofs, tree_cited_by
from ctx_tui.state.knowledge.states import RevisionAction
from ctx_tui.state.repo import records
from ctx_tui.state.repo.errors import Conflict, Refusal, UsageError
from ctx_tui.state.repo.plan import Draft, Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.privacy import Privacy
from ctx_tui.state.repo.text import count, one_line
from ctx_tui.state.repo.tree import Checkout

_KINDS = {
    RevisionAction.REAFFIRM: PlanKind.CLAIM_REAFFIRM,
    RevisionAction.EDIT: PlanKind.CLAIM_EDIT,
    RevisionAction.WITHDRAW: PlanKind.CLAIM_WITHDRAW,
}


def pinned(context: Context, root: Path, evidence: Sequence[str]) -> tuple[Pin, ...]:
    tree, bases = Checkout(root), [start_folder(context), *evidence_bases(context.boards)]
    pins = tuple(dict.fromkeys(pin_any(tree, ref, bases) for ref in evidence))
    for pin in pins:
        if Privacy(tree).hides(pin.path):
            raise Refusal(
                "That evidence is in a sensitive or ignored path. Cite something that may be shared."
            )
    return pins


def proof_of(revisions: Sequence[Revision]) -> dict[str, object]:
    """What the plan's ledger entry must hold for these revisions to count as approved."""
    return {"claims": [r.claim for r in revisions], PROOF: [r.digest for r in revisions]} if revisions else {}


def approve(context: Context, draft: Draft, proposal: Proposal, note: str, *, edited: bool) -> list[Revision]:
    """A claim that the proposal replaces, or that has its subject, gets a new revision.

    One that begins earlier than the proposal is only ended where that begins.
    """
    standing = [claim for claim in _stored(context) if not claim.withdrawn]
    named = (c for c in standing if c.id == proposal.replaces)
    rivals = [
        c for c in standing if c.subject == proposal.subject and c.latest.period.overlaps(proposal.period)
    ]
    old, proofs = next(named, None), Proofs([context.reader.ledger(local=False)] if proposal.period else [])
    ended = []
    for rival in (rival for rival in rivals if rival is not old):
        period = rival.latest.period
        if period.start < proposal.period.start and not rival.is_forked and not proofs.objection(rival):
            shorter = replace(
                rival.latest, action=RevisionAction.EDIT, period=period.ended_by(proposal.period)
            )
            ended.append(_write(context, draft, rival, shorter, f"Followed by {proposal.id}."))
            draft.remarks.append(f"{rival.id} then holds only {shorter.period}: “{shorter.text}”")
        else:
            old = old or rival
    if old:
        draft.remarks.append(f"It replaces the claim {old.id}: “{old.latest.text}”")
    revision = Revision(
        id="",
        claim=old.id if old else records.new_id("c"),
        action=RevisionAction.APPROVE,
        kind=proposal.kind,
        title=proposal.title,
        topic=proposal.topic,
        text=proposal.text,
        author=proposal.author + (f", edited by {context.actor.name}" if edited else ""),
        reviewer="",
        at="",
        proposal=proposal.id,
        evidence=proposal.evidence,
        made_in=proposal.cited_in,
        period=proposal.period,
    )
    return [_write(context, draft, old, revision, note), *ended]


def reaffirm(
    context: Context,
    claims: Sequence[Claim],
    note: str = "",
    *,
    title: str = "",
    text: str = "",
    evidence: Sequence[str] = (),
    period: Period = ALWAYS,
    side: int = 1,
) -> Plan:
    """Approve claims again for the code as it is now, with any edits. Their rivals are withdrawn.

    Where branches revised a claim differently, `side` says whose words stay, counting from the newest.
    """
    draft, revisions = context.draft(""), []
    for claim in claims:
        if not 1 <= side <= len(claim.sides):
            raise UsageError(
                f"{claim.id} has {count(len(claim.sides), 'side')}. `ctx-tui claim show` numbers them."
            )
        latest = claim.sides[side - 1]
        here = context.workspace.here
        root = here.root if here.label else tree_cited_by(claim, context.reader.primary).root
        pins = pinned(context, root, evidence) or _followed(Checkout(root), latest)
        new = replace(latest, title=one_line(title) or latest.title, text=text.strip() or latest.text)
        new = replace(new, period=latest.period.edited(period))
        action = RevisionAction.REAFFIRM if new == latest else RevisionAction.EDIT
        new = replace(new, action=action, evidence=pins, made_in=context.label_of(root))
        revisions.append(_write(context, draft, claim, new, note))
        draft.checks.append(partial(still_pinned, root, pins))
        if [pin.ref for pin in pins] != [pin.ref for pin in latest.evidence]:
            draft.remarks.append(f"Its evidence becomes {', '.join(pin.ref for pin in pins)}.")
        for rival in _stored(context):
            disagrees = rival.subject == claim.subject and rival.latest.contradicts(new)
            if disagrees and rival.id != claim.id and not rival.withdrawn:
                if rival in claims:
                    raise Refusal(f"{claim.id} and {rival.id} conflict. Reaffirm one of them.")
                draft.remarks.append(f"It withdraws {rival.id}: “{rival.latest.text}”")
                revisions.append(_withdrawal(context, draft, rival, f"Replaced by {claim.id}."))
    return _plan(draft, revisions[0].action, claims, revisions)


def withdraw(context: Context, claims: Sequence[Claim], note: str = "") -> Plan:
    draft = context.draft("")
    proofs = Proofs([context.reader.ledger(local=False)])
    for claim in claims:
        if claim.withdrawn and not proofs.objection(claim):
            raise Refusal(f"{claim.id} is already withdrawn.")
    return _plan(
        draft, RevisionAction.WITHDRAW, claims, [_withdrawal(context, draft, claim, note) for claim in claims]
    )


def _withdrawal(context: Context, draft: Draft, claim: Claim, note: str) -> Revision:
    return _write(context, draft, claim, replace(claim.latest, action=RevisionAction.WITHDRAW), note)


def _plan(draft: Draft, verb: RevisionAction, claims: Sequence[Claim], revisions: Sequence[Revision]) -> Plan:
    subject = revisions[0].title if len(claims) == 1 else count(len(claims), "claim")
    return draft.plan(_KINDS[verb], f"{verb.title()}: {subject}", **proof_of(revisions))


def _write(context: Context, draft: Draft, old: Claim | None, revision: Revision, note: str) -> Revision:
    title, text, note = Redacting().within([revision.title, revision.text, note.strip()])
    revision = replace(
        revision,
        id=records.new_id(revision.claim),
        title=title,
        text=text,
        reviewer=context.actor.name,
        at=context.stamp,
        note=note,
        follows=tuple(head.id for head in old.heads) if old else (),
    )
    if old:
        draft.checks.append(partial(_not_revised, context, old))
    data = records.dump(revision.to_json())
    draft.write(draft.root / revision.path, data)
    return Revision.from_json(records.load(data))  # as it will be read, so that its digest agrees


def _followed(tree: Checkout, revision: Revision) -> tuple[Pin, ...]:
    advice = "Edit it and give new evidence, or withdraw it."
    pins = [pin for old in revision.evidence if (pin := _adopted(tree, old))]
    for verdict in evidence_verdicts(
        tree, [pin for pin in revision.evidence if pin.basis is not Basis.FOREIGN]
    ):
        if verdict.pin.basis in CHECKS:
            pin = (
                pin_any(tree, verdict.pin.ref, [""])
                if verdict.holds or verdict.state is State.CHANGED
                else None
            )
        else:
            pin = None if verdict.state is State.UNKNOWN else follow(tree, verdict)
        if pin is None or Privacy(tree).hides(pin.path):
            raise Refusal(f"Cannot reaffirm {revision.claim}: {verdict.pin.ref}: {verdict.reason}. {advice}")
        pins.append(pin)
    if not pins:
        raise Refusal(f"Cannot reaffirm {revision.claim}: it has no evidence that can be checked. {advice}")
    return tuple(pins)


def _adopted(tree: Checkout, pin: Pin) -> Pin | None:
    """A pin of our own on what an import could only name, if that is here."""
    if pin.basis is not Basis.FOREIGN:
        return None
    with suppress(Refusal):
        adopted = pin_any(tree, cited_source(pin.ref) or pin.ref, [""])
        return None if Privacy(tree).hides(adopted.path) else adopted
    return None


def _stored(context: Context) -> list[Claim]:
    return claims_from(context.reader.revisions([]))


def _not_revised(context: Context, shown: Claim) -> None:
    if shown not in _stored(context):
        raise Conflict(f"{shown.id} has been revised since it was shown.")


def still_pinned(root: Path, pins: Sequence[Pin]) -> None:
    tree = Checkout(root)
    for pin in pins:
        if check_any(tree, pin).state is not State.UNCHANGED:
            raise Conflict(f"{pin.path} changed while you were looking.")
