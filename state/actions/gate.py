"""Request, grant and withdraw certification, and wait for the human's word."""

import time
from dataclasses import dataclass, replace

from ctx_tui.state.actions.context import Context
from ctx_tui.state.actions.prompts import find_prompt
from ctx_tui.state.boards.board import MAILBOX
from ctx_tui.state.gate import run_files
from ctx_tui.state.gate.attestation import chosen_name, parse_attestation
from ctx_tui.state.gate.gates import Gate, Notice, Presence, gate_in, made_up_name, write_gate
from ctx_tui.state.gate.prompts import Verdict
from ctx_tui.state.gate.states import GateState
from ctx_tui.state.repo import change, config, records
from ctx_tui.state.repo.config import AfterCompaction
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Draft, Outcome, Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.snapshot.reader import Reader

MAX_ATTESTATION = 200_000
POLL_SECONDS = 0.05


def new_gate(context: Context, key: str, host: str, session: str) -> Gate:
    boards = context.reader.nearby_boards(routed_only=True, ticket_bytes=0)
    taken = [
        *(name for gate in context.reader.gates() for name in (gate.agent, gate.former_name)),
        *(row.key for row in boards.roster),
    ]
    gate = Gate(key, records.new_id("g"), context.workspace.token, made_up_name(host, taken), host, session)
    gate = replace(gate, started=context.stamp)
    return replace(
        gate, since=context.stamp, worktree=context.workspace.here.label, mailbox=boards.path(MAILBOX)
    )


def request(context: Context, name: str, role: str, text: str, host: str = "", session: str = "") -> Plan:
    """The request belongs to the caller's run. Where no run is known, it belongs to the name."""
    if not text.strip() or len(text) > MAX_ATTESTATION:
        raise Refusal(
            "The attestation is empty or huge. Run `ctx-tui onboard --role ROLE` to see what to send."
        )
    attestation = parse_attestation(text)
    name = chosen_name(name) or attestation.name
    key = run_files.run_key(
        host or "agent", session or f"{context.workspace.here.label}/{name or records.new_id('')}"
    )
    gate = context.caller or context.gate(key) or new_gate(context, key, host, session)
    # An attestation that speaks of a compaction which the hook did not see ends the certification.
    is_overdue = gate.compactions and not gate.attestation
    if (
        gate.state is GateState.CERTIFIED
        and gate.activity.mode
        and (is_overdue or not attestation.after_compaction)
    ):
        draft = context.draft()
        if name and not gate.named and not _is_held(context, name):
            gate = gate.called(name)
        write_gate(draft, context.workspace.primary, replace(gate, attestation=gate.attestation or text))
        title = f"{gate.agent} is already certified"
        plan = draft.plan(PlanKind.GATE_REQUEST, title, id=gate.id, agent=gate.agent, state=gate.state)
        return replace(plan, recorded=False)
    listed = [role for role, _ in attestation.roles if not role.startswith("special_instructions")]
    enough = (
        gate.attestation_suffices
        or config.load(context.reader.primary).after_compaction is AfterCompaction.ATTESTATION
    )
    renewed = replace(
        (gate.called(name) if name else gate).renewed(GateState.PENDING, context.stamp),
        role=role.strip().lower() or "".join(listed[-1:]) or gate.role,
        attestation=text,
        worktree=context.workspace.here.label,
    )
    automatic = gate.was_certified and enough and attestation.is_filled_in and renewed.agent == gate.agent
    if automatic:
        renewed = replace(
            renewed, state=GateState.CERTIFIED, decided_by="a new attestation", was_certified=False
        )
    draft = context.draft()
    if not attestation.is_filled_in:
        draft.remarks.append(
            "The attestation is incomplete or still has placeholders. The human will see that."
        )
    write_gate(draft, context.workspace.primary, renewed)
    title = (
        f"{renewed.agent} {'is certified again by its attestation' if automatic else 'asks to be certified'}"
    )
    plan = draft.plan(PlanKind.GATE_REQUEST, title, id=renewed.id, agent=renewed.agent, state=renewed.state)
    return replace(plan, recorded=automatic)


def _is_held(context: Context, name: str) -> bool:
    running = (gate for gate in context.reader.gates() if gate.presence(context.now) is not Presence.GONE)
    return any(gate.answers_to(name) for gate in running)


def _as_shown(context: Context, shown: Gate) -> tuple[Draft, Gate]:
    """A decision holds only for the gate as the human saw it."""
    draft = context.draft("")
    gate = gate_in(draft, context.workspace.primary, shown.key)
    if gate is None or (gate.id, gate.state) != (shown.id, shown.state):
        now = (
            f"it is now {gate.state}" + (f" ({gate.reason})" if gate.reason else "") if gate else "it is gone"
        )
        now = "a newer one has replaced it" if gate and gate.state is GateState.PENDING else now
        raise Refusal(f"The request of {shown.agent} no longer stands: {now}. Look at it again.")
    return draft, gate


def _decided(context: Context, gate: Gate, state: GateState, reason: str = "") -> Gate:
    by, now = context.actor.name, context.stamp
    return replace(
        gate,
        state=state,
        reason=reason,
        decided_by=by,
        since=now,
        was_certified=False,
        notice=Notice.DECISION,
    )


def _prompt_if_idle(context: Context, draft: Draft, gate: Gate, decision: str, text: str) -> None:
    """An agent that ended its turn to wait for the decision would otherwise wait for ever."""
    run = context.gate(gate.key)
    if run is None or not run.awaits_human(context.now):
        return
    from ctx_tui.state.actions import mail, replies  # a hook that only files a request needs neither
    from ctx_tui.state.gate.input_line import why_not_typed
    from ctx_tui.state.gate.observed import observed

    if not observed(run).is_at_rest or replies.will_wake(context.reader, run):
        return
    if reason := why_not_typed(run):
        draft.remarks.append(f"{gate.agent} is idle, and hears this only with its next prompt: {reason}.")
        return

    def prompt() -> Outcome:
        done, recipient = f"{gate.agent} is {decision}.", replies.recipient_of(context.reader, gate.agent)
        if recipient is None or recipient.key != gate.key:
            return Outcome(f"{done} It hears this with its next prompt.", None)
        plan = change.commit(context.workspace, lambda: mail.prompt(context.renewed(), gate.agent, text))
        [sent] = change.follow_up(plan)
        return Outcome(f"{done} {sent.text}", sent.confirmed or None)

    draft.remarks.append(f"{gate.agent} is idle, so it gets the prompt: {text}")
    draft.then.append(prompt)


def certify(
    context: Context, shown: Gate, name: str = "", *, attestation_suffices: bool | None = None
) -> Plan:
    draft, gate = _as_shown(context, shown)
    if gate.state in (GateState.CERTIFIED, GateState.ENDED):
        raise Refusal(
            f"{gate.agent} {'is already certified' if gate.state is GateState.CERTIFIED else 'has ended'}."
        )
    suffices = gate.attestation_suffices if attestation_suffices is None else attestation_suffices
    if (name := chosen_name(name)) not in ("", gate.agent):  # a made-up name gives way to an attested one
        gate = gate.called(name)
    gate = replace(gate, attestation_suffices=suffices)
    write_gate(draft, context.workspace.primary, _decided(context, gate, GateState.CERTIFIED))
    _prompt_if_idle(context, draft, gate, "certified", "You are certified. Go on.")
    return draft.plan(
        PlanKind.GATE_CERTIFY, f"Certify {gate.agent}", id=gate.id, agent=gate.agent, role=gate.role
    )


def withdraw(context: Context, shown: Gate, reason: str = "") -> Plan:
    """Revoke a certification, or reject a request."""
    draft, gate = _as_shown(context, shown)
    if gate.state is GateState.ENDED or (gate.decided_by and gate.state is not GateState.CERTIFIED):
        raise Refusal(f"{gate.agent} is already {gate.state}.")
    is_certified = gate.state is GateState.CERTIFIED
    state = GateState.REVOKED if is_certified else GateState.REJECTED
    kind, verb = (PlanKind.GATE_REVOKE, "Revoke") if is_certified else (PlanKind.GATE_REJECT, "Reject")
    reason = reason.strip() or "no reason was given"
    write_gate(draft, context.workspace.primary, _decided(context, gate, state, reason))
    _prompt_if_idle(context, draft, gate, state, f"You are not certified: {reason}")
    return draft.plan(kind, f"{verb} {gate.agent}", id=gate.id, agent=gate.agent, reason=reason)


def outcome(gate: Gate) -> str:
    """What the agent is told."""
    if gate.state is GateState.CERTIFIED:
        return f"AGENT_NAME: {gate.agent}\nCERTIFY: APPROVED"
    if gate.state is GateState.PENDING:
        return f"Request {gate.id} is still pending. Wait again."
    reason = f": {gate.reason}" if gate.reason else ""
    return (
        f"Not certified ({gate.state}){reason}\nChange nothing. To ask again, start with `ctx-tui onboard`."
    )


@dataclass(frozen=True)
class WaitResult:
    id: str
    state: GateState | Verdict
    agent: str
    message: str
    """What to tell the agent."""


def wait(reader: Reader, key: str, timeout: float | None) -> WaitResult:
    """Block until a request or question is settled."""
    deadline = None if timeout is None else time.monotonic() + timeout
    while True:
        result = _standing(reader, key)
        is_open = result.state in (GateState.PENDING, GateState.UNCERTIFIED)
        if not is_open or (deadline is not None and time.monotonic() >= deadline):
            return result
        time.sleep(POLL_SECONDS)


def _standing(reader: Reader, key: str) -> WaitResult:
    if key.startswith("q-"):
        prompt = find_prompt(reader, key)
        if prompt.verdict:
            return WaitResult(key, Verdict.ANSWERED, prompt.agent, prompt.answer)
        return WaitResult(
            key, GateState.PENDING, prompt.agent, f"Question {key} is still pending. Wait again."
        )
    for gate in reader.gates():
        if key == gate.id or (key == gate.agent and gate.state is not GateState.ENDED):
            return WaitResult(key, gate.state, gate.agent, outcome(gate))
        if key in gate.past_ids:
            state = GateState.ENDED if gate.state is GateState.ENDED else GateState.REVOKED
            told = outcome(replace(gate, state=state, reason=gate.reason or f"replaced by {gate.id}"))
            return WaitResult(key, state, gate.agent, told)
    raise Refusal(f"There is no request {key}. Make one with `ctx-tui gate request`.")
