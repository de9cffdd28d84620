"""Permission prompts and questions that an agent puts to the human."""

from __future__ import annotations

from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

from ctx_tui.state.gate import run_files
from ctx_tui.state.repo import locate, records
from ctx_tui.state.repo.locate import is_running
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.times import parse_time
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.repo.workspace import Workspace

if TYPE_CHECKING:
    from ctx_tui.state.repo.plan import Draft

_FOLDER = f"{locate.LOCAL}/{run_files.PROMPTS}"


class PromptKind(StrEnum):
    PERMISSION = "permission"
    QUESTION = "question"
    NOTICE = "notice"
    """Only the host's terminal can answer it."""


class Verdict(StrEnum):
    NONE = ""
    ALLOW = "allow"
    ALWAYS = "always"
    """Allow, and add the rule that the host offers."""
    DENY = "deny"
    HANDED_BACK = "handed back"
    ANSWERED = "answered"
    DELIVERED = "delivered"
    """A hook has passed the answer on."""


@dataclass(frozen=True)
class Prompt:
    id: str
    gate: str
    agent: str
    kind: PromptKind
    title: str
    asked_at: str
    call: str = ""
    """A checksum of the tool call, by which its result clears the prompt."""
    text: str = ""
    diff: str = ""
    options: tuple[str, ...] = ()
    waiter: int = 0
    """The process that waits for the answer, if the prompt dies with it."""
    verdict: Verdict = Verdict.NONE
    answer: str = ""
    descriptions: tuple[str, ...] = ()
    """One for each option."""
    takes_several: bool = False
    questions_left: int = 0
    """The host gets all the answers to one call together."""
    is_plan: bool = False
    """`text` is a plan, in Markdown."""
    reason: str = ""
    """Why the host asks."""
    rule: str = ""
    """What the host offers to allow from now on."""
    subagent: str = ""
    hides_dialog: bool = False
    """The host shows no dialog of its own while our hook waits."""
    in_terminal: bool = False
    """No hook waits any more, so only the host's own dialog can answer."""
    transcript: str = ""
    use_id: str = ""
    """The host's id for the call, by which its transcript tells what became of it."""

    @property
    def asker(self) -> str:
        return f"{self.agent}'s subagent {self.subagent}" if self.subagent else self.agent

    @property
    def needs_terminal(self) -> bool:
        return self.in_terminal or self.kind is PromptKind.NOTICE

    @property
    def since(self) -> datetime | None:
        return parse_time(self.asked_at)

    @property
    def path(self) -> str:
        return f"{_FOLDER}/{self.gate}.{self.call or 'ask'}.{self.id}.json"

    @property
    def is_open(self) -> bool:
        return not self.verdict and (not self.waiter or is_running(self.waiter))


def _parse(path: str, data: bytes) -> Prompt:
    prompt = records.read_dataclass(Prompt("", "", "", PromptKind.NOTICE, "", ""), records.load(data))
    if prompt.path != path:
        raise records.BadFile("is not a valid prompt. Delete it.")
    return prompt


def read_prompts(primary: Checkout, problems: list[Problem]) -> list[Prompt]:
    return sorted(primary.records(_FOLDER, _parse, problems), key=lambda prompt: (prompt.asked_at, prompt.id))


def write_prompt(draft: Draft, primary: Path, prompt: Prompt) -> None:
    draft.write(primary / prompt.path, records.dump(asdict(prompt)), whole=True)


class AppPresence:
    """Tells hooks that someone is here to answer. The lock goes with the process, so a crash ends it too."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._held = workspace, ExitStack()
        self._path = workspace.local / run_files.APPS / f"{records.new_id('app')}.lock"

    def announce(self) -> None:
        """Call it often: `git clean` takes the lock's file away."""
        from filelock import FileLock

        if not self._path.exists():
            self._held.close()
            self._workspace.local_folder(run_files.APPS)
            self._held.enter_context(FileLock(self._path, thread_local=False))

    def leave(self) -> None:
        self._held.close()
        with suppress(OSError):
            self._path.unlink()


def is_app_open(workspace: Workspace) -> bool:
    from filelock import FileLock, Timeout

    for path in (workspace.local / run_files.APPS).glob("*.lock"):
        try:
            FileLock(path).acquire(timeout=0).lock.release()
        except Timeout:
            return True
        with suppress(OSError):
            path.unlink()
    return False
