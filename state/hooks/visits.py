"""An agent that works inside another repository that uses us, such as a submodule, needs leave for that too.

Its request is kept with its own gate, so that it shows in the inbox that the human is watching.
"""

import os
import shlex
from dataclasses import replace

from ctx_tui.state.gate import run_files
from ctx_tui.state.gate.gates import Notice
from ctx_tui.state.gate.states import GateState, Step
from ctx_tui.state.hooks.lifecycle import hook_context, save_gate
from ctx_tui.state.repo import change, records
from ctx_tui.state.repo.gate_mode import GateMode


def objection_to_visit(root: str, key: str, visited: str, action: str) -> str:
    """Empty once the human has certified the run for that repository. A compaction ends that too."""
    context, place = hook_context(root), os.path.relpath(visited, root)
    with change.locked(context.workspace):
        if (own := context.gate(key)) is None:
            return "Your gate has gone. Try again."
        visit_key = run_files.run_key(own.host, f"{own.id} {place}")
        if (visit := context.gate(visit_key)) is None:
            asked = replace(
                own, key=visit_key, id=records.new_id("g"), parent=own.id, agent=f"{own.agent} in {place}"
            )
            visit = replace(
                asked, state=GateState.PENDING, since=context.stamp, reason=f"{place} has a gate of its own"
            )
            visit = replace(visit, named=True, former_name="", decided_by="", past_ids=(), notice=Notice.NONE)
            save_gate(context, visit)
    is_certified = visit.state is GateState.CERTIFIED
    step = Step.PASSED if is_certified else Step.DENIED
    run_files.log_activity(
        str(context.workspace.primary), visit_key, step, action=action, mode=GateMode.ENFORCE
    )
    if is_certified:
        return ""
    if visit.state is not GateState.PENDING:
        return f"The human has not certified you for {place}: {visit.reason}. Change nothing there."
    wait = f"ctx-tui -C {shlex.quote(root)} gate wait {visit.id}"
    return f"{place} has a gate of its own, and the human has been asked. Next: run `{wait}`."
