"""The rarer hook calls, which change a gate or deliver something to its agent."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ctx_tui.state.actions import gate as gate_actions
from ctx_tui.state.actions import mail
from ctx_tui.state.actions.context import Context, human
from ctx_tui.state.briefing import resume_brief
from ctx_tui.state.gate import local
from ctx_tui.state.gate.gates import COMPACTED, Gate, write_gate
from ctx_tui.state.hooks.event import Event
from ctx_tui.state.reader import Reader
from ctx_tui.state.repo import change
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Actor
from ctx_tui.state.repo.workspace import Workspace


def hook_context(root: str, name: str = "hook") -> Context:
    return Context(Reader(Workspace.open(Path(root))), Actor(name, human=False))


def _save(context: Context, gate: Gate) -> None:
    draft = context.draft()
    write_gate(draft, context.workspace.primary, gate)
    change.apply(context.workspace, draft.plan("gate.update", f"Update the gate of {gate.agent}"))


def update_gate(event: Event, root: str, key: str, *, approved: bool) -> None:
    context = hook_context(root)
    with change.locked(context.workspace):
        gate = context.gate(key) or gate_actions.new_gate(context, key, event.host, event.session)
        gate = _after(event, gate, context.stamp)
        _save(context, gate)
        if approved and gate.state != "certified":
            name = re.search(r"(?m)^\s*AGENT_NAME:(.*)", event.text)
            as_human = Context(context.reader, human(context.workspace))
            plan = gate_actions.certify(as_human, gate, name[1] if name else "")
            change.apply(context.workspace, plan)


def _after(event: Event, gate: Gate, now: str) -> Gate:
    if event.kind == "end":
        return gate.renewed("ended", now, reason="its session ended", was_certified=False, notice="")
    if event.kind == "summary":
        summary = local.checksum(event.text)
        return gate if summary == gate.summary else replace(_compacted(gate, now), summary=summary)
    if event.kind == "compact":
        return _compacted(gate, now)
    if event.kind == "start" or gate.state == "ended":
        return gate.renewed(
            "uncertified", now, reason="", attestation="", was_certified=False, notice="brief"
        )
    return gate


def _compacted(gate: Gate, now: str) -> Gate:
    """Hosts report one compaction through up to three events, and it counts once."""
    if gate.reason == COMPACTED and gate.state in ("revoked", "uncertified"):
        return replace(gate, notice="brief")
    return gate.renewed(
        "revoked" if gate.state in ("certified", "pending") else "uncertified",
        now,
        reason=COMPACTED,
        attestation="",
        compactions=gate.compactions + 1,
        was_certified=gate.state == "certified",
        notice="brief",
    )


def deliver(root: str, key: str) -> str:
    """The gate's notice and the agent's mail. Under the lock, so that each is handed over once."""
    context, parts = hook_context(root), []
    with change.locked(context.workspace):
        gate = context.gate(key)
        if gate is None:
            return ""
        if gate.notice:
            parts.append(
                resume_brief(context.reader, gate) if gate.notice == "brief" else gate_actions.outcome(gate)
            )
            _save(context, replace(gate, notice=""))
        with suppress(Refusal):  # a damaged mailbox must not stop the agent's work
            plan, messages = mail.read(hook_context(root, gate.agent), gate.agent)
            if messages:
                change.apply(context.workspace, plan)
                parts += map(mail.as_text, messages)
    return "\n\n".join(parts)
