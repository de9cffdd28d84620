"""Setting the premise and policies."""

from dataclasses import replace

from ctx_tui.app.tui.actions.base import Action, Choice
from ctx_tui.app.tui.actions.form import Form, Line, asking, confirming
from ctx_tui.state.actions import policies
from ctx_tui.state.actions.context import Context, required
from ctx_tui.state.policy.grammar import get_directive_metadata
from ctx_tui.state.policy.store import DirectiveConflict, Policy, PolicyKind
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.plan_kinds import PlanKind


def _removal(policy: Policy) -> str:
    return (
        "clear premise"
        if policy.kind is PolicyKind.PREMISE
        else f"remove policy {(*policy.typed, policy.item)[0]}"
    )


def _plan(context: Context, text: str) -> Plan:
    required(text, "A directive, such as `prohibit run git push`,")
    try:
        return policies.apply_directive(context, text)
    except DirectiveConflict as conflict:
        if not conflict.repairs:
            raise
        offer = f"{conflict.cause} Enter applies this repair, in one step: {'; '.join(conflict.repairs)}."
        return replace(
            policies.apply_directive(context, text, repair=True),
            kind=PlanKind.POLICY_REPAIR,
            remarks=(offer,),
        )


def _directive(choice: Choice[object]) -> Form:
    starts = [each.canonical_start + (" " if each.operand_names else "") for each in get_directive_metadata()]
    removals = [_removal(policy) for policy in choice.snapshot.policies]
    field = Line("Directive", suggestions=[*starts, "prohibit run ", "prohibit edit ", *removals])
    return replace(asking(field, _plan), must_be_seen=lambda plan: plan.kind is PlanKind.POLICY_REPAIR)


ACTIONS = (
    Action[Policy](
        id="policy.remove",
        label="remove",
        help="Remove a policy or the premise",
        on=(Policy,),
        form=lambda choice: confirming(
            lambda context: policies.apply_directive(context, _removal(choice.item))
        ),
    ),
    Action[object](
        id="policy.apply",
        label="directive",
        help="Set the premise or a policy",
        form=_directive,
        offered=lambda subject, _: isinstance(subject, Policy),
    ),
)
