"""Details of proposals, claims and sources."""

from collections.abc import Iterator, Sequence

from ctx_tui.state.code.pin import Pin
from ctx_tui.state.details.blocks import Block, Columns, Detail, Heading, Moment, Text, fields
from ctx_tui.state.details.cited import evidence
from ctx_tui.state.details.labels import Tone, dotted
from ctx_tui.state.details.work import ago
from ctx_tui.state.knowledge.claims import Revision
from ctx_tui.state.knowledge.evidence import evidence_verdicts
from ctx_tui.state.knowledge.proposals import Proposal, competitors
from ctx_tui.state.knowledge.sources import FOLDER as SOURCES
from ctx_tui.state.knowledge.sources import OutsideSource
from ctx_tui.state.knowledge.standing import CURRENT, WITHDRAWN, Standing
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.snapshot import Snapshot


def evidence_blocks(tree: Checkout, pins: Sequence[Pin]) -> Iterator[Block]:
    yield Heading("Evidence")
    if any(pin.path.startswith(f"{SOURCES}/") for pin in pins):
        yield Text("Some of it is an outside source, which is untrusted.", "warn")
    yield from (
        evidence(tree, evidence_verdicts(tree, pins))
        if pins
        else [Text("None, so it cannot be approved.", "warn")]
    )


def _statement(heading: str, text: str, pins: Sequence[Pin], *about: str) -> tuple[Block, ...]:
    return Heading(heading), Text(text), Text(dotted(*about, ", ".join(pin.ref for pin in pins)), "muted")


def proposal_detail(tree: Checkout, snapshot: Snapshot, proposal: Proposal) -> Detail:
    label = {"pending": "proposed, not yet reviewed", "approved": "approved, and now a claim"}.get(
        proposal.status
    )
    about = dotted(
        label or proposal.status,
        f"from {proposal.author}",
        ago(proposal.created, snapshot.at),
        proposal.worktree,
        proposal.id,
    )
    replaced = (
        c
        for c in snapshot.claims
        if c.status != WITHDRAWN and (c.id == proposal.replaces or c.claim.subject == proposal.subject)
    )
    others = [
        *(
            _statement("It would replace", c.claim.latest.text, c.claim.latest.evidence, c.trust, c.id)
            for c in replaced
        ),
        *(
            _statement("It competes with", p.text, p.evidence, f"from {p.author}", p.id)
            for p in competitors(proposal, snapshot.proposals)
        ),
    ] * proposal.is_open
    own = _statement("This one", proposal.text, proposal.evidence)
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


def standing_detail(tree: Checkout, standing: Standing) -> Detail:
    claim, latest = standing.claim, standing.claim.latest
    tone: Tone = "good" if standing.status == CURRENT else "muted" if standing.status == WITHDRAWN else "warn"
    own, *sides = claim.sides if claim.is_forked else [latest]
    withdrawals = [head for head in claim.heads if claim.is_forked and head not in claim.sides]
    others = [
        *((f"Side {number}", side) for number, side in enumerate(sides, 2)),
        *(("Withdrawn elsewhere", head) for head in withdrawals),
        *(("It conflicts with", rival.latest) for rival in standing.rivals),
    ]
    theirs = tuple(block for label, revision in others for block in _revised(label, revision))
    said = Columns(_revised("Side 1" if sides else "This one", own), theirs) if others else Text(latest.text)
    about = Text(dotted(latest.kind, f"from {latest.author}", claim.worktree, claim.id), "muted")
    cited = () if standing.status == WITHDRAWN else evidence_blocks(tree, latest.evidence)
    history: list[Block] = [Heading("Review history"), *map(_revision, reversed(claim.revisions))]
    return Detail(
        latest.title, (Text(dotted(standing.trust, standing.reason), tone), about, said, *cited, *history)
    )


def _revised(heading: str, revision: Revision) -> tuple[Block, ...]:
    return _statement(
        heading, revision.text, revision.evidence, revision.reviewer, revision.at, revision.claim
    )


def _revision(revision: Revision) -> Moment:
    body = Text(revision.text * (revision.action in ("approve", "edit"))), Text(revision.note, "muted")
    return Moment(revision.action, "accent", dotted(revision.reviewer, revision.at), body)


def source_detail(source: OutsideSource, text: str = "") -> Detail:
    about = fields(
        *(
            (name, getattr(source, name))
            for name in ("type", "origin", "purpose", "authority", "sensitivity", "sha256")
        )
    )
    body = text or source.text or "It is sensitive, so its text is not stored."
    return Detail(
        source.title,
        (Text("untrusted: a quotation from outside", "warn"), about, Heading("Text"), Text(body)),
    )
