"""A premise and a set of policies, changed only by explicit directives.

>>> engine = Engine()
>>> engine.step("prohibit npm").changed
True
>>> engine.step("use npm").failure
<SemanticFailure.ITEM_PROHIBITED: 'item_prohibited'>
"""

from ctx_tui.state.policy.decisions import (
    DECISION_ERROR,
    DECISION_NO_DIRECTIVE,
    DECISION_UPDATE,
    Decision,
    DecisionKind,
    NoDirectiveDecision,
    SemanticErrorDecision,
    SemanticFailure,
    UpdateDecision,
)
from ctx_tui.state.policy.engine import POLICY_PROHIBIT, POLICY_USE, Engine, PolicyValue

__all__ = [
    "DECISION_ERROR",
    "DECISION_NO_DIRECTIVE",
    "DECISION_UPDATE",
    "POLICY_PROHIBIT",
    "POLICY_USE",
    "Decision",
    "DecisionKind",
    "Engine",
    "NoDirectiveDecision",
    "PolicyValue",
    "SemanticErrorDecision",
    "SemanticFailure",
    "UpdateDecision",
]
