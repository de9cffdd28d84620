"""Start an agent on a ticket, go to its terminal, and dismiss its finished turn."""

import os
import shlex
import shutil
import sys
from dataclasses import replace
from functools import partial

from ctx_tui.state import PROGRAM
from ctx_tui.state.actions import tickets, workplace
from ctx_tui.state.actions.context import Context
from ctx_tui.state.actions.replies import recipient_of
from ctx_tui.state.boards.markup import fold
from ctx_tui.state.boards.work import Work, all_work
from ctx_tui.state.gate import tmux
from ctx_tui.state.gate.answers import holds_within
from ctx_tui.state.gate.attestation import chosen_name
from ctx_tui.state.gate.gates import Gate, gate_in, made_up_name, write_gate
from ctx_tui.state.gate.input_line import check_empty
from ctx_tui.state.gate.processes import is_alive
from ctx_tui.state.hosts.host import Host
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.repo import config
from ctx_tui.state.repo.errors import Refusal, UsageError
from ctx_tui.state.repo.plan import Outcome, Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.snapshot.reader import Reader

_EXIT_SECONDS = 15


def start(context: Context, work: Work, host_name: str, name: str = "", *, here: bool = False) -> Plan:
    """With `here`, the caller becomes the host afterwards, so no window is opened."""
    if (host := HOSTS.get(host_name)) is None:
        raise UsageError(f"Choose a host: {', '.join(HOSTS)}.")
    if shutil.which(host.program) is None:
        raise Refusal(f"`{host.program}` is not on PATH. Install it, or choose another host.")
    name = _name_for(context, work, host, name)
    place = workplace.choose(context.workspace, fold(work.name) or "ticket")
    draft = tickets.assigning(context, work, name).draft if list(work.agents) != [name] else context.draft()
    draft.remarks.append(place.about)
    if host.name not in config.load(context.reader.primary).hosts:
        draft.remarks.append(f"We will not see it work: run `{PROGRAM} agent enable {host.name}` first.")
    draft.then.append(partial(_open, context.reader, place, host, name, work.name, here))
    about = {"agent": name, "branch": place.branch, "worktree": str(place.root)}
    plan = draft.plan(PlanKind.AGENT_START, f"Start {name} on {work.name}", **about)
    return replace(plan, recorded=bool(plan.edits), is_done_by_then=True)


def _name_for(context: Context, work: Work, host: Host, given: str) -> str:
    if given.strip() and chosen_name(given) != given.strip():
        raise UsageError(f"{given.strip()} cannot be an agent's name. Use letters, digits and underscores.")
    taken = [gate.agent for gate in context.reader.gates()]
    taken += (agent for each in all_work(context.boards) for agent in each.agents)
    name = given.strip() or next(filter(chosen_name, work.agents), "") or made_up_name(host.name, taken)
    if recipient_of(context.reader, name) or _is_starting(context.reader, name):
        raise Refusal(f"{name} is already running. Go to its terminal, or give the new agent another name.")
    return name


def _is_starting(reader: Reader, name: str) -> bool:
    seat = tmux.started_pane(_mark(reader, name))
    return seat is not None and seat.pane != os.environ.get("TMUX_PANE")


def _mark(reader: Reader, name: str) -> str:
    return f"{name} {reader.workspace.token}"


def _open(
    reader: Reader, place: workplace.Workplace, host: Host, name: str, ticket: str, here: bool
) -> Outcome:
    workplace.make(reader.workspace, place, host)
    if here:
        return Outcome(f"{place.root} is ready.", True)
    words = ["-C", str(place.root), "agent", "start", "--host", host.name, "--name", name, "--here", "--yes"]
    words += ["--", ticket]
    if not tmux.own_socket():
        command = shlex.join([PROGRAM, *words])
        return Outcome(f"This is not tmux, so paste this into a new terminal:\n{command}", None, command)
    ourselves = [sys.executable, "-P", "-m", "ctx_tui.app", *words]
    tmux.open_window(name, place.root, ourselves, _mark(reader, name), ("PATH", host.home_variable))
    opened = f"Opened the tmux window {name}, in {place.root}."
    if any(gate.host == host.name and gate.activity.mode for gate in reader.gates()):
        return Outcome(opened, True)
    return Outcome(f"{opened} It may wait there until you trust the folder, our hooks and our server.", None)


def jump(reader: Reader, name: str) -> list[str]:
    """Bring the agent's pane to the front. Returns the command that attaches to it, if that is needed."""
    gate = recipient_of(reader, name)
    # A host may hold its first dialogs before any hook has run.
    seat = gate.seat if gate and gate.seat.pane else tmux.started_pane(_mark(reader, name))
    if seat is None and gate is None:
        raise Refusal(f"{name} is not running. `{PROGRAM} gate list` shows who is.")
    if seat is None or not seat.is_visible:
        where = f" It runs on {gate.seat.tty}." if gate and gate.seat.tty else ""
        raise Refusal(f"{name} is in no tmux pane that we know.{where}")
    try:
        return [] if tmux.go_to(seat) else tmux.attach_command(seat)
    except Refusal as error:
        raise Refusal(f"Cannot go to {name}: {error}.") from None


def can_be_closed(reader: Reader, gate: Gate) -> bool:
    """Whether it is idle in a window that we opened, with no dialog and no draft to lose."""
    if not (gate.is_at_rest and gate.seat.is_visible and gate.seat.pane and gate.host in HOSTS):
        return False
    try:
        check_empty(HOSTS[gate.host], gate.seat)
        return tmux.mark_of(gate.seat).endswith(_mark(reader, ""))
    except Refusal:
        return False


def close(gate: Gate) -> None:
    tmux.close(gate.seat)
    if not holds_within(_EXIT_SECONDS, lambda: not is_alive(gate.seat.pid, gate.seat.program)):
        raise Refusal(f"The window of {gate.agent} is closed, but its process {gate.seat.pid} still runs.")


def dismiss(context: Context, shown: Gate) -> Plan:
    """Only the turn that was shown: a later one still comes to the inbox."""
    draft, message = context.draft(""), shown.activity.last_message
    gate = gate_in(draft, context.workspace.primary, shown.key)
    if gate is None or message is None or not shown.has_finished(context.now):
        raise Refusal(f"No finished turn of {shown.agent} waits on you.")
    write_gate(draft, context.workspace.primary, replace(gate, dismissed=message.at.isoformat()))
    return draft.plan(PlanKind.AGENT_DISMISS, f"Dismiss the finished turn of {gate.agent}", agent=gate.agent)
