"""Put damage to the ledger on record."""

from dataclasses import replace

from ctx_tui.state.actions.context import Context
from ctx_tui.state.repo import ledger
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.plan_kinds import PlanKind


def recover_ledger(context: Context) -> Plan:
    """Record the damage as it is. Nothing is rewritten."""
    findings, draft = context.reader.ledger(local=False).findings, context.draft()
    if not findings:
        return draft.plan(PlanKind.LEDGER_INTACT, "Record the ledger's damage")
    plan = draft.plan(
        PlanKind.LEDGER_RECOVER, "Record the ledger's damage", damage=list(map(ledger.describe, findings))
    )
    return replace(
        plan, remarks=tuple(f"{finding.entry} is {finding.kind}" for finding in findings), recorded=True
    )
