"""Change the premise and policies."""

from collections.abc import Sequence

from ctx_tui.state.actions.context import Context
from ctx_tui.state.policy import Engine
from ctx_tui.state.policy.store import Policy, after_directive, policies_of, read_policies, write_policies
from ctx_tui.state.repo import config
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.problems import Problem


def current_policies(context: Context) -> tuple[Policy, ...]:
    problems: list[Problem] = []
    policies = read_policies(context.reader.primary, problems)
    for problem in problems:
        raise Refusal(f"{problem.path}: {problem.message}")
    return policies


def _plan(context: Context, kind: str, title: str, old: Sequence[Policy], new: Sequence[Policy]) -> Plan:
    draft = context.draft("")
    write_policies(draft, context.workspace.primary, old, new)
    for policy in (policy for policy in new if policy not in old):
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
        context, "policy.apply", f"Policy: {text.strip()}", old, after_directive(old, text, repair=repair)
    )


def import_state(context: Context, text: str) -> Plan:
    engine, old = Engine(), current_policies(context)
    try:
        engine.import_json(text)
    except ValueError as error:
        raise Refusal(f"{error} Give a file as `ctx-tui policy export` writes it.") from None
    return _plan(context, "policy.import", "Import the premise and policies", old, policies_of(engine, old))
