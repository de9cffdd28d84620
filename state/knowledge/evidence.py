"""Check the evidence of a proposal or a claim against the code and the ignore rules."""

from collections.abc import Sequence

from ctx_tui.state.code.pin import Basis, Pin, State
from ctx_tui.state.code.pins import PinVerdict, check
from ctx_tui.state.knowledge.proposals import Proposal
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.privacy import Privacy
from ctx_tui.state.repo.tree import Tree

HIDDEN = "the ignore policy hides it"


def evidence_verdicts(tree: Tree, evidence: Sequence[Pin]) -> list[PinVerdict]:
    def verdict(pin: Pin) -> PinVerdict:
        try:
            if pin.basis is Basis.FOREIGN:
                return PinVerdict(pin, State.UNKNOWN, f"{pin.ref} came from elsewhere and cannot be checked")
            if Privacy(tree).hides(pin.path):
                return PinVerdict(pin, State.UNKNOWN, HIDDEN)
        except Refusal as error:
            return PinVerdict(pin, State.UNKNOWN, str(error))
        return check(tree, pin)

    return list(map(verdict, evidence))


def require_sound_evidence(tree: Tree, proposal: Proposal) -> None:
    advice = "Reject it, or have it proposed again with current evidence."
    if not proposal.evidence:
        raise Refusal(f"Cannot approve {proposal.id}: its evidence is missing. {advice}")
    for verdict in evidence_verdicts(tree, proposal.evidence):
        if not verdict.holds:
            what = {State.GONE: "is missing", State.CHANGED: "has changed"}.get(
                verdict.state, "cannot be checked"
            )
            raise Refusal(
                f"Cannot approve {proposal.id}: evidence {verdict.pin.ref} {what} "
                f"({verdict.reason}). {advice}"
            )
