"""The projects that one editor has open, and what it has been told about them."""

import asyncio
import os
from contextlib import suppress
from importlib.metadata import version
from urllib.parse import unquote

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from ctx_tui.app.editor.buffer import Buffer, lines_of
from ctx_tui.app.editor.project import Project
from ctx_tui.app.editor.status import STATUS, status
from ctx_tui.app.editor.underlines import underlines
from ctx_tui.state import PROGRAM
from ctx_tui.state.repo import locate, records
from ctx_tui.state.repo.logs import explained
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.text import safe

_PLANS_HELD = 50


class Editor(LanguageServer):
    def __init__(self) -> None:
        # Whole texts: pygls ends a line at a form feed, which would misplace a partial change.
        super().__init__(PROGRAM, version("context-tui"), types.TextDocumentSyncKind.Full)
        self.projects: dict[str, Project] = {}
        self.held_plans: dict[str, Plan] = {}
        self.wants_status = False
        self._underlined: dict[Project, dict[str, list[types.Diagnostic]]] = {}
        self._open: dict[tuple[Project, str], str] = {}
        """The editor's own URI for each file that it has opened."""
        self._told: dict[Project, object] = {}
        self._warned: dict[Project, str] = {}

    def say(self, text: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self.window_show_message(types.ShowMessageParams(kind, f"{PROGRAM}: {safe(text)}"))

    def follow(self, uri: str) -> None:
        """Start on the checkout around this file or folder, if there is one."""
        path = to_fs_path(uri)
        if not path or (root := locate.find_root(path)) is None or root in self.projects:
            return
        while os.path.realpath(path) != root and os.path.dirname(path) != path:
            path = os.path.dirname(path)
        loop = asyncio.get_running_loop()

        def changed(project: Project) -> None:
            with suppress(RuntimeError):  # the editor has left
                loop.call_soon_threadsafe(self.publish, project)

        try:
            project = Project(path if os.path.realpath(path) == root else root, changed)
        except Exception as error:
            self.say(explained(error), types.MessageType.Error)
            return
        self.projects[root] = project
        project.live.start()

    def leave(self, uri: str) -> None:
        if project := self.projects.pop(os.path.realpath(to_fs_path(uri) or "/"), None):
            project.live.stop(wait=False)
            self._underline(project, {})
            self._tell(project, {"root": project.uri(), "text": "", "docs": []})

    def find(self, uri: str) -> tuple[Project, str] | None:
        """With the path inside it."""
        if not (path := to_fs_path(uri)) or (root := locate.find_root(path)) not in self.projects:
            return None
        return self.projects[root], os.path.relpath(os.path.realpath(path), root)

    def is_in_workspace(self, uri: str) -> bool:
        """A library that the user looks into may lie in a checkout too. With no folder open, any file is."""
        folders = [to_fs_path(folder) for folder in self.folder_uris()]
        path = os.path.realpath(to_fs_path(uri) or "/")
        return not folders or any(
            f and path.startswith(os.path.join(os.path.realpath(f), "")) for f in folders
        )

    def folder_uris(self) -> list[str]:
        folders = [folder.uri for folder in self.workspace.folders.values()]
        return folders or list(filter(None, [self.workspace.root_uri]))

    def note_open(self, uri: str) -> None:
        if found := self.find(uri):
            self._open[found] = uri
            if uri in (told := self._underlined.get(found[0], {})):
                told[uri] = []  # an editor may have dropped them
            self.publish(found[0])

    def buffer(self, project: Project, path: str, saved: list[str]) -> Buffer:
        """The file as saved, if it is not open."""
        uri, codec = self._open.get((project, path), ""), self.workspace.position_codec
        if document := self.workspace.text_documents.get(unquote(uri)):
            return Buffer(uri, lines_of(document.source), saved, codec)
        return Buffer(project.uri(path), saved, saved, codec)

    def hold(self, plan: Plan) -> str:
        self.held_plans[name := records.new_id("fix")] = plan
        for old in list(self.held_plans)[:-_PLANS_HELD]:
            self.held_plans.pop(old, None)
        return name

    def publish(self, project: Project) -> None:
        if project not in self.projects.values():
            return
        found = {}
        for path, (doc, saved) in project.doubted.items():
            buffer = self.buffer(project, path, saved)
            found[buffer.uri] = [underline.diagnostic for underline in underlines(doc, buffer)]
        self._underline(project, found)
        self._tell(project, status(project))
        if project.warning not in ("", self._warned.get(project)):
            self.say(project.warning, types.MessageType.Warning)
        self._warned[project] = project.warning

    def _underline(self, project: Project, found: dict[str, list[types.Diagnostic]]) -> None:
        before, self._underlined[project] = self._underlined.get(project, {}), found
        for uri in before | found:
            if found.get(uri) != before.get(uri):
                self.text_document_publish_diagnostics(
                    types.PublishDiagnosticsParams(uri, found.get(uri, []))
                )

    def _tell(self, project: Project, news: object) -> None:
        if self.wants_status and self._told.get(project) != news:
            self._told[project] = news
            self.protocol.notify(STATUS, news)
