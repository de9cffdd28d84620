"""What the engine answers to one input."""

from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar

from ctx_tui.state.policy.grammar import CanonicalDirective


class DecisionKind(StrEnum):
    NO_DIRECTIVE = "no_directive"
    UPDATE = "update"
    ERROR = "error"


DECISION_NO_DIRECTIVE = DecisionKind.NO_DIRECTIVE
DECISION_UPDATE = DecisionKind.UPDATE
DECISION_ERROR = DecisionKind.ERROR


class SemanticFailure(StrEnum):
    PREMISE_ALREADY_SET = "premise_already_set"
    PREMISE_NOT_SET = "premise_not_set"
    ITEM_PROHIBITED = "item_prohibited"
    ITEM_ALREADY_IN_USE = "item_already_in_use"
    REPLACEMENT_SOURCE_PROHIBITED = "replacement_source_prohibited"
    REPLACEMENT_TARGET_PROHIBITED = "replacement_target_prohibited"
    REPLACEMENT_SOURCE_MISSING = "replacement_source_missing"


@dataclass(frozen=True)
class NoDirectiveDecision:
    kind: ClassVar[DecisionKind] = DecisionKind.NO_DIRECTIVE


@dataclass(frozen=True)
class UpdateDecision:
    changed: bool
    kind: ClassVar[DecisionKind] = DecisionKind.UPDATE


@dataclass(frozen=True)
class SemanticErrorDecision:
    failure: SemanticFailure
    directive: CanonicalDirective
    repairs: tuple[CanonicalDirective, ...]
    """Applied in order, they all succeed."""
    message: str
    kind: ClassVar[DecisionKind] = DecisionKind.ERROR


Decision = NoDirectiveDecision | UpdateDecision | SemanticErrorDecision


def decision_json(decision: Decision) -> dict[str, object]:
    def directive(value: CanonicalDirective) -> dict[str, object]:
        return {"kind": value.kind, "text": value.text, "operands": dict(value.operands)}

    fields: dict[str, object] = {"kind": decision.kind, "message": None}
    if isinstance(decision, UpdateDecision):
        fields["changed"] = decision.changed
    if isinstance(decision, SemanticErrorDecision):
        fields |= {"message": decision.message, "failure": decision.failure}
        fields |= {
            "directive": directive(decision.directive),
            "repairs": list(map(directive, decision.repairs)),
        }
    return fields
