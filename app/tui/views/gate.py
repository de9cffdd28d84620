"""The agents and their gates."""

from collections.abc import Iterator
from dataclasses import replace

from ctx_tui.app.tui.views.base import status_row
from ctx_tui.state.details.labels import Tone, dotted
from ctx_tui.state.gate.gates import Gate, Presence
from ctx_tui.state.repo.gate_mode import GateMode
from ctx_tui.state.repo.text import shorten
from ctx_tui.state.snapshot.agents import doing, state_of, tickets_of
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.widgets.row import Row

_NEARLY_FULL = 0.8


def rows(snapshot: Snapshot) -> Iterator[Row]:
    now = snapshot.at
    for gate in sorted(
        snapshot.gates, key=lambda g: (not g.awaits_human(now), g.presence(now) is Presence.GONE)
    ):
        is_gone, state = gate.presence(now) is Presence.GONE, state_of(gate, snapshot)
        hook = {None: "no hook", GateMode.OBSERVE: "observing"}.get(gate.activity.mode, "")
        tickets = ", ".join(work.name for work in tickets_of(gate, snapshot))
        action = doing(gate, snapshot)
        note = dotted(
            hook, "" if action and state == Presence.WORKING else state, shorten(tickets, 18), action
        )
        row = status_row(gate.key, gate, gate.state, gate.agent, note)
        yield replace(
            row,
            worktree="" if tickets else row.worktree,
            since=gate.activity.at or gate.changed_at,
            waiting=gate.awaits_human(now),
            tone="muted" if is_gone else row.tone,
            figures=() if is_gone else tuple(_figures(gate, snapshot)),
        )


def _figures(gate: Gate, snapshot: Snapshot) -> Iterator[tuple[str, Tone]]:
    added, removed = snapshot.change_sizes.get(gate.key, (0, 0))
    if added or removed:
        yield from ((f"+{added}", "good"), (f"-{removed}", "bad"))
    if (used := gate.activity.context_used) is not None:
        yield f"{used:.0%}", "warn" if used >= _NEARLY_FULL else "muted"
