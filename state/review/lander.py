"""Carry a landing out, and take one back.

The result is committed and checked in the work's own worktree, which has its dependencies, with HEAD
detached. The one step that others can see is the fast-forward. Before it, all is put back as it was.
"""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

from ctx_tui.state.code.diff import changed_paths
from ctx_tui.state.repo import records, times
from ctx_tui.state.repo.config import LandStyle
from ctx_tui.state.repo.errors import CannotUndo, Conflict, Refusal
from ctx_tui.state.repo.git import Git
from ctx_tui.state.repo.own_index import reveal
from ctx_tui.state.repo.text import decode
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.review import landing_note as notes
from ctx_tui.state.review.approval import require_approval
from ctx_tui.state.review.landing import (
    Landing,
    NeedsAgent,
    conflict,
    listed,
    occupied,
    prepare,
    require_at_rest,
    require_room,
)
from ctx_tui.state.review.landing_note import SAVED, LandingNote
from ctx_tui.state.review.paths import is_litter
from ctx_tui.state.review.recording import ran_on
from ctx_tui.state.review.running import JobWatcher, run, run_check
from ctx_tui.state.review.runs import Result, end_of, last_lines
from ctx_tui.state.review.store import ObjectStore
from ctx_tui.state.review.target import HEADS, branch_of, checkout_of, span_of


class Lander:
    """The caller holds `landing_note.one_at_a_time`, and forgets the note once the books are closed."""

    def __init__(
        self, workspace: Workspace, shown: Landing, message: str, by: str, watcher: JobWatcher
    ) -> None:
        self._workspace, self._message, self._by, self._watcher = workspace, message, by, watcher
        self._target, self._span = shown.change.target, shown.change.span
        self._store = ObjectStore(workspace, shown.change.store.root, None)
        self._landing = self._as_shown(shown)

    def _as_shown(self, shown: Landing) -> Landing:
        """Worked out again, with its objects in the repository itself."""
        store, change = self._store, shown.change
        now = store.content().tree if self._target.worktree else change.content.tree
        is_same = span_of(self._workspace, store.git, self._target, shown.onto) == self._span
        is_same &= self._target.worktree is None or branch_of(store.root) == self._target.branch
        differing = changed_paths(change.store.git, change.content.tree, now)
        if not is_same or any(
            not self._target.bookkeeping.holds(path) and not is_litter(path) for path in differing
        ):
            raise Conflict("The work has changed since it was shown.")
        content = store.content() if differing else change.content
        landing = prepare(replace(change, content=content), store, shown.style, shown.checks)
        if landing.is_integrated != shown.is_integrated:
            raise Conflict(f"{shown.onto} has changed since the landing was shown.")
        return landing

    def land(self) -> LandingNote:
        landing, workspace = self._landing, self._workspace
        require_approval(workspace, () if landing.is_integrated else landing.checks)
        note = self._save()
        if landing.is_integrated:
            return replace(note, commit=landing.before, is_temporary=False)
        notes.write(workspace, note)
        why = "The landing stopped."
        try:
            self._check_out(note)
            self._commit()
            note = replace(note, commit=self._store.git.commit_id())
            self._check(note)
            self._watcher.stop_if_cancelled()
            checkout = self._ready_checkout(note)
            note = replace(note, moving=str(checkout or ""))
            notes.write(workspace, note)
            self._fast_forward(note)
        except Refusal as error:
            why = str(error)
            raise
        finally:
            remark = notes.give_back(workspace, note)
            if not note.has_landed(Git(workspace.primary)):
                notes.forget(workspace, note)
            if remark:
                raise Refusal(f"{why} {remark}")
        return note

    def _left_alone(self) -> list[str]:
        """Files that stay on disk as they are, and out of the commit."""
        litter = filter(is_litter, self._landing.change.content.uncommitted)
        return [*self._target.bookkeeping.prefixes, *litter]

    def _save(self) -> LandingNote:
        store, landing, worktree = self._store, self._landing, self._target.worktree
        name, content = records.dated_id(times.now()).replace(".", "-"), landing.change.content.tree
        saved = store.bare_commit(content, self._span.tip, message=f"{self._target.name}, before it landed")
        store.git.run("update-ref", f"{SAVED}{name}/work", saved)
        return LandingNote(
            id=name,
            root=str(
                worktree.root if worktree else Path(tempfile.gettempdir(), f"ctx-land-{name}").resolve()
            ),
            is_temporary=worktree is None,
            branch=self._target.branch,
            tip=self._span.tip,
            base=self._span.base,
            saved=saved,
            result=store.with_paths_from(landing.result, content, self._left_alone()),
            onto=landing.onto,
            before=landing.before,
        )

    def _check_out(self, note: LandingNote) -> None:
        landing = self._landing
        self._watcher.say(f"Rebasing on {landing.onto}")
        if note.is_temporary:
            self._store.git.run("worktree", "add", "--quiet", "--detach", note.root, note.tip)
            self._store = ObjectStore(self._workspace, Path(note.root), None)
        store = self._store
        old = store.with_paths_from(note.saved, landing.result, self._left_alone())
        if in_the_way := occupied(store, store.root, old, landing.result):
            raise Refusal(
                f"{landing.onto} now tracks {listed(in_the_way)}, which {store.root} ignores. Move "
                "that away first."
            )
        parent = landing.start
        if landing.style is LandStyle.KEEP:
            self._ask_pre_rebase_hook()
            parent = self._replayed()
        notes.borrow(store, note)
        reveal(store.git, landing.change.content.uncommitted)
        notes.move_files(store.git, old, landing.result)
        store.git.run("update-ref", "--no-deref", "-m", "ctx-tui: land", "HEAD", parent)

    def _ask_pre_rebase_hook(self) -> None:
        if self._span.base != self._landing.start:
            words = ["git", "hook", "run", "--ignore-missing", "pre-rebase", "--", self._landing.onto]
            if run(words, self._store.root, self._watcher)[0]:
                raise Refusal("Your pre-rebase hook refused to rebase it. Nothing was changed.")

    def _replayed(self) -> str:
        """The branch's commits, rebased and without our bookkeeping. Those left empty are dropped."""
        store, git, head = self._store, self._store.git, self._landing.start
        signs = self._landing.signs
        span = f"{self._span.base}..{self._span.tip}"
        for line in git.run(
            "rev-list", "--reverse", "--topo-order", "--no-merges", "--parents", span
        ).splitlines():
            commit, parent = (*line.decode().split(), store.tree_of(""))[:2]
            own = store.with_paths_from(commit, parent, self._target.bookkeeping.prefixes)
            merged = store.merged(parent, head, own)
            if merged.conflicts:
                raise conflict(self._landing.onto, merged.conflicts)
            if parent == head and merged.tree == store.tree_of(commit) and not signs:
                head = commit
            elif merged.tree != store.tree_of(head):
                about = git.run(
                    "rev-list",
                    "-1",
                    "--no-commit-header",
                    "--date=raw",
                    "--encoding=UTF-8",
                    "--format=%an%x00%ae%x00%ad%x00%B",
                    commit,
                )
                *author, message = about.split(b"\0", 3)
                names = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE")
                as_author = Git(store.root, dict(zip(names, map(os.fsdecode, author), strict=True)))
                made = as_author.run(
                    "commit-tree",
                    *(["-S"] if signs else []),
                    "-p",
                    head,
                    merged.tree,
                    stdin=message.rstrip() + b"\n",
                )
                head = decode(made).strip()
        return head

    def _commit(self) -> None:
        """With `git commit` itself, so that the user's hooks and signing apply."""
        store, result, parent = self._store, self._landing.result, self._store.git.commit_id()
        if store.tree_of(parent) == result:
            return
        self._watcher.say("Committing")
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", errors="replace") as file:
            file.write(self._message)
            file.flush()
            words = ["git", "commit", "--quiet", "--cleanup=whitespace", "--file", file.name]
            status, output = run(words, store.root, self._watcher, keeps_terminal=True)
        if status:
            raise self._failed("`git commit`", end_of(output))
        if store.tree_of("HEAD") != result or store.git.commit_id("HEAD^") != parent:
            raise Conflict("A Git hook changed the files as they were committed.")

    def _check(self, note: LandingNote) -> None:
        store, target = self._store, self._target
        for command in self._landing.checks:
            made = run_check(store, command, target.branch, self._by, target.bookkeeping, self._watcher)
            if made.result is not Result.PASSED:
                raise self._failed(f"`{command}`", made.output)
        now = store.content().tree
        if ran_on(store, note.result, now, target.bookkeeping) != now or store.git.commit_id() != note.commit:
            raise Conflict("The work changed while it was being checked.")

    def _failed(self, what: str, output: str) -> NeedsAgent:
        onto, end = self._landing.onto, last_lines(output)
        request = (
            f"Your work did not land: {what} failed once it was rebased on {onto}. Commit it, rebase it, "
            f"fix this, and ask for review again.\n\n{end}"
        )
        return NeedsAgent(f"{what} failed on the result, so {onto} is untouched.", request.strip())

    def _ready_checkout(self, note: LandingNote) -> Path | None:
        """The one that has the target branch, if any does."""
        if self._store.git.commit_id(HEADS + note.onto) != note.before:
            raise Conflict(f"{note.onto} moved while the work was being checked.")
        if (checkout := checkout_of(self._workspace, note.onto)) is None:
            return None
        require_at_rest(checkout.root)
        require_room(self._store, checkout.root, note.before, note.commit)
        return checkout.root

    def _fast_forward(self, note: LandingNote) -> None:
        git = self._store.git
        self._watcher.say(f"Moving {note.onto} to {note.commit[:7]}")
        if not note.moving:
            git.run("update-ref", "-m", "ctx-tui: land", HEADS + note.onto, note.commit, note.before)
            return
        options = [
            "--quiet",
            "--ff-only",
            "--no-overwrite-ignore",
            "--no-autostash",
            "--no-squash",
            "--commit",
        ]
        status, output = run(
            ["git", "merge", *options, note.commit], Path(note.moving), JobWatcher(self._watcher.say)
        )
        if status and not note.has_landed(git):
            raise Refusal(f"Git would not move {note.onto}: {' '.join(output.split())} Nothing has landed.")


def require_undoable(workspace: Workspace, note: LandingNote) -> None:
    git = Git(workspace.primary)
    if note.commit == note.before:
        return
    if git.commit_id(HEADS + note.onto) not in (note.commit, note.before):
        raise CannotUndo(
            f"Cannot take the landing back: {note.onto} has moved on. Use `git revert {note.commit[:7]}`."
        )
    if git.ask("for-each-ref", "--contains", note.commit, "refs/remotes/"):
        raise CannotUndo(
            f"Cannot take the landing back: it has been pushed. Use `git revert {note.commit[:7]}`."
        )


def take_back(workspace: Workspace, note: LandingNote) -> None:
    """It can be repeated after a kill. Staged and unstaged edits to other files stay as they are."""
    require_undoable(workspace, note)
    git, checkout = Git(workspace.primary), checkout_of(workspace, note.onto)
    if note.commit == note.before or git.commit_id(HEADS + note.onto) == note.before:
        return
    git.run("update-ref", f"{SAVED}{note.id}/landed", note.commit)
    if note.branch and not git.commit_id(HEADS + note.branch):
        git.run("update-ref", HEADS + note.branch, note.commit)
    if checkout:
        require_at_rest(checkout.root)
        store = ObjectStore(workspace, checkout.root, None)
        unlike_before = set(
            os.fsdecode(store.git.run("diff-index", "--cached", "-z", "--name-only", note.before)).split("\0")
        )
        if (
            unlike_before & changed_paths(git, note.commit, note.before).keys()
        ):  # else a kill came just after this
            require_room(store, checkout.root, note.commit, note.before)
            store.git.run("update-index", "-q", "--refresh", allow=(1,))
            store.git.run("read-tree", "-m", "-u", note.commit, note.before)
    git.run("update-ref", "-m", "ctx-tui: undo a landing", HEADS + note.onto, note.before, note.commit)
