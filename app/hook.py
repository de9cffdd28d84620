"""Read a host's payload, decide, and print the answer in that host's words."""

import json
import sys

from ctx_tui.state.hooks.decide import decide, own_folder
from ctx_tui.state.hosts.event import RELAYED, HookEvent

ADAPTERS = ("claude", "codex", "gemini", "cursor")


def run_hook(host: str, *, wake: bool = False) -> int:
    if host == "gemini":
        from ctx_tui.app.hosts.gemini import read_event, write_reply
    elif host == "cursor":
        from ctx_tui.app.hosts.cursor import read_event, write_reply
    else:
        from ctx_tui.app.hosts.claude_and_codex import read_event, write_reply
    payload: dict[str, object] = {}
    try:
        payload = dict(json.loads(sys.stdin.buffer.read().decode("utf-8-sig", "replace")))
        event = read_event(host, payload)
    except (ValueError, TypeError, AttributeError, RecursionError):
        event = HookEvent(host, "tool", "", "")  # it may have been a write
    event.cwd = event.cwd or own_folder()
    if wake:
        event.kind = "wake"
    reply = decide(event)
    if wake:  # exit 2 wakes an idle Claude Code session, and stderr is the message
        sys.stderr.write(reply.context and f"{RELAYED}\n{reply.context}")
        return 2 if reply.context else 0
    if (answer := write_reply(payload, event, reply)) is not None:
        print(json.dumps(answer))
    return 0
