"""Whether each claim can be relied on now."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from ctx_tui.state.code.history import SEARCHED_COMMITS
from ctx_tui.state.code.pin import Basis, Pin
from ctx_tui.state.code.pins import PinVerdict
from ctx_tui.state.code.resolve import source_at
from ctx_tui.state.knowledge.claims import Claim, Revision
from ctx_tui.state.knowledge.evidence import HIDDEN, check_any, evidence_verdicts
from ctx_tui.state.knowledge.states import ClaimStatus
from ctx_tui.state.knowledge.trust import Trust
from ctx_tui.state.repo import times
from ctx_tui.state.repo.commits import commits_of
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.ledger import Report
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.records import Json
from ctx_tui.state.repo.tree import Checkout, CommitTree

PROOF = "revisions"
"""The key under which a ledger entry lists the digests of the revisions that it wrote."""

_TRUST = {
    ClaimStatus.CURRENT: Trust.APPROVED,
    ClaimStatus.WITHDRAWN: Trust.WITHDRAWN,
    ClaimStatus.EXPIRED: Trust.NOT_IN_FORCE,
    ClaimStatus.UPCOMING: Trust.NOT_IN_FORCE,
}


@dataclass(frozen=True)
class Standing:
    claim: Claim
    status: ClaimStatus
    reason: str = ""
    needs_review: bool = False
    """False while the change that unsettled it is not committed: it may yet be taken back."""
    rivals: tuple[Claim, ...] = ()
    proved: bool = True

    @property
    def id(self) -> str:
        return self.claim.id

    @property
    def title(self) -> str:
        return self.claim.latest.title

    @property
    def worktree(self) -> str:
        return self.claim.worktree

    @property
    def since(self) -> datetime:
        return self.claim.latest.moment

    @property
    def trust(self) -> Trust:
        return _TRUST.get(self.status, Trust.UNSETTLED)

    def to_json(self) -> Json:
        about = {
            "id": self.id,
            "status": self.status,
            "trust": self.trust,
            "reason": self.reason,
            "proved": self.proved,
        }
        latest = {k: v for k, v in self.claim.latest.to_json().items() if k not in ("id", "claim", "follows")}
        revisions = [revision.to_json() for revision in self.claim.revisions]
        return about | latest | {"revisions": revisions, "worktree": self.worktree}


class Proofs:
    """Which revisions the ledger says that a person wrote, and in what order."""

    def __init__(self, reports: Iterable[Report]) -> None:
        self._order: dict[str, tuple[str, int]] = {}
        self._newest: dict[str, tuple[str, int]] = {}
        for report in reports:
            void = {finding.entry for finding in (*report.findings, *report.recorded)}
            void |= {str(entry.details.get("undoes")) for entry in report.entries}
            for entry in (entry for entry in report.entries if entry.human and entry.id not in void):
                if entry.kind == PlanKind.RESTORE:  # it takes later revisions away on purpose
                    self._newest.clear()
                listed = (
                    value for value in map(entry.details.get, ("claims", PROOF)) if isinstance(value, list)
                )
                for place, (claim, *digest) in enumerate(zip(*listed, strict=False)):
                    self._order[str(*digest)] = self._newest[str(claim)] = entry.id, place

    def proves(self, revision: Revision) -> bool:
        return revision.digest in self._order

    def objection(self, claim: Claim) -> str:
        if not self.proves(claim.latest):
            return "the ledger has no approval of " + ("its withdrawal" if claim.withdrawn else "these words")
        held = max(self._order.get(revision.digest, ("", 0)) for revision in claim.revisions)
        return (
            "the ledger has a later revision, whose file is missing"
            if held < self._newest.get(claim.id, held)
            else ""
        )


def standings(
    claims: Sequence[Claim], proofs: Proofs, tree_of: Callable[[Claim], Checkout], unreadable: Sequence[str]
) -> Iterator[Standing]:
    """`unreadable` holds the paths of damaged revisions."""
    objections, by_subject = {claim.id: proofs.objection(claim) for claim in claims}, dict[str, list[Claim]]()
    now = times.now()
    for claim in claims:
        if not claim.withdrawn and not objections[claim.id] and now < claim.latest.period.end:
            by_subject.setdefault(claim.subject, []).append(claim)
    for claim in claims:
        period = claim.latest.period
        rivals = tuple(c for c in by_subject.get(claim.subject, ()) if c.latest.contradicts(claim.latest))
        if damaged := next((path for path in unreadable if f"/{claim.id}-" in path), ""):
            yield Standing(
                claim, ClaimStatus.UNSETTLED, f"{damaged} is unreadable, and may revise it", proved=False
            )
        elif objections[claim.id]:
            yield Standing(claim, ClaimStatus.UNSETTLED, objections[claim.id], True, proved=False)
        elif claim.withdrawn:
            yield Standing(claim, ClaimStatus.WITHDRAWN, claim.latest.note)
        elif claim.is_forked:
            yield Standing(claim, ClaimStatus.CONFLICTING, "two branches revised it differently", True)
        elif now >= period.end:
            yield Standing(claim, ClaimStatus.EXPIRED, f"it held {period}")
        elif rivals:
            yield Standing(claim, ClaimStatus.CONFLICTING, f"{rivals[0].id} says otherwise", True, rivals)
        elif now < period.start:
            yield Standing(claim, ClaimStatus.UPCOMING, f"it will hold {period}")
        else:
            yield _by_evidence(claim, tree_of(claim))


def tree_cited_by(claim: Claim, home: Checkout) -> Checkout:
    """The worktree that the claim was made in, until its evidence has reached the home checkout."""
    latest = claim.latest
    tree = home.sibling(latest.cited_in)
    if tree is home or latest.worktree:
        return tree
    return home if all(_has_held(home, pin) for pin in latest.evidence) else tree


def _has_held(tree: Checkout, pin: Pin) -> bool:
    try:
        history = (CommitTree(tree.git, old.id) for old in commits_of(tree.git, pin.path, SEARCHED_COMMITS))
        return check_any(tree, pin).holds or any(check_any(old, pin).holds for old in history)
    except Refusal:
        return False


def _by_evidence(claim: Claim, tree: Checkout) -> Standing:
    broken = [verdict for verdict in evidence_verdicts(tree, claim.latest.evidence) if not verdict.holds]
    if not claim.latest.evidence:
        return Standing(claim, ClaimStatus.UNSETTLED, "it has no evidence", True)
    if not broken:
        return Standing(claim, ClaimStatus.CURRENT)
    committed = next((verdict for verdict in broken if _is_committed(tree, verdict)), None)
    reason = (committed or broken[0]).reason.replace(HIDDEN, "the ignore policy hides its evidence")
    return Standing(
        claim,
        ClaimStatus.UNSETTLED,
        reason + (" (not committed yet)" if not committed else ""),
        bool(committed),
    )


def _is_committed(tree: Checkout, verdict: PinVerdict) -> bool:
    """Failing at HEAD is not enough: the claim may have been approved on code that is not committed."""
    pin = verdict.pin
    try:
        commit = tree.git.commit_id()
        if pin.basis is Basis.FOREIGN or not commit:
            return True
        head = CommitTree(tree.git, commit)
        then = evidence_verdicts(head, [pin])[0]
        if verdict.reason == HIDDEN or then.holds:
            return then.reason == HIDDEN
        before, now = source_at(head, pin.path), source_at(tree, pin.path)
        if (before and before.content) == (now and now.content):
            return True
        history = (CommitTree(tree.git, old.id) for old in commits_of(tree.git, pin.path, SEARCHED_COMMITS))
        return any(check_any(old, pin).holds for old in history)
    except Refusal:
        return True
