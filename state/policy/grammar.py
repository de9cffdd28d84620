"""Tell a directive from ordinary text and from a near miss."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from types import MappingProxyType


class DirectiveKind(StrEnum):
    SET_PREMISE = "set_premise"
    CHANGE_PREMISE = "change_premise"
    USE_ITEM = "use_item"
    PROHIBIT_ITEM = "prohibit_item"
    REMOVE_POLICY = "remove_policy"
    REPLACE_USE = "replace_use"
    CLEAR_PREMISE = "clear_premise"
    RESET_POLICIES = "reset_policies"
    CLEAR_STATE = "clear_state"


class DirectiveSyntaxFailure(StrEnum):
    COMPOUND_DIRECTIVE = "compound_directive"
    MISSING_REQUIRED_OPERAND = "missing_required_operand"
    MALFORMED_DIRECTIVE = "malformed_directive"


@dataclass(frozen=True)
class DirectiveMetadata:
    kind: DirectiveKind
    canonical_start: str
    operand_names: tuple[str, ...]


@dataclass(frozen=True)
class InvalidDirectiveSyntax:
    failure: DirectiveSyntaxFailure = DirectiveSyntaxFailure.MALFORMED_DIRECTIVE
    directive_kind: DirectiveKind | None = None
    missing_operand: str | None = None


_METADATA = {
    kind: DirectiveMetadata(kind, start, operands)
    for kind, start, operands in (
        (DirectiveKind.SET_PREMISE, "set premise", ("value",)),
        (DirectiveKind.CHANGE_PREMISE, "change premise to", ("value",)),
        (DirectiveKind.USE_ITEM, "use", ("item",)),
        (DirectiveKind.PROHIBIT_ITEM, "prohibit", ("item",)),
        (DirectiveKind.REMOVE_POLICY, "remove policy", ("item",)),
        (DirectiveKind.REPLACE_USE, "use", ("new_item", "old_item")),
        (DirectiveKind.CLEAR_PREMISE, "clear premise", ()),
        (DirectiveKind.RESET_POLICIES, "reset policies", ()),
        (DirectiveKind.CLEAR_STATE, "clear state", ()),
    )
}
_ASCII_SPACE = " \t\n\r\f\v"
_FLAGS = re.IGNORECASE | re.ASCII


def _opening(metadata: DirectiveMetadata) -> str:
    keywords = metadata.canonical_start.replace(" ", r"[ \t]+")
    return keywords + (r"(?=[ \t]|\Z)" if metadata.operand_names else "(?![a-z])")


_OPENINGS = {
    kind: re.compile(_opening(m), _FLAGS) for kind, m in _METADATA.items() if len(m.operand_names) < 2
}
_ANY_OPENING = re.compile(f"(?<![a-z])(?:{'|'.join(map(_opening, _METADATA.values()))})", _FLAGS)
_INSTEAD_OF = re.compile(r"(?<![^ \t])instead[ \t]+of(?![^ \t])", _FLAGS)
_SEPARATOR = re.compile(r"(?<![ \t])[ \t]+instead[ \t]+of[ \t]+", _FLAGS)
_LEADING_TO = re.compile(r"to([ \t]|\Z)", _FLAGS)


def get_directive_metadata() -> tuple[DirectiveMetadata, ...]:
    return tuple(_METADATA.values())


@dataclass(frozen=True)
class CanonicalDirective:
    """Raises ValueError unless its text would parse back to the same directive."""

    kind: DirectiveKind
    operands: Mapping[str, str]

    def __post_init__(self) -> None:
        kind = DirectiveKind(self.kind)
        names = _METADATA[kind].operand_names
        if set(self.operands) != set(names):
            raise ValueError(f"{kind} takes exactly these operands: {', '.join(names) or 'none'}.")
        if not all(isinstance(value, str) and value.strip() for value in self.operands.values()):
            raise ValueError(f"The operands of {kind} must be text, and not blank.")
        object.__setattr__(self, "kind", kind)
        object.__setattr__(self, "operands", MappingProxyType({name: self.operands[name] for name in names}))
        parsed = _parse(self.text)
        if not isinstance(parsed, tuple) or parsed[0] is not kind:
            raise ValueError(f"{self.text!r} is not one {kind} directive.")

    def __hash__(self) -> int:
        return hash(self.text)

    @property
    def text(self) -> str:
        operands = " instead of ".join(self.operands.values())
        return " ".join(filter(None, (_METADATA[self.kind].canonical_start, operands)))


def decompose_directive(text: str) -> CanonicalDirective | InvalidDirectiveSyntax | None:
    """None means ordinary text."""
    parsed = _parse(text)
    return CanonicalDirective(*parsed) if isinstance(parsed, tuple) else parsed


def _missing(kind: DirectiveKind, operand: str) -> InvalidDirectiveSyntax:
    return InvalidDirectiveSyntax(DirectiveSyntaxFailure.MISSING_REQUIRED_OPERAND, kind, operand)


def _parse(text: str) -> tuple[DirectiveKind, dict[str, str]] | InvalidDirectiveSyntax | None:
    text = text.strip(_ASCII_SPACE)
    opened = next(((kind, m) for kind, pattern in _OPENINGS.items() if (m := pattern.match(text))), None)
    if opened is None:
        return InvalidDirectiveSyntax() if re.match(r"change[ \t]+premise([ \t]|\Z)", text, _FLAGS) else None
    kind, match = opened
    if _ANY_OPENING.search(text, match.end()):
        return InvalidDirectiveSyntax(DirectiveSyntaxFailure.COMPOUND_DIRECTIVE)
    rest, names = text[match.end() :].lstrip(" \t"), _METADATA[kind].operand_names
    if not names:
        return InvalidDirectiveSyntax() if rest else (kind, {})
    if kind is DirectiveKind.SET_PREMISE and ("\n" in rest or _LEADING_TO.match(rest)):
        return InvalidDirectiveSyntax(directive_kind=kind)
    if kind is DirectiveKind.USE_ITEM and _INSTEAD_OF.search(rest):
        return _replacement(rest)
    return _missing(kind, names[0]) if "\n" in rest or not rest.strip() else (kind, {names[0]: rest})


def _replacement(rest: str) -> tuple[DirectiveKind, dict[str, str]] | InvalidDirectiveSyntax:
    parts, found = _SEPARATOR.split(rest), list(_INSTEAD_OF.finditer(rest))
    if "\n" in rest:
        return _missing(DirectiveKind.USE_ITEM, "item")
    if len(parts) == 2 and all(part.strip() for part in parts):
        return DirectiveKind.REPLACE_USE, {"new_item": parts[0], "old_item": parts[1]}
    if not rest[: found[0].start()].strip():
        return _missing(DirectiveKind.REPLACE_USE, "new_item")
    if not rest[found[-1].end() :].strip():
        return _missing(DirectiveKind.REPLACE_USE, "old_item")
    return InvalidDirectiveSyntax(directive_kind=DirectiveKind.USE_ITEM)
