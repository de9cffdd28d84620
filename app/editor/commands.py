"""What the editor may ask us to write. Each takes the URI of a file or folder in the project first."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from lsprotocol import types

from ctx_tui.app.editor.editor import Editor
from ctx_tui.app.editor.fixes import EditorCommand
from ctx_tui.app.editor.project import Project
from ctx_tui.state.actions import doc_triage, docs, hosts
from ctx_tui.state.actions.context import Context
from ctx_tui.state.repo import change
from ctx_tui.state.repo.config import AgentAccess
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.logs import explained
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.text import safe


class _Request:
    def __init__(self, editor: Editor, project: Project, path: str, name: str) -> None:
        self.editor, self.project, self.path, self.name = editor, project, path, name

    async def plan(self, make_plan: Callable[[Context], Plan]) -> Plan:
        return await asyncio.to_thread(self.project.plan, make_plan)

    async def choose(self, question: str, *answers: str) -> str:
        """Empty if the user declines."""
        items = [types.MessageActionItem(answer) for answer in answers]
        asked = types.ShowMessageRequestParams(types.MessageType.Info, safe(question), items)
        chosen = await self.editor.window_show_message_request_async(asked)
        return chosen.title if chosen else ""

    def require_saved(self, path: str) -> None:
        if not self.editor.buffer(self.project, path, self.project.saved_lines(path)).is_saved:
            raise Refusal(f"{path} has unsaved changes. Save it first.")

    async def write(self, plan: Plan) -> None:
        for edit in plan.edits:
            self.require_saved(plan.label(edit.path))
        await asyncio.to_thread(change.apply, self.project.workspace, plan)
        self.project.notice([edit.path for edit in plan.edits])
        outcome = f"Done: {plan.title}." if plan.edits else "Nothing to change."
        self.editor.say(" ".join((outcome, *plan.remarks)))


async def _vouch(request: _Request) -> None:
    request.require_saved(request.path)
    await request.write(await request.plan(partial(docs.mark, paths=[request.path], key=request.name)))


async def _dismiss(request: _Request) -> None:
    findings = [f for doc in request.project.snapshot.docs for f in doc.findings if f.key == request.name]
    await request.write(await request.plan(partial(doc_triage.dismiss, findings=findings)))


async def _carry_pins(request: _Request) -> None:
    if (plan := request.editor.held_plans.pop(request.name, None)) is None:
        raise Refusal("That fix is too old. Check the sentence against the code that it now cites.")
    await request.write(plan)


async def _sync(request: _Request) -> None:
    plan = await request.plan(docs.sync)
    files = ", ".join(plan.label(edit.path) for edit in plan.edits)
    if not plan.edits or await request.choose(f"Sync rewrites the generated parts of {files}.", "Sync"):
        await request.write(plan)


async def _set_access(request: _Request) -> None:
    if not request.project.context().actor.human:
        raise Refusal("Agents' access is the human's to set, and an agent's shell started this editor.")
    question = f"Agents' access is {request.project.snapshot.config.access}. Set it to:"
    if access := await request.choose(question, *map(str, AgentAccess)):
        await request.write(await request.plan(partial(hosts.set_access, access=AgentAccess(access))))


HANDLERS: dict[EditorCommand, Callable[[_Request], Awaitable[None]]] = {
    EditorCommand.VOUCH: _vouch,
    EditorCommand.DISMISS: _dismiss,
    EditorCommand.CARRY_PINS: _carry_pins,
    EditorCommand.SYNC: _sync,
    EditorCommand.ACCESS: _set_access,
}


async def run(editor: Editor, command: EditorCommand, uri: str = "", name: str = "") -> None:
    """With no URI, the editor must have only one project."""
    try:
        only = [(project, "") for project in editor.projects.values()]
        if (found := editor.find(uri) if uri else only[0] if len(only) == 1 else None) is None:
            raise Refusal("Open a file of the Git repository that you mean.")
        await HANDLERS[command](_Request(editor, *found, name))
    except Exception as error:
        editor.say(explained(error), types.MessageType.Error)
