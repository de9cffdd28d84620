"""Correct what the hooks logged by what can be seen now: hosts send no event for a kill or an escape."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from ctx_tui.state.gate import transcripts
from ctx_tui.state.gate.gates import Gate, Presence
from ctx_tui.state.gate.processes import is_alive, runs_command
from ctx_tui.state.gate.prompts import Prompt, PromptKind
from ctx_tui.state.hosts.registry import HOSTS


def observed(gate: Gate) -> Gate:
    activity, seat = gate.activity, gate.seat
    latest = transcripts.latest_request(gate.host, activity.transcript)
    window, stopped_at = latest.window or activity.window, latest.interrupted_at
    activity = replace(
        activity,
        is_alive=activity.is_alive and is_alive(seat.pid, seat.program),
        context_used=min(latest.tokens / window, 1) if latest.tokens and window else None,
        is_interrupted=bool(stopped_at and activity.at and stopped_at >= activity.at),
    )
    return replace(gate, activity=activity)


def still_asked(prompts: Sequence[Prompt], gates: Sequence[Gate], now: datetime) -> tuple[Prompt, ...]:
    by_key = {gate.key: gate for gate in gates}
    return tuple(prompt for prompt in prompts if is_still_asked(prompt, by_key.get(prompt.gate), now))


def is_still_asked(prompt: Prompt, gate: Gate | None, now: datetime) -> bool:
    if not prompt.is_open or (prompt.waiter and not is_alive(prompt.waiter)):
        return False
    if gate is None:
        return True
    if not prompt.call:  # its own question, which outlives the turn
        return gate.activity.is_alive is not False
    if gate.activity.is_interrupted and not prompt.subagent:
        return False
    is_gone = gate.presence(now) is Presence.GONE
    if is_gone or transcripts.fates(gate.host, prompt.transcript, prompt.use_id):
        return False
    return not (prompt.needs_terminal and _has_begun(prompt, gate))


def _has_begun(prompt: Prompt, gate: Gate) -> bool:
    """Most hosts tell of a yes in their own dialog only once the command has ended."""
    command = prompt.title if prompt.kind is PromptKind.NOTICE else prompt.text
    if prompt.diff or not command.strip() or not prompt.since or gate.host not in HOSTS:
        return False
    own = dict.fromkeys(HOSTS[gate.host].session_variables, gate.session)
    return runs_command(gate.seat, command.strip(), prompt.since.timestamp(), own)
