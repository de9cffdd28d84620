"""Read a host's payload, decide, and print the answer in that host's words."""

import json
import sys

from ctx_tui.state.hooks.decide import after_failure, decide, own_folder
from ctx_tui.state.hosts.event import RELAYED, EventKind, HookEvent
from ctx_tui.state.hosts.host import Host
from ctx_tui.state.hosts.payload import Payload
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.repo.checksum import checksum

_BLOCKS = 2
"""The exit status by which every host blocks a tool call, and Claude Code wakes. Standard error says why."""


def run_hook(host: Host, *, wake: bool = False) -> int:
    payload: Payload = {}
    called_as = host
    try:
        text = sys.stdin.buffer.read().decode(errors="replace").removeprefix("\ufeff")
        payload = dict(json.loads(text))
        if host.lends_its_hooks:
            host = next((other for other in HOSTS.values() if other.is_sender(payload)), host)
        event = host.read_event(payload)
        event.digest = checksum(text)
    except Exception as error:
        event = HookEvent(host.name, EventKind.TOOL, "", "")  # it may have been a write
        event.fault = f"the host's payload cannot be read ({error!r})."
    event.cwd, event.payload = event.cwd or own_folder(), payload
    if wake:
        event.kind = EventKind.WAKE
    if host is called_as:
        reply = decide(event)
    else:
        from ctx_tui.state.hooks.borrowed import stand_in

        reply = stand_in(host, event)
    if reply.deny or reply.context:
        from ctx_tui.state.hooks.portions import for_an_agent

        reply.deny, reply.context = for_an_agent(reply.deny), for_an_agent(reply.context)
    if wake and host is called_as:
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
