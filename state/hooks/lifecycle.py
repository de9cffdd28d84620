"""The rarer hook calls, which change a gate or deliver something to its agent."""

import re
from dataclasses import replace
from pathlib import Path

from ctx_tui.state.actions import gate as gate_actions
from ctx_tui.state.actions import mail
from ctx_tui.state.actions.context import Context, human
from ctx_tui.state.boards.local_mail import LocalMessage
from ctx_tui.state.briefing import resume_brief
from ctx_tui.state.gate import retirement, run_files
from ctx_tui.state.gate.attestation import chosen_name
from ctx_tui.state.gate.gates import COMPACTED, Gate, Notice, Presence, gate_path, write_gate
from ctx_tui.state.gate.processes import seat_of_hook, variable_of
from ctx_tui.state.gate.prompts import Verdict, read_prompts, write_prompt
from ctx_tui.state.gate.states import GateState
from ctx_tui.state.hooks.portions import Portion
from ctx_tui.state.hosts.event import EventKind, HookEvent
from ctx_tui.state.hosts.registry import HOSTS, NAME_VARIABLE
from ctx_tui.state.repo import change, records
from ctx_tui.state.repo.checksum import checksum
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Actor
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.snapshot.reader import Reader

_SUMMARY_TO_COME = "awaited"


def hook_context(root: str, name: str = "hook") -> Context:
    return Context(Reader(Workspace.open(Path(root))), Actor(name, human=False))


def save_gate(context: Context, gate: Gate) -> None:
    draft = context.draft()
    write_gate(draft, context.workspace.primary, gate)
    change.apply(context.workspace, draft.plan(PlanKind.GATE_UPDATE, f"Update the gate of {gate.agent}"))


def update_gate(event: HookEvent, root: str, key: str, *, approved: bool) -> None:
    context = hook_context(root)
    with change.locked(context.workspace):
        retirement.retire_old_runs(context.workspace, keep=key)
        retirement.recall(context.workspace, key)
        known = context.gate(key)
        gate = known or gate_actions.new_gate(context, key, event.host, event.session)
        if event.kind is not EventKind.END and (event.kind is EventKind.START or not gate.activity.is_alive):
            gate = _seated(context, event, gate, is_new=known is None)
        gate = _after(event, gate, context.stamp)
        save_gate(context, gate)
        if approved and gate.state is not GateState.CERTIFIED:
            name = re.search(r"(?m)^\s*AGENT_NAME:(.*)", event.text)
            as_human = Context(context.reader, human(context.workspace))
            plan = gate_actions.certify(as_human, gate, name[1] if name else "")
            change.apply(context.workspace, plan)


def _seated(context: Context, event: HookEvent, gate: Gate, *, is_new: bool) -> Gate:
    """A new session takes the name of the last one in its process, or the name it was started under."""
    others = [other for other in context.reader.gates() if other.key != gate.key and not other.parent]
    taken = {other.seat.pid for other in others if other.state is not GateState.ENDED}
    seat = seat_of_hook(HOSTS[event.host], event.cwd, taken)
    gate = replace(gate, seat=seat)
    if not is_new or event.kind is not EventKind.START:
        return gate
    for other in reversed(others):
        if seat.tty and other.seat == seat and (other.state is GateState.ENDED or other.is_at_rest):
            save_gate(context, other.renewed(GateState.ENDED, context.stamp, "its session was cleared"))
            retirement.pass_on(context.workspace, other.key, gate.key)
            gate = replace(gate, agent=other.agent, named=other.named, former_name=other.former_name)
            return replace(gate, role=other.role, started=other.started)
    name = chosen_name(variable_of(seat, NAME_VARIABLE))
    running = (other for other in others if other.presence(context.now) is not Presence.GONE)
    is_free = not any(
        other.answers_to(name) for other in running
    )  # a host that it starts inherits the variable
    return replace(gate, agent=name, named=True) if name and is_free else gate


def end_certification(event: HookEvent, root: str, key: str) -> None:
    """If the gate cannot be written, it goes: deleting needs neither space nor the lock."""
    try:
        update_gate(event, root, key, approved=False)
    except Refusal:
        path = gate_path(Workspace.open(Path(root)).primary, key)
        records.refuse_if_newer(path, path.read_bytes())
        path.unlink()


def _after(event: HookEvent, gate: Gate, now: str) -> Gate:
    if event.kind is EventKind.END:
        ended = gate.renewed(GateState.ENDED, now, "its session ended")
        return replace(ended, was_certified=False, notice=Notice.NONE)
    if event.kind is EventKind.SUMMARY:
        summary = checksum(event.text)
        reported = gate.summary in (summary, _SUMMARY_TO_COME)
        return replace(gate if reported else _compacted(gate, now), summary=summary)
    if event.kind is EventKind.COMPACT:
        return replace(_compacted(gate, now), summary=_SUMMARY_TO_COME)
    if event.kind is EventKind.START or gate.state is GateState.ENDED:
        started = gate.renewed(GateState.UNCERTIFIED, now)
        return replace(started, attestation="", was_certified=False, notice=Notice.BRIEF)
    return gate


def _compacted(gate: Gate, now: str) -> Gate:
    """Hosts report one compaction through up to three events, and it counts once."""
    if gate.reason == COMPACTED and gate.state in (GateState.REVOKED, GateState.UNCERTIFIED):
        return replace(gate, notice=Notice.BRIEF)
    had_asked = gate.state in (GateState.CERTIFIED, GateState.PENDING)
    return replace(
        gate.renewed(GateState.REVOKED if had_asked else GateState.UNCERTIFIED, now, COMPACTED),
        attestation="",
        compactions=gate.compactions + 1,
        was_certified=gate.state is GateState.CERTIFIED,
        notice=Notice.BRIEF,
    )


def deliver(root: str, key: str, prompt: str = "", beside: str = "") -> str:
    """The gate's notice, answers and mail, as far as they fit `beside` what else the hook says.

    Under the lock, so that each is handed over once. A message that was typed into the host has arrived
    if the `prompt` holds it.
    """
    context = hook_context(root)
    with change.locked(context.workspace):
        if (gate := context.gate(key)) is None:
            return ""
        mailboxes = run_files.mailbox_text(root, str(context.workspace.primary), gate.mailbox)
        bookmark = context.workspace.local_folder(run_files.ACTIVITY) / f"{key}.sent"
        portion, names = Portion(str(bookmark), str(gate.compactions), beside), _names_for_mail(context, gate)
        gate = _take_notice(context, gate, portion)
        _take_mail(context, names, prompt, portion)
        if gate.agent in names and not portion.is_full and gate.mail_seen != checksum(mailboxes):
            save_gate(context.renewed(), replace(gate, mail_seen=checksum(mailboxes)))
        return portion.text()


def _take_notice(context: Context, gate: Gate, portion: Portion) -> Gate:
    draft, primary = context.draft(), context.workspace.primary
    if gate.notice is Notice.BRIEF and not portion.take(resume_brief(context.reader, gate)):
        return gate
    if gate.notice is Notice.DECISION and not portion.take(gate_actions.outcome(gate)):
        return gate
    for prompt in read_prompts(context.reader.primary, []):
        is_due = prompt.gate == gate.key and prompt.verdict is Verdict.ANSWERED and not prompt.call
        if is_due and portion.take(f"You asked: {prompt.title}\nThe human answered: {prompt.answer}"):
            write_prompt(draft, primary, replace(prompt, verdict=Verdict.DELIVERED))
    gate = replace(gate, notice=Notice.ANSWER if portion.is_full else Notice.NONE)
    write_gate(draft, primary, gate)
    change.apply(context.workspace, draft.plan(PlanKind.GATE_UPDATE, f"Brief {gate.agent}"))
    return gate


def _names_for_mail(context: Context, gate: Gate) -> list[str]:
    """A name that a certified run holds is that run's, whoever else asks for it."""
    running = (other for other in context.reader.gates() if other.presence(context.now) is not Presence.GONE)
    held = {other.agent for other in running if other.state is GateState.CERTIFIED}
    names = filter(None, (gate.agent, gate.former_name))
    return [name for name in names if gate.state is GateState.CERTIFIED or name not in held]


def _take_mail(context: Context, names: list[str], prompt: str, portion: Portion) -> None:
    boards = context.reader.nearby_boards(routed_only=True, ticket_bytes=0)
    for name in names:
        unread = mail.addressed_to(name, boards)
        local = [message for message in unread if isinstance(message, LocalMessage)]
        typed = [message for message in local if message.was_typed_as(prompt)]
        held = [message for message in local if message.is_being_typed and message not in typed]
        due = (message for message in unread if message not in held)
        if messages := [each for each in due if each in typed or portion.take(mail.as_text(each))]:
            for cited in filter(None, (each["evidence"] for each in typed)):  # it may be an agent's text
                portion.take(f"Evidence for this prompt: {cited}")
            as_agent = Context(context.reader, Actor(name, human=False))
            change.apply(context.workspace, mail.hand_over(as_agent, name, messages))
