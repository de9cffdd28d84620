"""The detail of a claim."""

from ctx_tui.state.details.blocks import Block, Columns, Detail, Heading, Moment, Text
from ctx_tui.state.details.labels import Tone, dotted
from ctx_tui.state.details.proposals import evidence_blocks, wording_blocks
from ctx_tui.state.knowledge.claims import Revision
from ctx_tui.state.knowledge.standing import Standing
from ctx_tui.state.knowledge.states import ClaimStatus, RevisionAction
from ctx_tui.state.knowledge.trust import Trust
from ctx_tui.state.repo.tree import Checkout


def standing_detail(tree: Checkout, standing: Standing) -> Detail:
    claim, latest = standing.claim, standing.claim.latest
    tone: Tone = (
        "good"
        if standing.status is ClaimStatus.CURRENT
        else "muted"
        if standing.trust is not Trust.UNSETTLED
        else "warn"
    )
    own, *sides = claim.sides if claim.is_forked else [latest]
    withdrawals = [head for head in claim.heads if claim.is_forked and head not in claim.sides]
    others = [
        *((f"Side {number}", side) for number, side in enumerate(sides, 2)),
        *(("Withdrawn elsewhere", head) for head in withdrawals),
        *(("It conflicts with", rival.latest) for rival in standing.rivals),
    ]
    theirs = tuple(block for label, revision in others for block in _revised(label, revision))
    said = Columns(_revised("Side 1" if sides else "This one", own), theirs) if others else Text(latest.text)
    about = Text(
        dotted(
            latest.kind,
            f"holds {latest.period}" if latest.period else "",
            f"from {latest.author}",
            claim.worktree,
            claim.id,
        ),
        "muted",
    )
    cited = () if standing.status is ClaimStatus.WITHDRAWN else evidence_blocks(tree, latest.evidence)
    history: list[Block] = [Heading("Review history"), *map(_revision, reversed(claim.revisions))]
    return Detail(
        latest.title, (Text(dotted(standing.trust, standing.reason), tone), about, said, *cited, *history)
    )


def _revised(heading: str, revision: Revision) -> tuple[Block, ...]:
    return wording_blocks(
        heading, revision.text, revision.evidence, revision.reviewer, revision.at, revision.claim
    )


def _revision(revision: Revision) -> Moment:
    body = (
        Text(revision.text if revision.action in (RevisionAction.APPROVE, RevisionAction.EDIT) else ""),
        Text(revision.note, "muted"),
    )
    return Moment(revision.action, "accent", dotted(revision.reviewer, revision.at), body)
