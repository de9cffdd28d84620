"""One run of a command: its options, its caller, and what it may ask for.

Each part is loaded when it is asked for, since loading them all takes longer than most commands do.
"""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ctx_tui.app.cli.output import say_detail, say_json
from ctx_tui.state.repo.errors import Refusal, UsageError
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.text import decode, safe
from ctx_tui.state.repo.workspace import Workspace

if TYPE_CHECKING:
    from ctx_tui.state.actions.context import Context
    from ctx_tui.state.explore.library import Answer, Library
    from ctx_tui.state.gate.gates import Gate
    from ctx_tui.state.repo.plan import Actor, Plan
    from ctx_tui.state.repo.survey import Surveying
    from ctx_tui.state.snapshot.docs_reader import DocsReader
    from ctx_tui.state.snapshot.reader import Reader


class Call:
    def __init__(self, options: argparse.Namespace, arguments: list[str]) -> None:
        self.options, self._arguments = options, arguments
        self.skipped: list[Problem] = []
        """Files that could not be read. The report warns of each, so that a short list is not believed."""

    @cached_property
    def _workspace(self) -> Workspace:
        workspace = Workspace.open(Path(self.options.directory))
        if workspace.has_journal_notes():
            from ctx_tui.state.repo import change

            change.settle(workspace)
        return workspace

    @cached_property
    def reader(self) -> Reader:
        from ctx_tui.state.snapshot.reader import Reader

        return Reader(self._workspace)

    @cached_property
    def docs_reader(self) -> DocsReader:
        """The whole reader, if that is loaded."""
        if "reader" in vars(self):
            return self.reader
        begun = self._begin_survey()
        from ctx_tui.state.snapshot.docs_reader import DocsReader

        reader = DocsReader(self._workspace)
        reader.tree(self._workspace.root).expect(begun)
        return reader

    def _begin_survey(self) -> Surveying:
        """Git lists the files while Python loads the rest."""
        from ctx_tui.state.repo.git import Git
        from ctx_tui.state.repo.survey import Surveying

        self._workspace.require_git()
        return Surveying(Git(self._workspace.root))

    @cached_property
    def _caller(self) -> tuple[Actor, Gate | None]:
        from ctx_tui.state.actions.identity import command_caller

        return command_caller(self.reader, os.environ, self._arguments)

    def context(self) -> Context:
        from ctx_tui.state.actions.context import Context
        from ctx_tui.state.actions.identity import acting_as

        return acting_as(Context(self.reader, *self._caller), getattr(self.options, "author", ""))

    def report(self, value: object, for_people: Callable[[], object]) -> None:
        if self.options.json:
            say_json(value)
        else:
            for_people()
        for problem in dict.fromkeys(self.skipped):
            self.warn(f"{problem.path}: {problem.message}")

    def answer(self, answer: Answer) -> None:
        self.report(answer.data, lambda: say_detail(answer.detail))

    def warn(self, text: str) -> None:
        print(f"warning: {safe(text)}", file=sys.stderr)

    def path(self, given: str) -> str:
        """A path that the user typed, as seen from -C."""
        return given and os.path.join(self.options.directory, given).removeprefix("./")

    @cached_property
    def library(self) -> Library:
        """With its index up to date. A long wait shows its progress."""
        if "reader" not in vars(self):
            begun = self._begin_survey()
            self.reader.tree(self._workspace.root).expect(begun)
        from ctx_tui.state.explore.library import Library

        def progress(what: str, done: int, total: int) -> None:
            if done and sys.stderr.isatty():
                print(f"\rIndexing {what}: {done:,} of {total:,}\x1b[K", end="", file=sys.stderr, flush=True)

        library = Library.current(self.reader, progress)
        if sys.stderr.isatty():
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
        for problem in library.problems():
            self.warn(problem.message)
        return library

    def input_text(self, path: str, what: str) -> str:
        """A file's text, or standard input for `-`."""
        if path == "-" and sys.stdin.isatty():
            raise UsageError(f"Pipe {what} to this command.")
        try:
            return decode(sys.stdin.buffer.read() if path == "-" else Path(self.path(path)).read_bytes())
        except OSError as error:
            raise UsageError(f"{path} cannot be read: {error.strerror}. Check the path.") from None

    def write(
        self,
        make_plan: Callable[[Context], Plan],
        done: Callable[[Plan], str] | None = None,
        *,
        remarks: bool = True,
    ) -> Plan:
        """Plan, confirm if the command is the human's, write, and say what happened."""
        from ctx_tui.app.cli.writing import write

        return write(self, make_plan, done, remarks=remarks)

    def refuse_agents(self, name: str) -> None:
        from ctx_tui.state.gate.caller import agent_shell

        if shell := agent_shell(os.environ):
            raise Refusal(
                f"`{name}` is the human's, and {shell.variable} shows that this is an agent's shell. "
                "Ask the human."
            )

    def agrees(self, question: str) -> bool:
        print(f"\n{safe(question)} [y/N] ", end="", file=sys.stderr, flush=True)
        return sys.stdin.readline().strip().lower() in ("y", "yes")

    def ask(self, question: str) -> None:
        if not self.agrees(question):
            raise Refusal("Cancelled. Nothing was written.")

    def has_consent(self, name: str) -> bool:
        """True with --yes, and False where the human must still be asked."""
        self.refuse_agents(name)
        if not self.options.yes and not sys.stdin.isatty():
            raise Refusal(
                f"`{name}` asks for confirmation, and there is no terminal. Add --yes, or --check to preview."
            )
        return bool(self.options.yes)
