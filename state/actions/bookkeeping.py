"""Commit the boards and records of the home checkout, and nothing else."""

import os
from dataclasses import replace
from functools import partial

from ctx_tui.state.actions.context import Context
from ctx_tui.state.boards import local_mail
from ctx_tui.state.boards.board import MAILBOX
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.git import Git
from ctx_tui.state.repo.plan import Outcome, Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.text import count
from ctx_tui.state.review.landing import require_at_rest
from ctx_tui.state.review.paths import is_derived
from ctx_tui.state.review.target import branch_of

MESSAGE = "Update the boards"

_LISTED = 30


def commit(context: Context, message: str = "") -> Plan:
    """Board messages that their agents have had leave the board first."""
    workspace, home = context.workspace, context.reader.primary
    workspace.require_git()
    require_at_rest(home.root)
    draft, boards = context.draft(""), context.reader.own_boards(home.root)
    if keys := {each.key for each in local_mail.received(home.root, boards)}:
        context.editor(draft, "").remove_messages(lambda each: each.key in keys)
    install = boards.install if boards.folder else ""
    swept = [boards.path(MAILBOX)] if keys else []
    if paths := sorted({*_changed(home.git, install), *swept}):
        more = [f"and {len(paths) - _LISTED} more"] if paths[_LISTED:] else []
        draft.remarks += ["What else you have staged stays staged.", *paths[:_LISTED], *more]
        draft.then.append(partial(_commit, home.git, install, message.strip() or MESSAGE))
    title = (
        f"Commit {count(len(paths), 'file')} of bookkeeping on {branch_of(home.root) or 'a detached HEAD'}"
    )
    plan = draft.plan(PlanKind.BOARD_COMMIT, title, files=paths)
    return replace(plan, is_done_by_then=True)


def _changed(git: Git, install: str) -> dict[str, str]:
    """Each path's status. What describes the code travels with the code."""
    folders = [f":(literal){folder}" for folder in (".ctx", install) if folder]
    listed = git.run("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", *folders)
    changed = {entry[3:]: entry[:2] for entry in os.fsdecode(listed).split("\0") if entry}
    return {
        path: status
        for path, status in changed.items()
        if not is_derived(path) and not path.startswith(f"{install}/system_docs/")
    }


def _commit(git: Git, install: str, message: str) -> Outcome:
    def on(paths: list[str], *words: str) -> None:
        if paths:
            names = b"".join(b":(literal)" + os.fsencode(path) + b"\0" for path in paths)
            git.run(*words, "--pathspec-from-file=-", "--pathspec-file-nul", stdin=names)

    if not (changed := _changed(git, install)):
        return Outcome("There was nothing left to commit.", None)
    new = [path for path, status in changed.items() if status == "??"]
    on(new, "add", "--intent-to-add")
    try:
        on(list(changed), "commit", "--quiet", "--only", f"--message={message}")
    except Refusal:
        on(new, "rm", "--quiet", "--cached")
        raise
    return Outcome(f"Committed {count(len(changed), 'file')} of bookkeeping as {git.short_head()}.", True)
