"""One run of a command: its options, its caller, and the way every write is confirmed and reported."""

import argparse
import os
import sys
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ctx_tui.app.cli.output import say, say_detail, say_json
from ctx_tui.state.access import TOOL_FOR, Who, who_may_run
from ctx_tui.state.actions.context import Context
from ctx_tui.state.actions.identity import acting_as, command_caller
from ctx_tui.state.actions.layer_access import within_ceiling
from ctx_tui.state.details.plans import plan_detail
from ctx_tui.state.gate.caller import agent_shell
from ctx_tui.state.gate.gates import Gate
from ctx_tui.state.repo import change
from ctx_tui.state.repo.errors import Conflict, OutOfReach, Refusal, UsageError
from ctx_tui.state.repo.plan import Actor, Outcome, Plan
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.text import decode, safe
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.snapshot.reader import Reader

if TYPE_CHECKING:
    from ctx_tui.state.explore.library import Answer, Library


class Call:
    def __init__(self, options: argparse.Namespace, arguments: list[str]) -> None:
        self.options, self._arguments = options, arguments
        self.skipped: list[Problem] = []
        """Files that could not be read. The report warns of each, so that a short list is not believed."""

    @cached_property
    def reader(self) -> Reader:
        workspace = Workspace.open(Path(self.options.directory))
        change.settle(workspace)
        return Reader(workspace)

    @cached_property
    def _caller(self) -> tuple[Actor, Gate | None]:
        return command_caller(self.reader, os.environ, self._arguments)

    def context(self) -> Context:
        return acting_as(Context(self.reader, *self._caller), getattr(self.options, "author", ""))

    def report(self, value: object, for_people: Callable[[], object]) -> None:
        if self.options.json:
            say_json(value)
        else:
            for_people()
        for problem in dict.fromkeys(self.skipped):
            self.warn(f"{problem.path}: {problem.message}")

    def answer(self, answer: "Answer") -> None:
        self.report(answer.data, lambda: say_detail(answer.detail))

    def warn(self, text: str) -> None:
        print(f"warning: {safe(text)}", file=sys.stderr)

    def path(self, given: str) -> str:
        """A path that the user typed, as seen from -C."""
        return given and os.path.join(self.options.directory, given).removeprefix("./")

    @cached_property
    def library(self) -> "Library":
        """With its index up to date. A long wait shows its progress."""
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
            return decode(sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes())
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
        options, name = self.options, self.options.command.name

        def plan_now() -> Plan:
            context = self.context()
            if who_may_run(name) is not Who.ANYONE and not options.check:
                context.require_access()
                return within_ceiling(context, make_plan(context))
            return make_plan(context)

        if options.check:
            plan = plan_now()
        elif who_may_run(name) is Who.HUMAN and not self.has_consent(name):
            plan = self._confirmed(plan_now)
        else:
            try:
                plan = change.commit(self.reader.workspace, plan_now)
            except OutOfReach as error:
                way = (
                    f"Call the ctx MCP tool {TOOL_FOR[name]}"
                    if name in TOOL_FOR
                    else "Run it outside the sandbox"
                )
                raise Refusal(f"{error} {way}, or check permissions.") from None
        outcomes = [] if options.check else change.follow_up(plan)
        if failed := [outcome.text for outcome in outcomes if outcome.confirmed is False]:
            raise Refusal(" ".join(failed))
        about = plan_json(plan, written=not options.check) | {"outcomes": list(map(asdict, outcomes))}
        self.report(about, lambda: self._tell(plan, done, remarks, outcomes))
        return plan

    def refuse_agents(self, name: str) -> None:
        if shell := agent_shell(os.environ):
            raise Refusal(
                f"`{name}` is the human's, and {shell.variable} shows that this is an agent's shell. "
                "Ask the human."
            )

    def ask(self, question: str) -> None:
        print(f"\n{question} [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise Refusal("Cancelled. Nothing was written.")

    def has_consent(self, name: str) -> bool:
        """True with --yes, and False where the human must still be asked."""
        self.refuse_agents(name)
        if not self.options.yes and not sys.stdin.isatty():
            raise Refusal(
                f"`{name}` asks for confirmation, and there is no terminal. Add --yes, or --check to preview."
            )
        return bool(self.options.yes)

    def _confirmed(self, plan_now: Callable[[], Plan]) -> Plan:
        while not change.is_empty(plan := plan_now()):
            if not self.options.json:
                say_detail(plan_detail(plan))
            self.ask("Go ahead?")
            try:
                change.apply(self.reader.workspace, plan)
                return replace(plan, remarks=())
            except Conflict as error:
                say(f"{error} Nothing was written. This is the plan as things stand now.")
        return plan

    def _tell(
        self, plan: Plan, done: Callable[[Plan], str] | None, remarks: bool, outcomes: list[Outcome]
    ) -> None:
        if self.options.check and not change.is_empty(plan):
            say_detail(plan_detail(plan))
            say("\nNothing was written.")
            return
        if done or not change.is_only_its_outcome(plan):
            say(
                done(plan)
                if done
                else "Nothing to change."
                if change.is_empty(plan)
                else f"Done: {plan.title}"
            )
        for outcome in outcomes:
            say(outcome.text)
        for remark in plan.remarks if remarks else ():
            if not any(remark in outcome.text for outcome in outcomes):
                say(f"  {remark}")


def plan_json(plan: Plan, *, written: bool) -> dict[str, object]:
    edits = [{"path": plan.label(edit.moved_to or edit.path), "action": edit.verb} for edit in plan.edits]
    about = {"title": plan.title, "written": written and not change.is_empty(plan), "remarks": plan.remarks}
    return {**about, "edits": edits, **plan.result}
