"""Turn an agent's shell call into runs, when it has ended."""

import fcntl
import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ctx_tui.state.code.diff import Status, changed_paths
from ctx_tui.state.hosts.event import ShellOutcome
from ctx_tui.state.repo import locate
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.review import runs
from ctx_tui.state.review.check_kinds import RUNNERS
from ctx_tui.state.review.paths import Bookkeeping, is_code
from ctx_tui.state.review.runs import Result, Run
from ctx_tui.state.review.shell_line import CheckInLine, checks_in, rewrites_files
from ctx_tui.state.review.start_note import UNKNOWN, root_of
from ctx_tui.state.review.store import ObjectStore
from ctx_tui.state.review.summaries import ends_in_failure, plain_output, settle
from ctx_tui.state.review.target import branch_of

_ABANDONED_SECONDS = 86400


def _take_start(workspace: Workspace, call: str, folder: str) -> tuple[str, dict[str, str]]:
    """The folder too, since afterwards a host reports the one that the line moved to."""
    path = workspace.local / locate.STARTED_CHECKS / call
    for old in path.parent.glob("*"):
        with suppress(OSError):
            if time.time() - old.stat().st_mtime > _ABANDONED_SECONDS:
                old.unlink()
    if not path.exists():
        return folder, {}
    with path.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)  # its writer may still be at work
        data = file.read()
    path.unlink(missing_ok=True)
    try:
        note = json.loads(data)
        return str(note["folder"]), dict(note["trees"])
    except (ValueError, KeyError, TypeError):
        return folder, {str(tree.root): UNKNOWN for tree in workspace.worktrees()}


def record_end(
    workspace: Workspace,
    call: str,
    line: str,
    folder: str,
    configured: Sequence[str],
    outcome: ShellOutcome,
    agent: str,
    bookkeeping: Bookkeeping,
) -> None:
    folder, before = _take_start(workspace, call, folder)
    checks, after = checks_in(line, outcome.folder or folder, configured), dict[str, str]()
    for check in checks:
        if not (root := root_of(workspace, check)):
            continue
        store = ObjectStore.private(workspace, Path(root))
        after[root] = after.get(root) or store.work().tree
        is_only = sum(other.check.name == check.check.name for other in checks) == 1
        result, note = _result(check, line, outcome, is_only=is_only, is_alone=len(checks) == 1)
        inside = os.path.relpath(os.path.realpath(check.folder), root)
        run = Run(
            command=check.command,
            name=check.check.name,
            kind=check.check.kind,
            is_partial=check.check.is_partial,
            operands=check.check.operands,
            folder="" if inside == "." else inside,
            result=result,
            note=note,
            output=runs.end_of(outcome.output),
            root=root,
            branch=branch_of(Path(root)),
            tree=_seen_by(store, check, before.get(root, ""), after[root], bookkeeping),
            by=agent,
        )
        runs.record(workspace, run)


def _result(
    check: CheckInLine, line: str, outcome: ShellOutcome, *, is_only: bool, is_alone: bool
) -> tuple[Result, str]:
    if outcome.unfinished:
        return Result.UNKNOWN, outcome.unfinished
    name, output = check.check.name, plain_output(outcome.output[-50_000:])
    owns_summary = is_only and (is_alone or name in RUNNERS)  # else it could be another command's
    if outcome.status == 0 and check.zero_passes:
        is_belied = owns_summary and ends_in_failure(name, output)
        return (Result.FAILED, "by its own summary") if is_belied else (Result.PASSED, "")
    if outcome.status and check.other_fails:
        return Result.FAILED, ""
    if owns_summary:
        passed = settle(name, line, output, keeps_end=check.keeps_end)
        if passed is not None:
            return Result.PASSED if passed else Result.FAILED, "by its own summary"
    hidden = (
        "the host gave no exit status" if outcome.status is None else "the shell line hides its exit status"
    )
    return Result.UNKNOWN, hidden


def _seen_by(
    store: ObjectStore, check: CheckInLine, before: str, after: str, bookkeeping: Bookkeeping
) -> str:
    """The content that one check of a line saw, or "" if that cannot be told."""
    root = str(store.root)
    if before == UNKNOWN:
        return ""
    if rewrites_files(check.after, root):  # `git stash; pytest; git stash pop` ends as it began
        return "" if check.before and (before != after or rewrites_files(check.before, root)) else before
    if before and ran_on(store, before, after, bookkeeping) == after:
        return after
    if check.before or not before:
        return "" if check.after else after
    return before


def ran_on(store: ObjectStore, before: str, after: str, bookkeeping: Bookkeeping) -> str:
    """`after` if all that a check left is its own reports. Otherwise files changed under it."""
    changed = changed_paths(store.git, before, after) if before != after else {}
    counted = (path for path in changed if bookkeeping.can_affect_checks(path))
    return after if all(changed[path] is Status.ADDED and not is_code(path) for path in counted) else before
