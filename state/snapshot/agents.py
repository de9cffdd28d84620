"""What a snapshot tells of one agent."""

from ctx_tui.state.boards.work import Work
from ctx_tui.state.gate.gates import Gate, Presence
from ctx_tui.state.snapshot.model import Snapshot


def state_of(gate: Gate, snapshot: Snapshot) -> str:
    """Its presence, in a word or two. Empty if that is unknown."""
    presence = gate.presence(snapshot.at)
    is_asking = any(prompt.gate == gate.key for prompt in snapshot.prompts)
    if presence is Presence.GONE:
        return presence
    if is_asking or gate.awaits_human(snapshot.at):
        return "asks you"
    if gate.has_finished(snapshot.at):
        return "finished"
    if presence is Presence.WAITING:  # its dialog was answered in its terminal, or no hook waits for it
        return Presence.WORKING
    return "" if presence is Presence.UNKNOWN else presence


def doing(gate: Gate, snapshot: Snapshot) -> str:
    """The tool call that a busy agent made last."""
    return "" if gate.is_at_rest or gate.presence(snapshot.at) is Presence.GONE else gate.activity.doing


def tickets_of(gate: Gate, snapshot: Snapshot) -> list[Work]:
    names = dict.fromkeys(name.lower() for name in (gate.agent, gate.former_name))
    assigned = (work for name in names for work in snapshot.work_by_agent.get(name, ()))
    return list({id(work): work for work in assigned}.values())
