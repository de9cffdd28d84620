"""Messages, and who is checked in."""

from collections.abc import Iterator
from dataclasses import replace

from ctx_tui.app.tui.views.base import status_row
from ctx_tui.state.gate.states import GateState
from ctx_tui.state.snapshot.inbox import is_for_human
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.widgets.row import Row


def rows(snapshot: Snapshot) -> Iterator[Row]:
    hooked = {
        gate.agent for gate in snapshot.gates if gate.activity.mode and gate.state is not GateState.ENDED
    }
    for message in snapshot.boards.messages:
        mine = is_for_human(message.recipient, snapshot)
        state = "reply" if mine else "queued" if message.recipient in hooked else "unread"
        row = status_row(
            message.key, message, state, f"{message.sender} → {message.recipient}", message["claim"]
        )
        yield replace(row, since=message.at, waiting=mine)
    for agent in snapshot.roster:
        yield replace(status_row(agent.key, agent, agent.status, agent.key, agent["owner"]), since=agent.at)
