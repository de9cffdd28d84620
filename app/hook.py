"""Read a host's payload, decide, and print the answer in that host's words."""

import json
import sys

from ctx_tui.state.hooks.decide import after_failure, decide, own_folder
from ctx_tui.state.hosts.event import RELAYED, EventKind, HookEvent
from ctx_tui.state.hosts.host import Host
from ctx_tui.state.hosts.payload import Payload
from ctx_tui.state.repo.checksum import checksum

_BLOCKS = 2
"""The exit status by which every host blocks a tool call, and Claude Code wakes. Standard error says why."""


def run_hook(host: Host, *, wake: bool = False) -> int:
    payload: Payload = {}
    try:
        text = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
        payload = dict(json.loads(text))
        event = host.read_event(payload)
        event.digest = checksum(text)
    except Exception as error:
        event = HookEvent(host.name, EventKind.TOOL, "", "")  # it may have been a write
        event.fault = f"the host's payload cannot be read ({error!r})."
    event.cwd, event.payload = event.cwd or own_folder(), payload
    if wake:
        event.kind = EventKind.WAKE
    reply = decide(event)
    if wake:
        return _block(f"{RELAYED}\n{reply.context}") if reply.context else 0
    try:
        if (answer := host.write_reply(payload, event, reply)) is not None:
            print(json.dumps(answer))
    except Exception as error:
        if refusal := reply.deny or after_failure(event, error).deny:
            return _block(refusal)
    return 0


def _block(message: str) -> int:
    sys.stderr.write(message)
    return _BLOCKS
