"""One checkout that the editor has open, kept current."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from pygls.uris import from_fs_path

from ctx_tui.state.actions.context import Context
from ctx_tui.state.actions.identity import command_caller
from ctx_tui.state.actions.layer_access import within_ceiling
from ctx_tui.state.docs.model import Doc
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.text import split_lines
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.snapshot.live import Live
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader


class Project:
    def __init__(self, spelling: str, changed: Callable[["Project"], object]) -> None:
        """`spelling` is the root as the editor names it, perhaps through a symlink.

        `changed` is called on other threads.
        """
        self._spelling, self._changed = spelling, changed
        self.workspace = Workspace.open(Path(spelling))
        self.warning = ""
        self.doubted: dict[str, tuple[Doc, list[str]]] = {}
        """By path, each doc that needs attention, with its lines as they were judged."""
        reader = Reader(self.workspace)
        self.snapshot = reader.partial_snapshot()
        self.live = Live(reader, self.snapshot, self._take, self._warn, answers_prompts=False)

    def _take(self, snapshot: Snapshot) -> None:
        if snapshot.docs is not self.snapshot.docs:
            doubted = (doc for doc in snapshot.docs if doc.needs_attention)
            self.doubted = {doc.path: (doc, self.saved_lines(doc.path)) for doc in doubted}
        self.snapshot = snapshot
        self._changed(self)

    def _warn(self, text: str) -> None:
        self.warning = text
        self._changed(self)

    def saved_lines(self, path: str) -> list[str]:
        try:
            return split_lines(Checkout(self.workspace.root).read(path) or b"")
        except Refusal:
            return []  # its verdict says why

    def uri(self, path: str = "") -> str:
        return from_fs_path(os.path.join(self._spelling, path) if path else self._spelling) or ""

    def context(self) -> Context:
        """An editor that an agent started acts as that agent."""
        reader = Reader(self.workspace)
        return Context(reader, *command_caller(reader, os.environ, ["lsp"]))

    def plan(self, make_plan: Callable[[Context], Plan]) -> Plan:
        context = self.context()
        context.require_access()
        return within_ceiling(context, make_plan(context))

    def notice(self, paths: Sequence[Path]) -> None:
        """Without waiting for the watcher."""
        self.live.refresh(frozenset(map(str, paths)))
