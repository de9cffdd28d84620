"""Change the premise and policies."""

import json
import re
from collections.abc import Sequence

from ctx_tui.state.actions.context import Context
from ctx_tui.state.policy import Engine
from ctx_tui.state.policy.engine import item_key
from ctx_tui.state.policy.store import (
    Policy,
    PolicyKind,
    after_directive,
    edit_pattern,
    engine_of,
    policies_of,
    read_policies,
    write_policies,
)
from ctx_tui.state.repo import config
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.text import count
from ctx_tui.state.shell.acts import other_spellings
from ctx_tui.state.shell.parse import named_command

_EXAMPLES = 3


def current_policies(context: Context) -> tuple[Policy, ...]:
    problems: list[Problem] = []
    policies = read_policies(context.reader.primary, problems)
    for problem in problems:
        raise Refusal(f"{problem.path}: {problem.message}")
    return policies


def _require_enforceable(context: Context, form: str, operand: str) -> None:
    """A policy that is shown as enforced must match what it seems to."""
    if form == "run" and named_command(operand) is None:
        raise Refusal(f"`{operand}` is not one simple command. Give a program and its words, with no pipe.")
    several = " " in operand and operand[0] not in "`'\"" and not context.reader.primary.kind(operand)
    if form == "edit" and (several or operand.startswith(("!", "~", "../", str(context.workspace.primary)))):
        raise Refusal(
            f"`{operand}` is not one glob inside the repository. Give one, quoted if it has spaces."
        )


def _examples(context: Context, form: str, operand: str) -> str:
    if command := named_command(operand) if form == "run" else None:
        typed = " ".join(command.words)
        lines = [*other_spellings(command)[:_EXAMPLES], f"cd app && {typed}"]
        return f"It also denies, for example: {', '.join(f'`{line}`' for line in lines)}."
    files = context.reader.primary.git.files() if context.workspace.in_git else []
    pattern = re.compile(edit_pattern(operand))
    if not (matched := sorted(filter(pattern.search, files))):
        return "It matches no file yet."
    return f"It matches {count(len(matched), 'file')} now, such as {', '.join(matched[:_EXAMPLES])}."


def export_state(context: Context, *, as_typed: bool) -> tuple[str, list[str]]:
    """The export, and the enforced operands whose letter case it loses."""
    current = current_policies(context)
    folded = {
        policy.item: policy.typed[0] for policy in current if policy.typed[:1] not in ((), (policy.item,))
    }
    if not as_typed:
        return engine_of(current).export_json(), list(folded.values())
    state = json.loads(engine_of(current).export_json())
    state["policies"] = {folded.get(item, item): value for item, value in state["policies"].items()}
    return json.dumps(state, separators=(",", ":")), []


def _plan(context: Context, kind: PlanKind, title: str, old: Sequence[Policy], new: Sequence[Policy]) -> Plan:
    draft = context.draft("")
    write_policies(draft, context.workspace.primary, old, new)
    home = context.reader.primary
    for policy in (policy for policy in old if policy not in new and policy.path in home.held()):
        draft.allow(home.copy.root)
        draft.delete(home.copy.root / policy.path)
    for policy in (policy for policy in new if policy not in old):
        for operand in policy.typed:
            _require_enforceable(context, *operand.split(None, 1))
            draft.remarks.append(_examples(context, *operand.split(None, 1)))
        if not policy.typed:
            draft.remarks.append("This is advice: agents are told it when they onboard.")
        elif config.load(context.reader.primary).hosts:
            draft.remarks.append("The hook enforces this, for certified agents too.")
        else:
            draft.remarks.append("This is enforced once hooks are installed: `ctx-tui agent enable HOST`.")
    return draft.plan(kind, title, changed=set(old) != set(new))


def apply_directive(context: Context, text: str, *, repair: bool = False) -> Plan:
    old = current_policies(context)
    return _plan(
        context,
        PlanKind.POLICY_APPLY,
        f"Policy: {text.strip()}",
        old,
        after_directive(old, text, repair=repair),
    )


def import_state(context: Context, text: str) -> Plan:
    engine, old = Engine(), current_policies(context)
    try:
        engine.import_json(text)
    except ValueError as error:
        raise Refusal(f"{error} Give a file as `ctx-tui policy export` writes it.") from None
    keys = (key for key in json.loads(text)["policies"] if key != item_key(key))
    typed = [
        Policy(
            PolicyKind.PROHIBIT,
            item_key(key),
            (item_key(key).partition(" ")[0] + key[len(key.split()[0]) :],),
        )
        for key in keys
    ]
    return _plan(
        context,
        PlanKind.POLICY_IMPORT,
        "Import the premise and policies",
        old,
        policies_of(engine, [*old, *typed]),
    )
