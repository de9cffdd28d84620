"""Make and review proposals."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ctx_tui.state.actions.context import Context, required
from ctx_tui.state.actions.lookup import start_folder
from ctx_tui.state.boards.evidence import evidence_bases
from ctx_tui.state.code.evidence import pin_evidence
from ctx_tui.state.knowledge.proposals import Proposal, Review, parse_proposal, require_sound_evidence
from ctx_tui.state.repo import records
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.text import count, one_line
from ctx_tui.state.repo.tree import Checkout


def new(context: Context, title: str, text: str, evidence: Sequence[str] = ()) -> Plan:
    bases = [start_folder(context), *evidence_bases(context.boards)]
    pins = tuple(pin_evidence(Checkout(context.root()), ref, bases) for ref in dict.fromkeys(evidence))
    title, text = one_line(required(title, "The title")), required(text, "The text")
    proposal = Proposal(records.new_id("p"), title, text, context.actor.name, context.stamp, pins)
    draft = context.draft()
    draft.write(draft.root / proposal.path, records.dump(proposal.to_json()))
    if not pins:
        draft.remarks.append(
            "It cites no evidence, so it cannot be approved. Propose it again with --evidence."
        )
    return draft.plan("proposal.new", f"Propose: {title}", id=proposal.id)


def review(context: Context, proposals: Sequence[Proposal], status: str, note: str = "") -> Plan:
    """`status` is `approved` or `rejected`."""
    draft = context.draft(proposals[0].worktree)
    for shown in proposals:
        root = context.root(shown.worktree)
        data = draft.read(root / shown.path)
        current = parse_proposal(shown.path, data) if data else None
        if current is None or not current.is_open:
            raise Refusal(f"{shown.id} is already {current.status if current else 'gone'}.")
        if current != shown:
            raise Refusal(f"{shown.id} has been edited since it was shown. Look at it again.")
        if status == "approved":
            require_sound_evidence(Checkout(root), shown)
            draft.checks.append(partial(_still_sound, root, shown))
        reviews = (*shown.reviews, Review(status, context.actor.name, context.stamp, note.strip()))
        draft.write(root / shown.path, records.dump(replace(shown, reviews=reviews).to_json()), whole=True)
    verb = "approve" if status == "approved" else "reject"
    subject = proposals[0].title if len(proposals) == 1 else count(len(proposals), "proposal")
    return draft.plan(
        f"proposal.{verb}",
        f"{verb.title()}: {subject}",
        ids=[p.id for p in proposals],
        status=status,
        note=note,
    )


def _still_sound(root: Path, proposal: Proposal) -> None:
    require_sound_evidence(Checkout(root), proposal)
