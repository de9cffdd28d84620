"""The detail of a gate."""

import os
from collections.abc import Iterator
from functools import partial

from ctx_tui.state.boards.markup import fold
from ctx_tui.state.boards.roles import RoleRegistry, read_registry
from ctx_tui.state.boards.states import TicketStatus
from ctx_tui.state.boards.work import all_work
from ctx_tui.state.details.blocks import Block, Checks, Detail, Fields, Heading, Text, fields
from ctx_tui.state.details.labels import dotted, meter
from ctx_tui.state.details.review import change_blocks
from ctx_tui.state.details.turns import turn_blocks
from ctx_tui.state.gate.attestation import Attestation, parse_attestation
from ctx_tui.state.gate.gates import Gate, Presence, shared_files
from ctx_tui.state.gate.states import GateState
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.repo.gate_mode import GateMode
from ctx_tui.state.repo.times import ago
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.snapshot.agents import state_of, tickets_of
from ctx_tui.state.snapshot.model import Snapshot

Check = tuple[bool | None, str]

_STANDINGS = {GateState.PENDING: "asks to be certified", GateState.ENDED: "has ended"}


def enforcement(gate: Gate, snapshot: Snapshot) -> Check:
    if not gate.activity.mode:
        return None, "no hook has seen this agent, so the gate is only a request to it"
    if snapshot.config.gate_mode is GateMode.OFF or not snapshot.config.hosts:
        return None, "the hook is switched off"
    if gate.activity.mode is GateMode.OBSERVE:
        return None, "the hook only observes: edits pass without certification"
    return True, "the hook is in force"


def gate_detail(tree: Checkout, snapshot: Snapshot, gate: Gate) -> Detail:
    title = f"{gate.agent} {_STANDINGS.get(gate.state, f'is {gate.state}')}"
    has_change = snapshot.in_git and (gate.state is GateState.CERTIFIED or gate.activity.files)
    change = partial(change_blocks, tree, snapshot, gate, with_diff=True)
    return Detail(title, tuple(_gate(tree, snapshot, gate)), change if has_change else None)


def _gate(tree: Checkout, snapshot: Snapshot, gate: Gate) -> Iterator[Block]:
    attestation, pending = parse_attestation(gate.attestation), gate.state is GateState.PENDING
    phase = "After compaction" if attestation.after_compaction or gate.compactions else "First onboarding"
    yield Text(dotted(phase, gate.role, gate.host, gate.worktree and f"in {gate.worktree}"), "muted")
    if pending:
        yield from _attested(gate, attestation)
    checks = (
        list(_attestation_checks(read_registry(tree, snapshot.boards), snapshot, gate, attestation))
        if pending
        else []
    )
    if gate.presence(snapshot.at) is not Presence.GONE:
        checks.append(enforcement(gate, snapshot))
    if gate.activity.mode and gate.host in HOSTS and HOSTS[gate.host].caveat:
        checks.append((None, HOSTS[gate.host].caveat))
    shared = shared_files(snapshot.gates, snapshot.at)
    for path in (path for path in gate.activity.files if path in shared):
        checks.append((False, f"{' and '.join(shared[path])} have both edited {os.path.basename(path)}"))
    if checks:
        yield Checks(tuple(checks))
    used = gate.activity.context_used
    yield fields(
        ("state", dotted(state_of(gate, snapshot), ago(gate.activity.at, snapshot.at))),
        ("reason", gate.reason),
        ("decided by", gate.decided_by),
        ("ticket", ", ".join(work.name for work in tickets_of(gate, snapshot))),
        ("last action", gate.activity.action),
        ("context", "" if used is None else f"{meter(used, 1, 10)} {used:.0%} full"),
        ("on compaction", "a new attestation is enough" if gate.attestation_suffices else ""),
        ("id", gate.id),
    )
    yield from turn_blocks(tree, snapshot, gate)
    if gate.attestation and not pending:
        yield Heading("Its attestation")
        yield from _attested(gate, attestation)


def _attested(gate: Gate, attestation: Attestation) -> Iterator[Block]:
    if not (attestation.roles or attestation.proofs):
        yield Text(gate.attestation.strip())
        return
    yield Fields(tuple((role, rule or "read") for role, rule in attestation.roles))
    yield from (Text(f"{path}: {proof}") for path, proof in attestation.proofs)
    yield fields(("resuming", attestation.resuming))


def _attestation_checks(
    registry: RoleRegistry, snapshot: Snapshot, gate: Gate, attestation: Attestation
) -> Iterator[Check]:
    """These inform the human. None of them stops a certification."""
    if not (attestation.complete and attestation.no_action_yet):
        yield False, "it does not state both ONBOARD: COMPLETE and NO_ACTION_TAKEN_YET: true"
    if gate.role not in registry.roles:
        yield False, f"role {gate.role or '(none)'} does not exist"
    else:
        listed = {fold(role) for role, _ in attestation.roles}
        missing = [role.name for role in registry.chain(gate.role) if role.name not in listed]
        yield not missing, f"no line for {', '.join(missing)}" if missing else "role chain complete"
    lines = [rule for _, rule in attestation.proofs or attestation.roles]
    distinct = {fold(line) for line in lines if not line.startswith("<")} - {""}
    if lines:
        yield (
            len(distinct) == len(lines),
            "each line is its own"
            if len(distinct) == len(lines)
            else "lines are empty, repeated or unfilled",
        )
    if attestation.resuming:
        said = f"_{fold(attestation.resuming)}_"
        open_work = (work for work in all_work(snapshot.boards) if not (work.ticket and work.ticket.shelf))
        is_open = any(
            f"_{fold(work.name)}_" in said and work.status is not TicketStatus.DONE for work in open_work
        )
        yield is_open, "ticket is open" if is_open else "it resumes no open ticket"
    if any(
        g.agent == gate.agent and g.key != gate.key and g.presence(snapshot.at) is not Presence.GONE
        for g in snapshot.gates
    ):
        yield False, f"another running agent is also named {gate.agent}"
