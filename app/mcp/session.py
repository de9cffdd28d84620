"""Who makes each MCP call, and what they may do."""

import asyncio
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from ctx_tui.state.access import ALWAYS_TOOLS
from ctx_tui.state.actions import gate
from ctx_tui.state.actions.context import Context
from ctx_tui.state.actions.layer_access import within_ceiling
from ctx_tui.state.gate.caller import ANY, claim_call
from ctx_tui.state.gate.states import GateState
from ctx_tui.state.hosts.event import ours_words
from ctx_tui.state.repo import change
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Actor, Plan
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.snapshot.reader import Reader

MAX_WAIT_SECONDS = 40
READS = ToolAnnotations(read_only_hint=True)

Json = dict[str, Any]


class Session:
    """One client's calls.

    The hook says which run makes each; without hooks, it is the run that last asked.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.gate_key = ""

    @contextmanager
    def call(self, tool: str, **arguments: object) -> Iterator[Context]:
        """`arguments` are the call's text arguments, by which the hook's announcement is recognised."""
        try:
            primary = self._workspace.primary
            announced = claim_call(primary, ours_words(tool, arguments)) or claim_call(
                primary, [tool, ANY], 30
            )
            self.gate_key = announced or self.gate_key
            caller = next(
                (
                    g
                    for g in Reader(self._workspace).gates()
                    if g.key == self.gate_key and g.state is not GateState.ENDED
                ),
                None,
            )
            root = caller.activity.root if caller else ""
            workspace = Workspace.open(Path(root)) if os.path.isdir(root) else self._workspace
            name = str(arguments.get("name") or (caller.agent if caller else "agent"))
            context = Context(Reader(workspace), Actor(name, human=False), caller)
            if tool not in ALWAYS_TOOLS:
                context.require_access()
            yield context
        except Refusal as error:
            raise ToolError(str(error)) from None

    def write(self, tool: str, make_plan: Callable[[Context], Plan], **arguments: object) -> Json:
        with self.call(tool, **arguments) as context:
            plan = change.commit(
                context.workspace, lambda: within_ceiling(context, make_plan(context.renewed()))
            )
        return {
            "done": plan.title if plan.edits else "Nothing to change.",
            "remarks": plan.remarks,
            **plan.result,
        }

    async def wait(self, key: str, seconds: float) -> Json:
        deadline, reader = time.monotonic() + min(seconds, MAX_WAIT_SECONDS), Reader(self._workspace)
        try:
            while True:  # in short steps, so that a client's cancellation is heard
                result = await asyncio.to_thread(gate.wait, reader, key, min(0.5, seconds))
                if result.state is not GateState.PENDING or time.monotonic() >= deadline:
                    return asdict(result)
        except Refusal as error:
            raise ToolError(str(error)) from None
