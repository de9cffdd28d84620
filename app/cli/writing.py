"""The way every write of a command is confirmed and reported."""

from collections.abc import Callable
from dataclasses import asdict, replace

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say, say_detail
from ctx_tui.state.access import TOOL_FOR, Who, who_may_run
from ctx_tui.state.actions.context import Context
from ctx_tui.state.actions.layer_access import within_ceiling
from ctx_tui.state.details.plans import plan_detail
from ctx_tui.state.repo import change
from ctx_tui.state.repo.errors import Conflict, OutOfReach, Refusal
from ctx_tui.state.repo.plan import Outcome, Plan


def write(
    call: Call, make_plan: Callable[[Context], Plan], done: Callable[[Plan], str] | None, *, remarks: bool
) -> Plan:
    options, name = call.options, call.options.command.name

    def plan_now() -> Plan:
        context = call.context()
        if who_may_run(name) is not Who.ANYONE and not options.check:
            context.require_access()
            return within_ceiling(context, make_plan(context))
        return make_plan(context)

    if options.check:
        plan = plan_now()
    elif who_may_run(name) is Who.HUMAN and not call.has_consent(name):
        plan = _confirmed(call, plan_now)
    else:
        try:
            plan = change.commit(call.reader.workspace, plan_now)
        except OutOfReach as error:
            way = (
                f"Call the ctx MCP tool {TOOL_FOR[name]}"
                if name in TOOL_FOR
                else "Run it outside the sandbox"
            )
            raise Refusal(f"{error} {way}, or check permissions.") from None
    outcomes = [] if options.check else change.follow_up(plan)
    if failed := [outcome.text for outcome in outcomes if outcome.confirmed is False]:
        raise Refusal(" ".join(failed))
    about = _plan_json(plan, written=not options.check) | {"outcomes": list(map(asdict, outcomes))}
    call.report(about, lambda: _tell(call, plan, done, remarks, outcomes))
    return plan


def _confirmed(call: Call, plan_now: Callable[[], Plan]) -> Plan:
    while not change.is_empty(plan := plan_now()):
        if not call.options.json:
            say_detail(plan_detail(replace(plan, remarks=())))
            for remark in plan.remarks:  # last, as a long diff would push them off the screen
                say(remark)
        call.ask("Go ahead?")
        try:
            change.apply(call.reader.workspace, plan)
            return replace(plan, remarks=())
        except Conflict as error:
            say(f"{error} Nothing was written. This is the plan as things stand now.")
    return plan


def _tell(
    call: Call, plan: Plan, done: Callable[[Plan], str] | None, remarks: bool, outcomes: list[Outcome]
) -> None:
    if call.options.check and not change.is_empty(plan):
        say_detail(plan_detail(plan))
        say("\nNothing was written.")
        return
    if done or not change.is_only_its_outcome(plan):
        say(done(plan) if done else "Nothing to change." if change.is_empty(plan) else f"Done: {plan.title}")
    for outcome in outcomes:
        say(outcome.text)
    for remark in plan.remarks if remarks else ():
        if not any(remark in outcome.text for outcome in outcomes):
            say(f"  {remark}")


def _plan_json(plan: Plan, *, written: bool) -> dict[str, object]:
    edits = [{"path": plan.label(edit.moved_to or edit.path), "action": edit.verb} for edit in plan.edits]
    about = {"title": plan.title, "written": written and not change.is_empty(plan), "remarks": plan.remarks}
    return {**about, "edits": edits, **plan.result}
