"""Compose every subject's reader into a snapshot. Files that have not changed are not parsed again."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from ctx_tui.state.boards.local_mail import with_local_mail
from ctx_tui.state.boards.model import Boards, file_name
from ctx_tui.state.boards.overlay import with_worktree
from ctx_tui.state.boards.read import read_boards, ticket_paths
from ctx_tui.state.gate.gates import FORGOTTEN_AFTER, Gate, read_gates, shared_files
from ctx_tui.state.gate.prompts import read_prompts
from ctx_tui.state.knowledge.atlas_queue import read_atlas_queue
from ctx_tui.state.knowledge.local_proposals import read_local_proposals
from ctx_tui.state.knowledge.proposals import Proposal, read_proposals
from ctx_tui.state.repo import times
from ctx_tui.state.repo.git import Git, GitError
from ctx_tui.state.repo.overlay import K, overlay
from ctx_tui.state.repo.problems import Problem, ProblemCode
from ctx_tui.state.repo.tree import CommitTree, Tree
from ctx_tui.state.repo.workspace import Workspace, Worktree
from ctx_tui.state.snapshot.docs_reader import DocsReader
from ctx_tui.state.snapshot.model import Snapshot

if TYPE_CHECKING:
    from ctx_tui.state.knowledge.claims import Revision
    from ctx_tui.state.repo.ledger import Report

PARTIAL_BYTES = 50_000


def human_name(workspace: Workspace) -> str:
    import getpass

    try:
        name = Git(workspace.root).setting("user.name")
    except GitError:
        name = ""
    try:
        return name or getpass.getuser()
    except (KeyError, OSError):
        return "owner"


def _closed_since(home: Tree, base: Tree | None, install: str) -> Callable[[str], bool]:
    """Tests a ticket's `file_name`. Closed tickets are many, so they are listed only if it is not open."""

    @cache
    def on_shelf(tree: Tree, shelf: str) -> set[str]:
        return set(map(file_name, ticket_paths(tree, install, (shelf,))))

    return lambda name: (
        name not in on_shelf(home, "")
        and name in on_shelf(home, "completed")
        and not (base and name in on_shelf(base, "completed"))
    )


class Reader(DocsReader):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._bases: dict[Path, CommitTree | None] = {}
        self._start = os.path.relpath(workspace.start, workspace.root).replace(os.sep, "/")

    @cached_property
    def human(self) -> str:
        return human_name(self.workspace)

    def forget_branches(self) -> None:
        self._bases = {}

    def own_boards(self, root: Path, *, routed_only: bool = False) -> Boards:
        """One worktree's boards, as they are on its disk."""
        return read_boards(self.tree(root), self._start, routed_only=routed_only)

    def boards(self, *, routed_only: bool = False) -> Boards:
        """The boards of the whole clone."""
        return self._boards_of(self._linked(nearby=False), routed_only, None)

    def nearby_boards(self, *, routed_only: bool = False, ticket_bytes: int | None = None) -> Boards:
        """Those of the home checkout and of our own, at a cost that other worktrees do not raise."""
        return self._boards_of(self._linked(nearby=True), routed_only, ticket_bytes)

    def _linked(self, nearby: bool) -> list[Worktree]:
        return [
            each for each in ([self.workspace.here] if nearby else self.workspace.worktrees()) if each.label
        ]

    def _boards_of(
        self, worktrees: Sequence[Worktree], routed_only: bool, ticket_bytes: int | None
    ) -> Boards:
        read = partial(read_boards, start=self._start, routed_only=routed_only, ticket_bytes=ticket_bytes)
        shown = read(self.primary)
        for worktree in worktrees:
            linked = read(self.tree(worktree.root))
            if linked.folder:
                base = self._base(worktree)
                before = read(base) if base and shown.folder else Boards()
                is_closed = _closed_since(self.primary, base, linked.install)
                shown = with_worktree(shown, linked, before, worktree.label, is_closed)
        return with_local_mail(self.primary, shown, [])

    def ledger(self, *, local: bool = True) -> "Report":
        """The home checkout's, with the entries that only our own worktree has."""
        from ctx_tui.state.repo import ledger

        roots = dict.fromkeys((self.workspace.primary, self.workspace.root))
        reports = [ledger.verify(self.tree(root)) for root in roots]
        return ledger.joined(reports, ledger.local_entries(self.primary) if local else ())

    def proposals(self, problems: list[Problem], *, nearby: bool = False) -> tuple[Proposal, ...]:
        stored = self._of_worktrees(read_proposals, problems, nearby)
        return (
            *stored,
            *read_local_proposals(self.primary, stored),
            *read_atlas_queue(self.primary, problems),
        )

    def revisions(self, problems: list[Problem], *, nearby: bool = False) -> tuple["Revision", ...]:
        from ctx_tui.state.knowledge.claims import read_revisions

        return self._of_worktrees(read_revisions, problems, nearby)

    def _of_worktrees(
        self, read: Callable[[Tree, list[Problem]], tuple[K, ...]], problems: list[Problem], nearby: bool
    ) -> tuple[K, ...]:
        shown = read(self.primary, problems)
        for worktree in self._linked(nearby):
            found: list[Problem] = []
            linked, base = read(self.tree(worktree.root), found), self._base(worktree)
            shown = overlay(shown, linked, read(base, []) if base else (), worktree.label)
            problems += [
                replace(problem, worktree=worktree.label) for problem in found if problem not in problems
            ]
        return shown

    def gates(self) -> list[Gate]:
        return read_gates(self.primary, [])

    def quick_snapshot(self, *, routed_only: bool = False, boards: Boards | None = None) -> Snapshot:
        """All but the verdicts. `boards` are ones that are known not to have changed."""
        from ctx_tui.state.gate.coverage import ungated
        from ctx_tui.state.policy.store import read_policies
        from ctx_tui.state.repo import change

        problems = [*change.unfinished_writes(self.workspace), *self.primary.problems()]
        problems += ungated(self.settings([]), self.workspace.worktrees())
        policies = read_policies(self.primary, problems)
        return replace(
            self._snapshot(boards or self.boards(routed_only=routed_only), problems), policies=policies
        )

    def partial_snapshot(self) -> Snapshot:
        """For the first paint: boards, gates, proposals, and as many tickets as are quick to read.

        The imports inside these methods are ones that it does without.
        """
        return replace(
            self._snapshot(self.nearby_boards(routed_only=True, ticket_bytes=PARTIAL_BYTES), [], nearby=True),
            is_partial=True,
        )

    def _snapshot(self, boards: Boards, problems: list[Problem], *, nearby: bool = False) -> Snapshot:
        workspace, now = self.workspace, times.now()
        if not workspace.root.is_dir():
            problems.append(
                Problem(".", 1, f"{workspace.root} no longer exists. Quit, and open it where it is now.")
            )
        gates = [
            gate
            for gate in read_gates(self.primary, problems)
            if gate.silence(now) < FORGOTTEN_AFTER or gate.activity.is_alive
        ]
        prompts = tuple(prompt for prompt in read_prompts(self.primary, problems) if prompt.is_open)
        if not nearby:
            from ctx_tui.state.gate.observed import observed, still_asked

            gates = list(map(observed, gates))
            prompts = still_asked(prompts, gates, now)
        for path, agents in shared_files(gates, now).items():
            message = f"{' and '.join(agents)} have both edited this file. Tell one of them."
            problems.append(
                Problem(
                    os.path.relpath(path, workspace.primary),
                    1,
                    message,
                    ProblemCode.SHARED_FILE,
                    warning=True,
                )
            )
        return Snapshot(
            name=workspace.primary.name,
            branch=workspace.branch(),
            in_git=workspace.in_git,
            at=now,
            config=self.settings(problems),
            boards=with_local_mail(self.primary, boards, problems),
            gates=tuple(gates),
            prompts=prompts,
            proposals=self.proposals(problems, nearby=nearby),
            read_problems=tuple(problems),
        )

    def _base(self, worktree: Worktree) -> CommitTree | None:
        """The commit at which a linked worktree's history leaves the primary's."""
        bases = self._bases
        if worktree.root not in bases:
            git = self.tree(worktree.root).git
            try:
                commit = git.merge_base(self.primary.git.commit_id() or "HEAD")
            except GitError:
                commit = ""
            bases[worktree.root] = CommitTree(git, commit) if commit else None
        return bases[worktree.root]
