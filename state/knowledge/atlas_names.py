"""What Context Atlas's records are called here."""

import hashlib

from ctx_tui.state.knowledge import sources
from ctx_tui.state.knowledge.states import StatementKind

_SOURCE = "atlas-import:"
_KINDS = {
    **dict.fromkeys(("context_update", "project.overview"), StatementKind.OVERVIEW),
    **dict.fromkeys(("decision", "decision.record"), StatementKind.DECISION),
    **dict.fromkeys(("risk", "project.risk"), StatementKind.RISK),
}


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "backslashreplace")).hexdigest()


def kind_of(word: str) -> StatementKind:
    """From a proposal's kind, or an assertion's predicate."""
    return _KINDS.get(word, StatementKind.FACT)


def claim_id(theirs: str) -> str:
    return f"c-{sha256(theirs)[:10]}"


def proposal_id(theirs: str) -> str:
    return f"p-{sha256(theirs)[:10]}"


def source_id(theirs: str) -> str:
    return f"s-{sha256(theirs)[:12]}"


def cited_source(locator: str) -> str:
    """Where the source that a locator names is stored once imported. Empty for any other locator."""
    if not locator.startswith(_SOURCE):
        return ""
    return f"{sources.FOLDER}/{source_id(locator.removeprefix(_SOURCE))}.json"
