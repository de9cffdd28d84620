"""The plugin's MCP server in a repository that has not opted in: no tools, no instructions, no SDK to load.

It cannot just exit, because the host would report a failed server.
"""

import json
import os
import sys

from ctx_tui.state import MCP_SERVER, PLUGIN_VARIABLE
from ctx_tui.state.hooks.decide import is_opted_in, own_folder

_PROTOCOL = "2025-06-18"
_NO_SUCH_METHOD = {"code": -32601, "message": "This repository has not enabled ctx-tui."}


def is_wanted() -> bool:
    return bool(os.environ.get(PLUGIN_VARIABLE)) and not is_opted_in(own_folder())


def serve() -> int:
    results = {
        "initialize": {
            "protocolVersion": _PROTOCOL,
            "capabilities": {"tools": {}},
            "serverInfo": {"name": MCP_SERVER, "version": ""},
        },
        "ping": {},
        "tools/list": {"tools": []},
    }
    for line in sys.stdin.buffer:
        try:
            request = json.loads(line)
            id, result = request["id"], results.get(request["method"])
        except (ValueError, LookupError, TypeError):
            continue  # a notification wants no answer
        answer = {"error": _NO_SUCH_METHOD} if result is None else {"result": result}
        print(json.dumps({"jsonrpc": "2.0", "id": id, **answer}), flush=True)
    return 0
