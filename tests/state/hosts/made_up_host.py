"""ctx-tui with a fifth host, which is one module and one line. `BREAKS` names a method that fails."""

import os
import sys

from ctx_tui.app.main import main
from ctx_tui.state.hosts.event import CallKind, EventKind, HookEvent, ToolCall
from ctx_tui.state.hosts.host import Host
from ctx_tui.state.hosts.registry import HOSTS


class Quill(Host):
    name = program = "quill"
    hook_files = (".quill/hooks.json",)
    mcp_file = ".quill/servers.json"
    events = ("before",)
    trust = "Trust the folder."
    session_variables = ("QUILL_RUN",)

    def read_event(self, payload):
        event = HookEvent(self.name, EventKind.TOOL, payload["run"], "")
        if os.environ.get("BREAKS") != "call":
            event.call = ToolCall(payload["verb"], CallKind(payload["verb"]), {})
            event.call.paths = [payload["file"]]
        return event

    def write_reply(self, payload, event, reply):
        return {"stop": reply.deny}


if os.environ.get("BREAKS") in vars(Quill):
    setattr(Quill, os.environ["BREAKS"], lambda *_: {}["missing"])
HOSTS["quill"] = Quill()
sys.exit(main())
