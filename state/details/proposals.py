"""The detail of a proposal."""

from collections.abc import Iterator, Sequence

from ctx_tui.state.code.pin import Pin
from ctx_tui.state.details.blocks import Block, Columns, Detail, Heading, Text, fields
from ctx_tui.state.details.labels import dotted
from ctx_tui.state.details.project_pins import cited_blocks
from ctx_tui.state.knowledge.evidence import evidence_verdicts
from ctx_tui.state.knowledge.proposals import Proposal, competitors
from ctx_tui.state.knowledge.sources import FOLDER as SOURCES
from ctx_tui.state.knowledge.states import ClaimStatus
from ctx_tui.state.repo.times import ago
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.snapshot.model import Snapshot


def evidence_blocks(tree: Checkout, pins: Sequence[Pin]) -> Iterator[Block]:
    yield Heading("Evidence")
    if any(pin.path.startswith(f"{SOURCES}/") for pin in pins):
        yield Text("Some of it is an outside source, which is untrusted.", "warn")
    yield from (
        (block for verdict in evidence_verdicts(tree, pins) for block in cited_blocks(tree, verdict))
        if pins
        else [Text("None, so it cannot be approved.", "warn")]
    )


def wording_blocks(heading: str, text: str, pins: Sequence[Pin], *about: str) -> tuple[Block, ...]:
    return Heading(heading), Text(text), Text(dotted(*about, ", ".join(pin.ref for pin in pins)), "muted")


def proposal_detail(tree: Checkout, snapshot: Snapshot, proposal: Proposal) -> Detail:
    label = {"pending": "proposed, not yet reviewed", "approved": "approved, and now a claim"}.get(
        proposal.status
    )
    about = dotted(
        label or proposal.status,
        f"from {proposal.author}",
        f"holds {proposal.period}" if proposal.period else "",
        ago(proposal.created, snapshot.at),
        proposal.cited_in,
        proposal.id,
    )
    replaced = (
        c
        for c in snapshot.claims
        if c.status is not ClaimStatus.WITHDRAWN
        and (
            c.id == proposal.replaces
            or (c.claim.subject == proposal.subject and c.claim.latest.period.overlaps(proposal.period))
        )
    )
    others = (
        [
            *(
                wording_blocks(
                    "It would replace", c.claim.latest.text, c.claim.latest.evidence, c.trust, c.id
                )
                for c in replaced
            ),
            *(
                wording_blocks("It competes with", p.text, p.evidence, f"from {p.author}", p.id)
                for p in competitors(proposal, snapshot.proposals)
            ),
        ]
        if proposal.is_open
        else []
    )
    own = wording_blocks("This one", proposal.text, proposal.evidence)
    said = (
        Columns(own, tuple(block for other in others for block in other)) if others else Text(proposal.text)
    )
    reviews = ((review.status, dotted(review.by, review.at[:10], review.note)) for review in proposal.reviews)
    cited = (
        [Text(f"Read-only: {proposal.read_only}.", "warn")]
        if proposal.read_only
        else evidence_blocks(tree, proposal.evidence)
    )
    return Detail(proposal.title, (Text(about, "muted"), said, fields(*reviews), *cited))
