"""Answer the Language Server Protocol on standard input and output."""

import asyncio
import os
import sys
import threading
from pathlib import Path

from lsprotocol import types

from ctx_tui.app.editor import commands
from ctx_tui.app.editor.editor import Editor
from ctx_tui.app.editor.fixes import EditorCommand, Fixes
from ctx_tui.app.editor.hover import hover
from ctx_tui.state.repo.errors import Refusal


def serve(start: Path) -> None:
    """`start` stands in for an editor that names no folder."""
    editor = Editor()
    _follow_folders(editor, start)
    _follow_files(editor)
    _answer_requests(editor)
    _end_on_request(editor)
    for command in EditorCommand:
        _offer(editor, command)
    try:
        editor.start_io(stdout=os.fdopen(os.dup(sys.stdout.fileno()), "wb"))  # it closes what it is given
    finally:
        for project in editor.projects.values():
            project.live.stop()


def _end_on_request(editor: Editor) -> None:
    was_shut_down = threading.Event()

    @editor.feature(types.SHUTDOWN)
    def shut_down(*_: object) -> None:
        was_shut_down.set()

    @editor.feature(types.EXIT)
    def end(*_: object) -> None:
        """At once: the usual way out waits for every worker thread, and one may be blocked."""
        for project in editor.projects.values():
            project.live.stop(wait=False)
        os._exit(0 if was_shut_down.is_set() else 1)


def _follow_folders(editor: Editor, start: Path) -> None:
    @editor.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        options = params.initialization_options
        editor.wants_status = isinstance(options, dict) and bool(options.get("status"))

    @editor.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        for uri in editor.folder_uris() or [start.as_uri()]:
            editor.follow(uri)

    @editor.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def folders_changed(params: types.DidChangeWorkspaceFoldersParams) -> None:
        for folder in params.event.removed:
            editor.leave(folder.uri)
        for folder in params.event.added:
            editor.follow(folder.uri)
        for document in editor.workspace.text_documents.values():
            editor.note_open(document.uri)


def _follow_files(editor: Editor) -> None:
    @editor.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        if editor.is_in_workspace(uri := params.text_document.uri):
            editor.follow(uri)
        editor.note_open(uri)

    @editor.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    @editor.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def edited(params: types.DidChangeTextDocumentParams | types.DidCloseTextDocumentParams) -> None:
        if (found := editor.find(params.text_document.uri)) and found[1] in found[0].doubted:
            editor.publish(found[0])

    @editor.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: types.DidSaveTextDocumentParams) -> None:
        if found := editor.find(params.text_document.uri):
            found[0].notice([found[0].workspace.root / found[1]])


def _answer_requests(editor: Editor) -> None:
    @editor.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
    async def quick_fixes(params: types.CodeActionParams) -> list[types.CodeAction]:
        found, wanted = editor.find(params.text_document.uri), params.context.only
        if not found or (wanted and types.CodeActionKind.QuickFix not in wanted):
            return []
        project, path = found
        if (doubted := project.doubted.get(path)) is None:
            return []
        fixes = Fixes(project, doubted[0], editor.buffer(project, path, doubted[1]), editor.hold)
        return await asyncio.to_thread(fixes.on_lines, params.range.start.line, params.range.end.line)

    @editor.feature(types.TEXT_DOCUMENT_HOVER)
    async def hovered(params: types.HoverParams) -> types.Hover | None:
        if (found := editor.find(params.text_document.uri)) is None:
            return None
        buffer = editor.buffer(*found, found[0].saved_lines(found[1]))
        try:
            return await asyncio.to_thread(hover, *found, buffer, params.position)
        except Refusal:
            return None  # a file that cannot be read already has its problem


def _offer(editor: Editor, command: EditorCommand) -> None:
    @editor.command(command.value)
    async def run(*arguments: str) -> None:
        await commands.run(editor, command, *map(str, arguments[:2]))
