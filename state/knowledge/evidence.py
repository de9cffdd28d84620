"""Check the evidence of a proposal or a claim against the code and the ignore rules."""

from collections.abc import Sequence

from ctx_tui.state.code.evidence import HOW_TO_CITE, pin_evidence
from ctx_tui.state.code.pin import Basis, Pin, State
from ctx_tui.state.code.pins import PinVerdict, check
from ctx_tui.state.knowledge.project_pins import CHECKS, pin_commit, pin_dependency, pin_folder
from ctx_tui.state.knowledge.proposals import Proposal
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.privacy import Privacy
from ctx_tui.state.repo.tree import Checkout, Tree

HIDDEN = "the ignore policy hides it"
STALE_IN_ATLAS = Pin("atlas:stale", "atlas:stale", Basis.FOREIGN)
"""Keeps an imported claim unsettled until it is reaffirmed."""


def pin_any(tree: Checkout, ref: str, bases: Sequence[str]) -> Pin:
    """Fingerprint code, a folder, a commit or a dependency. A bare name is tried in that order."""
    ref, in_git = ref.strip().removeprefix(f"{tree.root}/"), (tree.root / ".git").exists()
    if not in_git:
        return pin_evidence(tree, ref, bases)
    if pin := pin_folder(tree, ref, bases) or ("::" in ref and pin_dependency(tree, ref, bases)):
        return pin
    try:
        pin = pin_evidence(tree, ref, bases)
    except Refusal as error:
        if pin := pin_commit(tree, ref) or pin_dependency(tree, ref, bases):
            return pin
        more = " A folder, a commit or a dependency will do too." if HOW_TO_CITE in str(error) else ""
        raise Refusal(f"{error}{more}") from None
    return (pin_folder(tree, pin.path, [""]) if pin.basis is Basis.EXISTENCE else None) or pin


def check_any(tree: Tree, pin: Pin) -> PinVerdict:
    try:
        return CHECKS.get(pin.basis, check)(tree, pin)
    except Refusal as error:
        return PinVerdict(pin, State.UNKNOWN, str(error))


def evidence_verdicts(tree: Tree, evidence: Sequence[Pin]) -> list[PinVerdict]:
    def verdict(pin: Pin) -> PinVerdict:
        try:
            if pin.basis is Basis.FOREIGN:
                reason = f"{pin.ref} came from elsewhere and cannot be checked"
                return PinVerdict(
                    pin, State.UNKNOWN, "Atlas had marked it stale" if pin == STALE_IN_ATLAS else reason
                )
            if Privacy(tree).hides(pin.path):
                return PinVerdict(pin, State.UNKNOWN, HIDDEN)
        except Refusal as error:
            return PinVerdict(pin, State.UNKNOWN, str(error))
        return check_any(tree, pin)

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
