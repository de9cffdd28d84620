"""Take back the human's last action."""

from ctx_tui.state.actions.context import Context
from ctx_tui.state.repo import change
from ctx_tui.state.repo.plan import Plan


def plan_undo(context: Context, *, skip: bool = False) -> Plan:
    plan = change.plan_undo(context.workspace, context.actor, skip=skip)
    if not any(edit.path.is_relative_to(context.workspace.local / "review") for edit in plan.edits):
        return plan
    from ctx_tui.state.actions.land import with_landing_undone  # few actions need Git

    return with_landing_undone(context, plan)
