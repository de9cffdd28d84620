"""Quick fixes. A rewrite edits the buffer, so that the editor can undo it. The others run a command."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from functools import partial

from lsprotocol import types

from ctx_tui.app.editor.buffer import Buffer
from ctx_tui.app.editor.project import Project
from ctx_tui.app.editor.underlines import Underline, underlines
from ctx_tui.state.actions import doc_triage
from ctx_tui.state.actions.doc_triage import Doubt
from ctx_tui.state.docs.finding import StaleName
from ctx_tui.state.docs.model import CheckedStatement, Doc
from ctx_tui.state.docs.states import Freshness
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.text import count, safe, split_lines


class EditorCommand(StrEnum):
    VOUCH = "ctx-tui.vouch"
    DISMISS = "ctx-tui.dismiss"
    CARRY_PINS = "ctx-tui.carryPins"
    SYNC = "ctx-tui.sync"
    ACCESS = "ctx-tui.agentAccess"


class Fixes:
    def __init__(self, project: Project, doc: Doc, buffer: Buffer, hold: Callable[[Plan], str]) -> None:
        """`hold` keeps a plan until the editor has made its edit, and gives it a name."""
        self._project, self._doc, self._buffer, self._hold = project, doc, buffer, hold
        self._underlines = list(underlines(doc, buffer))

    def on_lines(self, first: int, last: int) -> list[types.CodeAction]:
        near = (u for u in self._underlines if u.range.start.line <= last and first <= u.range.end.line)
        here = {id(underline.doubt): underline for underline in near}.values()
        actions = [action for underline in here for action in self._of(underline)]
        rewritable = [d for d in self._doc.rewritable if any(u.doubt is d for u in self._underlines)]
        if rewritable[1:] and any(action.edit for action in actions):
            actions += self._rewrite(f"Rewrite all {count(len(rewritable), 'name')} in this doc", rewritable)
        return actions

    def _of(self, underline: Underline) -> Iterator[types.CodeAction]:
        doubt = underline.doubt
        if isinstance(doubt, StaleName):
            if doubt.rewrite:
                yield from self._rewrite(f"Rewrite {doubt.name} as {doubt.rewrite}", [doubt], underline)
            yield self._run(f"Not a problem: {doubt.name}", underline, EditorCommand.DISMISS, doubt.key)
        elif isinstance(doubt, CheckedStatement):
            if doubt.successors:
                changes = ", ".join(f"{old} as {new}" for old, new in doubt.successors)
                yield from self._rewrite(f"Rewrite {changes}", [doubt], underline)
            if doubt.status is not Freshness.STALE:
                title = "Vouch that this is still true"
                yield self._run(title, underline, EditorCommand.VOUCH, doubt.statement.key)
        elif self._doc.needs_sync:
            yield self._run("Sync the generated facts", underline, EditorCommand.SYNC)
        elif self._doc.layer:
            yield self._run("Vouch for this doc", underline, EditorCommand.VOUCH, "")

    def _run(self, title: str, underline: Underline, command: EditorCommand, *more: str) -> types.CodeAction:
        return types.CodeAction(
            safe(title),
            types.CodeActionKind.QuickFix,
            [underline.diagnostic],
            command=types.Command(safe(title), command.value, arguments=[self._buffer.uri, *more]),
        )

    def _rewrite(
        self, title: str, doubts: Sequence[Doubt], underline: Underline | None = None
    ) -> Iterator[types.CodeAction]:
        try:
            plan = self._project.plan(partial(doc_triage.rewrite, doubts=doubts))
        except Refusal:
            return
        path = (self._project.workspace.root / self._doc.path).resolve()
        after = next((split_lines(edit.after or b"") for edit in plan.edits if edit.path == path), [])
        if not (edits := self._line_edits(after) or self._name_edits(doubts)):
            return
        pins = replace(plan, edits=tuple(edit for edit in plan.edits if edit.path != path))
        then = [self._buffer.uri, self._hold(pins)] if pins.edits else None
        yield types.CodeAction(
            safe(title),
            types.CodeActionKind.QuickFix,
            [underline.diagnostic] if underline else None,
            is_preferred=underline is not None,
            edit=types.WorkspaceEdit({self._buffer.uri: edits}),
            command=types.Command("Keep what was cited", EditorCommand.CARRY_PINS.value, arguments=then)
            if then
            else None,
        )

    def _line_edits(self, after: Sequence[str]) -> list[types.TextEdit]:
        """Empty if the user has since edited one of the lines."""
        buffer, edits = self._buffer, []
        if buffer.saved != self._project.saved_lines(self._doc.path):
            return []
        for number, (old, new) in enumerate(zip(buffer.saved, after, strict=False)):
            if old != new:
                if (line := buffer.unchanged(number)) is None:
                    return []
                edits.append(types.TextEdit(buffer.span(line, 0, len(old)), new))
        return edits

    def _name_edits(self, doubts: Sequence[Doubt]) -> list[types.TextEdit]:
        findings = [doubt for doubt in doubts if isinstance(doubt, StaleName)]
        if len(findings) < len(doubts):
            return []
        return [
            types.TextEdit(u.range, f.rewrite) for f in findings for u in self._underlines if u.doubt is f
        ]
