"""The detail of a message."""

from ctx_tui.state.boards.model import Message
from ctx_tui.state.details.blocks import Detail, Text, fields
from ctx_tui.state.details.labels import dotted
from ctx_tui.state.gate.gates import Presence
from ctx_tui.state.repo.times import ago
from ctx_tui.state.snapshot.model import Snapshot


def message_detail(snapshot: Snapshot, message: Message) -> Detail:
    hooked = any(
        gate.agent == message.recipient
        and gate.activity.mode
        and gate.presence(snapshot.at) is not Presence.GONE
        for gate in snapshot.gates
    )
    state = "queued for its next hook" if hooked else "unread"
    about = dotted(
        message["type"], ago(message.at, snapshot.at), state, "asks for an ACK" if message.wants_ack else ""
    )
    blocks = (Text(about, "muted"), Text(message["claim"]), fields(("evidence", message["evidence"])))
    return Detail(f"{message.sender} → {message.recipient}", blocks)
