"""The state, and what each directive does to it."""

import json
import unicodedata
from typing import Final, Literal

from ctx_tui.state.policy.decisions import (
    Decision,
    NoDirectiveDecision,
    SemanticErrorDecision,
    UpdateDecision,
)
from ctx_tui.state.policy.decisions import SemanticFailure as Failure
from ctx_tui.state.policy.grammar import CanonicalDirective, decompose_directive
from ctx_tui.state.policy.grammar import DirectiveKind as Kind

PolicyValue = Literal["use", "prohibit"]
POLICY_USE: Final = "use"
POLICY_PROHIBIT: Final = "prohibit"
STATE_VERSION = 2

_PREMISE_SET = "Premise already set.\nUse 'change premise to <value>' to modify it."
_PREMISE_UNSET = "No premise is set.\nUse 'set premise <value>' to define one."
_PROHIBITED = '"{}" is currently prohibited.\nRemove or replace it before using it.'
_IN_USE = '"{}" is currently in use.\nRemove or replace it before prohibiting it.'
_REPLACING_PROHIBITED = (
    '"{}" is currently prohibited.\nSubmit explicit directive(s) to remove it or use a different item.'
)
_NOT_IN_USE = "\"{}\" is not currently in use.\nReplacement requires an active 'use' policy."


def _unified(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("’", "'").replace("`", "'")


def normalise_premise(text: str) -> str:
    return " ".join(_unified(text).split())


def item_key(text: str) -> str:
    return " ".join(_unified(text).casefold().split())


def _error(
    failure: Failure, directive: CanonicalDirective, message: str, *repairs: tuple[Kind, dict[str, str]]
) -> SemanticErrorDecision:
    try:
        built = tuple(CanonicalDirective(*repair) for repair in repairs)
    except ValueError:  # such as a premise that starts with "to", which `set premise` cannot express
        built = ()
    return SemanticErrorDecision(failure, directive, built, message)


class Engine:
    def __init__(self) -> None:
        self._premise: str | None = None
        self._policies: dict[str, PolicyValue] = {}

    @property
    def premise(self) -> str | None:
        return self._premise

    @property
    def policies(self) -> dict[str, PolicyValue]:
        return dict(self._policies)

    def step(self, text: str) -> Decision:
        directive = decompose_directive(text)
        return (
            self.apply_directive(directive)
            if isinstance(directive, CanonicalDirective)
            else NoDirectiveDecision()
        )

    def apply_directive(self, directive: CanonicalDirective) -> UpdateDecision | SemanticErrorDecision:
        if conflict := self._conflict(directive):
            return conflict
        before = self._premise, self.policies
        kind, operands = directive.kind, directive.operands
        if kind in (Kind.SET_PREMISE, Kind.CHANGE_PREMISE):
            self._premise = normalise_premise(operands["value"])
        elif kind in (Kind.USE_ITEM, Kind.PROHIBIT_ITEM):
            self._policies[item_key(operands["item"])] = (
                POLICY_USE if kind is Kind.USE_ITEM else POLICY_PROHIBIT
            )
        elif kind is Kind.REMOVE_POLICY:
            self._policies.pop(item_key(operands["item"]), None)
        elif kind is Kind.REPLACE_USE:
            new, old = item_key(operands["new_item"]), item_key(operands["old_item"])
            if new != old:
                del self._policies[old]
                self._policies[new] = POLICY_USE
        if kind in (Kind.CLEAR_PREMISE, Kind.CLEAR_STATE):
            self._premise = None
        if kind in (Kind.RESET_POLICIES, Kind.CLEAR_STATE):
            self._policies.clear()
        return UpdateDecision(changed=before != (self._premise, self._policies))

    def export_json(self) -> str:
        state = {"policies": self._policies, "premise": self._premise, "version": STATE_VERSION}
        return json.dumps(state, sort_keys=True, separators=(",", ":"))

    def import_json(self, text: str) -> None:
        """Replace the whole state, or raise ValueError and change nothing."""
        try:
            state = json.loads(text)
        except (ValueError, RecursionError):
            raise ValueError("Invalid JSON payload.") from None
        invalid = ValueError("Invalid state payload.")
        if not isinstance(state, dict) or set(state) != {"policies", "premise", "version"}:
            raise invalid
        if state["version"] != STATE_VERSION:
            raise ValueError(f"Unsupported state version: {state['version']!r}")
        premise, given = state["premise"], state["policies"]
        if not isinstance(given, dict) or not (
            premise is None or (isinstance(premise, str) and premise.strip())
        ):
            raise invalid
        policies = {item_key(item): value for item, value in given.items()}
        valid = all(value in (POLICY_USE, POLICY_PROHIBIT) for value in policies.values())
        if not valid or "" in policies or len(policies) != len(given):
            raise invalid
        self._premise, self._policies = premise and normalise_premise(premise), policies

    def _conflict(self, directive: CanonicalDirective) -> SemanticErrorDecision | None:
        kind, operands = directive.kind, dict(directive.operands)
        if kind is Kind.SET_PREMISE and self._premise is not None:
            return _error(
                Failure.PREMISE_ALREADY_SET, directive, _PREMISE_SET, (Kind.CHANGE_PREMISE, operands)
            )
        if kind is Kind.CHANGE_PREMISE and self._premise is None:
            return _error(Failure.PREMISE_NOT_SET, directive, _PREMISE_UNSET, (Kind.SET_PREMISE, operands))
        if kind is Kind.REPLACE_USE:
            return self._replacement_conflict(directive)
        key = item_key(operands.get("item", ""))
        repairs = (Kind.REMOVE_POLICY, operands), (kind, operands)
        if kind is Kind.USE_ITEM and self._policies.get(key) == POLICY_PROHIBIT:
            return _error(Failure.ITEM_PROHIBITED, directive, _PROHIBITED.format(key), *repairs)
        if kind is Kind.PROHIBIT_ITEM and self._policies.get(key) == POLICY_USE:
            return _error(Failure.ITEM_ALREADY_IN_USE, directive, _IN_USE.format(key), *repairs)
        return None

    def _replacement_conflict(self, directive: CanonicalDirective) -> SemanticErrorDecision | None:
        new, old = directive.operands["new_item"], directive.operands["old_item"]
        if item_key(new) == item_key(old):
            return None
        source = self._policies.get(item_key(old))
        if source == POLICY_PROHIBIT:
            return _error(Failure.REPLACEMENT_SOURCE_PROHIBITED, directive, _REPLACING_PROHIBITED.format(old))
        if self._policies.get(item_key(new)) == POLICY_PROHIBIT:
            # With nothing to replace, repeating the directive would fail after the prohibition is gone.
            then = (directive.kind, dict(directive.operands)) if source else (Kind.USE_ITEM, {"item": new})
            failure, message = Failure.REPLACEMENT_TARGET_PROHIBITED, _REPLACING_PROHIBITED.format(new)
            return _error(failure, directive, message, (Kind.REMOVE_POLICY, {"item": new}), then)
        if source is None:
            return _error(Failure.REPLACEMENT_SOURCE_MISSING, directive, _NOT_IN_USE.format(old))
        return None
