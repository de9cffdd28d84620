"""Deciding on proposals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from ctx_tui.app.tui.actions.base import Action, Choice
from ctx_tui.app.tui.actions.form import (
    Answers,
    Field,
    Form,
    Line,
    Prose,
    asking,
)
from ctx_tui.state.actions import proposals
from ctx_tui.state.actions.context import Context, required
from ctx_tui.state.knowledge.claims import Revision
from ctx_tui.state.knowledge.period import ALWAYS, Period
from ctx_tui.state.knowledge.proposals import Proposal
from ctx_tui.state.knowledge.states import ProposalStatus
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.snapshot.model import Snapshot


@dataclass(frozen=True)
class Edits:
    """What was left alone is empty."""

    text: str
    title: str
    evidence: Sequence[str]
    period: Period
    note: str


def editing(shown: Proposal | Revision, plan: Callable[[Context, Edits], Plan]) -> Form:
    text, note = Prose("Text", shown.text), Prose("Note (optional)")
    title = Line("Title", shown.title, to_edit=True)
    evidence = Line("Evidence", ", ".join(pin.ref for pin in shown.evidence), to_edit=True)
    holds = Line("Holds", str(shown.period) or "always", to_edit=True)

    def edited(context: Context, answers: Answers) -> Plan:
        def new(field: Field[str]) -> str:
            return required(answers[field], f"The {field.label.lower()}") if field in answers.changed else ""

        refs = [ref.strip() for ref in new(evidence).split(", ") if ref.strip()]
        period = Period.from_words(answers[holds]) if holds in answers.changed else ALWAYS
        return plan(context, Edits(new(text), new(title), refs, period, answers[note]))

    return Form(edited, [text, title, evidence, holds, note], with_detail=True)


def _decided(proposal: Proposal, snapshot: Snapshot) -> str:
    return proposal.read_only if proposal.is_open else f"it is already {proposal.status}"


def _not_approvable(proposal: Proposal, snapshot: Snapshot) -> str:
    broken = snapshot.verdicts.evidence if snapshot.verdicts else {}
    return _decided(proposal, snapshot) or broken.get(proposal.id, "")


def _not_deferrable(proposal: Proposal, snapshot: Snapshot) -> str:
    return _decided(proposal, snapshot) or (
        "it is already deferred" if proposal.status is ProposalStatus.DEFERRED else ""
    )


def _review(status: ProposalStatus, label: str, choice: Choice[Proposal]) -> Form:
    return asking(
        Prose(label),
        lambda context, note: proposals.review(context, choice.items, status, note),
        with_detail=True,
    )


def _edit(choice: Choice[Proposal]) -> Form:
    def plan(context: Context, edits: Edits) -> Plan:
        return proposals.review(
            context,
            [choice.item],
            ProposalStatus.APPROVED,
            edits.note,
            text=edits.text,
            title=edits.title,
            evidence=edits.evidence,
            period=edits.period,
        )

    return editing(choice.item, plan)


ACTIONS = (
    Action[Proposal](
        id="proposal.approve",
        label="approve",
        help="Approve proposals",
        on=(Proposal,),
        form=partial(_review, ProposalStatus.APPROVED, "Note (optional)"),
        why_not=_not_approvable,
        batch=True,
    ),
    Action[Proposal](
        id="proposal.reject",
        label="reject",
        help="Reject proposals",
        on=(Proposal,),
        form=partial(_review, ProposalStatus.REJECTED, "Note"),
        why_not=_decided,
        batch=True,
    ),
    Action[Proposal](
        id="proposal.edit",
        label="edit and approve",
        help="Edit a proposal, and approve it",
        on=(Proposal,),
        form=_edit,
        why_not=_decided,
    ),
    Action[Proposal](
        id="proposal.defer",
        label="defer",
        help="Take proposals out of the inbox",
        on=(Proposal,),
        form=partial(_review, ProposalStatus.DEFERRED, "Note (optional)"),
        why_not=_not_deferrable,
        batch=True,
    ),
)
