"""The repository's premise and policies: one file each, so that branches merge."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from ctx_tui.state.policy.decisions import SemanticErrorDecision
from ctx_tui.state.policy.engine import STATE_VERSION, Engine, item_key
from ctx_tui.state.policy.grammar import (
    CanonicalDirective,
    DirectiveKind,
    DirectiveSyntaxFailure,
    InvalidDirectiveSyntax,
    decompose_directive,
    get_directive_metadata,
)
from ctx_tui.state.repo import records
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Draft
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.tree import Tree
from ctx_tui.state.repo.vocabulary import read_word

FOLDER = ".ctx/policies"
MAX_DIRECTIVE = 20_000

# These bypass the grammar, which would take the `use` in `prohibit run nvm use` for a second directive.
_ENFORCED = re.compile(
    r"(prohibit|remove[ \t]+policy)[ \t]+((?:run|edit)[ \t]+\S.*)", re.IGNORECASE | re.ASCII
)
_SECOND_DIRECTIVE = re.compile(r"(?i)\b(and|then)[ \t]+(prohibit|use|remove[ \t]+policy)[ \t]+\S")


class PolicyKind(StrEnum):
    PREMISE = "premise"
    USE = "use"
    PROHIBIT = "prohibit"


@dataclass(frozen=True)
class Policy:
    kind: PolicyKind
    item: str
    """The folded key, or the premise itself."""
    typed: tuple[str, ...] = ()
    """For `prohibit run` and `prohibit edit`, each operand as it was typed."""

    @property
    def directives(self) -> tuple[str, ...]:
        verb = "set premise" if self.kind is PolicyKind.PREMISE else self.kind
        return tuple(f"{verb} {operand}" for operand in self.typed or (self.item,))

    @property
    def path(self) -> str:
        """Named after its key, so that two branches adding the same policy write the same file."""
        words = "-".join(re.findall(r"[a-z0-9]+", self.item))[:40]
        digest = hashlib.sha256(self.item.encode("utf-8", "replace")).hexdigest()[:10]
        return (
            f"{FOLDER}/{PolicyKind.PREMISE if self.kind is PolicyKind.PREMISE else f'{words}-{digest}'}.json"
        )


class DirectiveConflict(Refusal):
    def __init__(self, message: str, repairs: Sequence[str]) -> None:
        self.cause = " ".join(message.split("\n"))
        steps = " and then ".join(f"`{repair}`" for repair in repairs)
        super().__init__(self.cause + (f" To {steps} in one step, add --repair." if repairs else ""))
        self.repairs = tuple(repairs)


def _parse(path: str, data: bytes) -> Policy:
    fields = records.load(data)
    kind = read_word(PolicyKind, records.field(fields, "kind", str))
    item, typed = records.field(fields, "item", str), records.strings(fields, "typed")
    if not isinstance(kind, PolicyKind) or not item.strip() or Policy(kind, item).path != path:
        raise records.BadFile("was edited by hand. Restore it from Git, and use `ctx-tui policy apply`.")
    return Policy(kind, item, typed)


def read_policies(tree: Tree, problems: list[Problem]) -> tuple[Policy, ...]:
    return tuple(
        sorted(
            tree.records(FOLDER, _parse, problems), key=lambda p: (p.kind is not PolicyKind.PREMISE, p.item)
        )
    )


def engine_of(policies: Sequence[Policy]) -> Engine:
    engine = Engine()
    premise = next((policy.item for policy in policies if policy.kind is PolicyKind.PREMISE), None)
    items = {policy.item: policy.kind for policy in policies if policy.kind is not PolicyKind.PREMISE}
    engine.import_json(json.dumps({"premise": premise, "policies": items, "version": STATE_VERSION}))
    return engine


def policies_of(engine: Engine, earlier: Sequence[Policy]) -> list[Policy]:
    """The engine's state, with the typed operands that `earlier` knows."""
    typed = {policy.item: policy.typed for policy in earlier if policy.typed}
    policies = [Policy(PolicyKind.PREMISE, engine.premise)] if engine.premise else []
    for item, kind in engine.policies.items():
        enforced = kind == "prohibit" and item.startswith(("run ", "edit "))
        policies.append(Policy(PolicyKind(kind), item, typed.get(item, (item,)) if enforced else ()))
    return policies


def after_directive(policies: Sequence[Policy], text: str, *, repair: bool = False) -> list[Policy]:
    """With `repair`, a conflict's repairs are applied instead, all together."""
    if len(text) > MAX_DIRECTIVE:
        raise Refusal(f"A directive may have {MAX_DIRECTIVE:,} characters. Shorten it, or cite a doc.")
    enforced = _ENFORCED.fullmatch(text.strip())
    if enforced and not _SECOND_DIRECTIVE.search(text):
        return _after_enforced(policies, enforced[1].lower() == "prohibit", enforced[2], repair)
    directive = decompose_directive(text)
    if not isinstance(directive, CanonicalDirective):
        raise Refusal(explain_near_miss(directive))
    engine = engine_of(policies)
    decision = engine.apply_directive(directive)
    if isinstance(decision, SemanticErrorDecision):
        if not (repair and decision.repairs):
            raise DirectiveConflict(decision.message, [step.text for step in decision.repairs])
        for step in decision.repairs:
            engine.apply_directive(step)
    return policies_of(engine, policies)


def _after_enforced(policies: Sequence[Policy], prohibit: bool, operand: str, repair: bool) -> list[Policy]:
    form, rest = operand.split(None, 1)
    key, typed = item_key(operand), f"{form.lower()} {rest}"
    old = next(
        (policy for policy in policies if policy.item == key and policy.kind is not PolicyKind.PREMISE), None
    )
    others = [policy for policy in policies if policy is not old]
    if prohibit and old and old.kind is PolicyKind.USE and not repair:
        raise DirectiveConflict(
            f'"{key}" is currently in use.', [f"remove policy {typed}", f"prohibit {typed}"]
        )
    if prohibit and form.lower() == "edit":
        edit_pattern(rest)
    spellings = old.typed if old else ()
    if prohibit:
        return [*others, Policy(PolicyKind.PROHIBIT, key, tuple(dict.fromkeys((*spellings, typed))))]
    left = tuple(spelling for spelling in spellings if spelling != typed) if typed in spellings else ()
    return [*others, Policy(PolicyKind.PROHIBIT, key, left)] if left else others


def edit_pattern(glob: str) -> str:
    """The regular expression for the glob of a `prohibit edit`, read as a line of `.gitignore`."""
    from pathspec import GitIgnoreSpec

    try:
        regex = GitIgnoreSpec.from_lines([glob.strip("`'\"").removeprefix("./")]).patterns[0].regex
    except (ValueError, IndexError, re.error):
        regex = None
    if regex is None:
        raise Refusal(f"{glob} is not a valid glob. Write it as a line of .gitignore, such as src/*.py.")
    return str(regex.pattern)


def explain_near_miss(syntax: InvalidDirectiveSyntax | None) -> str:
    if syntax is None:
        starts = dict.fromkeys(metadata.canonical_start for metadata in get_directive_metadata())
        return f"That is not a directive. Start with one of: {', '.join(starts)}."
    if syntax.failure is DirectiveSyntaxFailure.COMPOUND_DIRECTIVE:
        return "That holds a second directive word, such as `use`. Give one directive, or reword it."
    if syntax.missing_operand:
        return f"The {syntax.missing_operand.replace('_', ' ')} is missing. Add it, on the same line."
    if syntax.directive_kind is DirectiveKind.SET_PREMISE:
        return "Write `set premise VALUE` on one line, without `to`."
    if syntax.directive_kind is DirectiveKind.USE_ITEM:
        return "Write `use NEW instead of OLD`, with one `instead of`."
    return "Write `change premise to VALUE`, or a `clear` or `reset` directive with nothing after it."


def write_policies(draft: Draft, primary: Path, old: Sequence[Policy], new: Sequence[Policy]) -> None:
    kept = {policy.path for policy in new}
    for policy in old:
        if policy.path not in kept:
            draft.delete(primary / policy.path)
    for policy in new:
        if policy not in old:
            fields = {"kind": policy.kind, "item": policy.item, "typed": policy.typed}
            draft.write(primary / policy.path, records.dump(fields), whole=True)
