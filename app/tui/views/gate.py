"""The agents and their gates."""

from collections.abc import Iterator
from dataclasses import replace

from ctx_tui.app.tui.views.base import status_row
from ctx_tui.state.details.labels import dotted
from ctx_tui.state.gate.states import Presence
from ctx_tui.state.repo.choices import GateMode
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.widgets.row import Row


def rows(snapshot: Snapshot) -> Iterator[Row]:
    now = snapshot.at
    for gate in sorted(
        snapshot.gates, key=lambda g: (not g.awaits_human(now), g.presence(now) is Presence.GONE)
    ):
        hook = {None: "no hook", GateMode.OBSERVE: "observing"}.get(gate.activity.mode, "")
        note = dotted(
            hook, gate.presence(now).replace("unknown", ""), gate.host, gate.role, gate.activity.action
        )
        row = replace(
            status_row(gate.key, gate, gate.state, gate.agent, note),
            since=gate.activity.at or gate.changed_at,
        )
        yield replace(
            row,
            waiting=gate.awaits_human(now),
            tone="muted" if gate.presence(now) is Presence.GONE else row.tone,
        )
