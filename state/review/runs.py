"""Check runs that we observed, each with the content that it ran on."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum

from ctx_tui.state.code.diff import changed_paths
from ctx_tui.state.repo import locate, records, times
from ctx_tui.state.repo.git import GitError
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.secrets import find_secrets, without
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.review import local_records
from ctx_tui.state.review.change import Change
from ctx_tui.state.review.check_kinds import CheckKind
from ctx_tui.state.review.shell_line import checks_in
from ctx_tui.state.review.summaries import plain_output

FOLDER = "review/runs"
KEPT = 500
OUTPUT_LINES = 40

_OUTPUT_CHARACTERS = 4000
_TOLD_LINES = 25
_JUDGED = 12
"""How many different checks of one change are compared with its content."""


class Result(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNKNOWN = "unknown"


@dataclass(frozen=True, kw_only=True)
class Run:
    command: str = ""
    name: str = ""
    kind: CheckKind = CheckKind.ANY
    is_partial: bool = False
    operands: tuple[str, ...] = ()
    folder: str = ""
    """Where it ran, inside the checkout."""
    result: Result = Result.UNKNOWN
    note: str = ""
    """Why the result is unknown, or that it was read from the runner's summary."""
    output: str = ""
    root: str = ""
    branch: str = ""
    tree: str = ""
    """Empty if the line itself changed files, so that we cannot tell what it ran on."""
    at: str = ""
    by: str = ""

    def covers(self, operands: Sequence[str]) -> bool:
        """Whether it was given all of these. Given none, only a type checker may look at less than `.`."""
        if self.operands == tuple(operands) or (self.kind is CheckKind.TEST and not operands):
            return True
        own = self.operands or (() if self.kind is CheckKind.TYPES else (".",))
        return all(
            any(place in (".", "...") or f"{wanted}/".startswith(f"{place}/") for place in own)
            for wanted in operands or (".",)
        )


@dataclass(frozen=True)
class Proof:
    """The last run of one check, beside the content as it is now."""

    run: Run
    is_current: bool
    changed: tuple[str, ...] = ()

    @property
    def holds(self) -> bool:
        return self.is_current and self.run.result is Result.PASSED


_parse = local_records.parser(Run())


def end_of(output: str) -> str:
    text = plain_output(output[-50_000:])
    return "\n".join(without(text, find_secrets(text)).split("\n")[-OUTPUT_LINES:])[-_OUTPUT_CHARACTERS:]


def last_lines(output: str) -> str:
    """As many as an agent is told."""
    return "\n".join(output.split("\n")[-_TOLD_LINES:])


def record(workspace: Workspace, run: Run) -> None:
    """One new file for each, so that hooks which run side by side need no lock."""
    folder, now = workspace.local_folder(FOLDER), times.now()
    run = replace(run, at=times.stamp(now), command=without(run.command, find_secrets(run.command)))
    older = sorted(folder.glob("*.json"))
    last = older[-1].name.partition("-")[0] if older else ""
    number = int(last) + 1 if last.isdecimal() else 1  # not the time, which can jump back
    name = records.new_id(f"{number:09}")
    locate.replace_file(str(folder / f"{name}.json"), local_records.dump(workspace, run).decode())
    for path in older[: 1 - KEPT]:
        with suppress(OSError):
            path.unlink()


def read_runs(workspace: Workspace, home: Checkout, problems: list[Problem]) -> list[Run]:
    """Oldest first."""
    return local_records.read_all(workspace, home, FOLDER, _parse, problems)


def proofs_of(change: Change, runs: Sequence[Run]) -> list[Proof]:
    """Newest first. A run on this very content wins over a later one on content that was taken back."""
    target, differences = change.target, dict[str, tuple[str, ...] | None]()
    root = str(target.worktree.root) if target.worktree else ""
    by_check: dict[tuple[str, ...], list[Run]] = {}
    for run in reversed(runs):
        is_here = run.root == root and run.branch in ("", target.branch)
        if is_here or run.branch == target.branch != "" or run.tree == change.content.tree:
            operands = () if run.kind is CheckKind.TEST or run.operands == (".",) else run.operands
            what = (run.command,) if run.is_partial else (run.name, *operands)
            by_check.setdefault((run.folder, *what), []).append(run)

    def judged(run: Run) -> Proof:
        if run.tree not in differences:
            differences[run.tree] = _changed_since(change, run.tree)
        return Proof(run, differences[run.tree] == (), differences[run.tree] or ())

    proofs = []
    whole_first = sorted(by_check.values(), key=lambda same: same[0].is_partial)[:_JUDGED]
    for same in (same for same in by_check.values() if same in whole_first):
        known = (judged(run) for run in same[:4] if run.result is not Result.UNKNOWN)
        proofs.append(next((proof for proof in known if proof.is_current), None) or judged(same[0]))
    wholes = [proof.run for proof in proofs if not proof.run.is_partial and proof.is_current]

    def is_superseded(run: Run) -> bool:
        alike = (whole for whole in wholes if whole.name == run.name)
        return any(run.is_partial or (w.folder == run.folder and w.covers(run.operands)) for w in alike)

    return [proof for proof in proofs if proof.is_current or not is_superseded(proof.run)]


def _changed_since(change: Change, tree: str) -> tuple[str, ...] | None:
    """None if that cannot be told."""
    if tree == change.content.tree:
        return ()
    try:
        paths = changed_paths(change.store.git, tree, change.content.tree) if tree else None
    except GitError:
        return None
    return None if paths is None else tuple(filter(change.target.bookkeeping.can_affect_checks, paths))


def unproven_checks(configured: Sequence[str], proofs: Sequence[Proof]) -> list[str]:
    """Those of `review.checks` that have no current pass, as a whole or step by step."""
    passed = [proof.run for proof in proofs if proof.holds and not proof.run.is_partial]

    def was_run(name: str, folder: str = "", operands: Sequence[str] = ()) -> bool:
        return any(
            (run.name, run.folder or ".") == (name, folder or ".") and run.covers(operands) for run in passed
        )

    def has_passed(check: str) -> bool:
        steps = [was_run(s.check.name, s.folder, s.check.operands) for s in checks_in(check, "", [check])]
        return was_run(check) or bool(steps and all(steps))

    return [check for check in configured if not has_passed(check)]
