"""Find the work that a ticket, an agent, a worktree or a branch stands for."""

from collections.abc import Sequence

from ctx_tui.state.boards.markup import fold
from ctx_tui.state.boards.model import Boards
from ctx_tui.state.boards.states import TicketStatus
from ctx_tui.state.boards.work import Work, all_work
from ctx_tui.state.gate.gates import Gate, Presence
from ctx_tui.state.repo import times
from ctx_tui.state.repo.git import Git
from ctx_tui.state.repo.workspace import Workspace, Worktree
from ctx_tui.state.review.paths import Bookkeeping
from ctx_tui.state.review.target import ReviewTarget, branch_of, checkout_of

_UNDER_WAY = (TicketStatus.REVIEW, TicketStatus.IN_PROGRESS, TicketStatus.BLOCKED)


class ReviewTargets:
    def __init__(self, workspace: Workspace, boards: Boards, gates: Sequence[Gate]) -> None:
        self._workspace, self._boards, self._gates = workspace, boards, gates
        self._worktrees = workspace.worktrees()
        self._bookkeeping = Bookkeeping(boards.install if boards.folder else None)

    def of(self, subject: Work | Gate) -> ReviewTarget:
        return self.of_work(subject) if isinstance(subject, Work) else self.of_agent(subject)

    def of_work(self, work: Work) -> ReviewTarget:
        worktree = self._worktree_of(work)
        if worktree == self._worktrees[0] and (branch := self._spare_branch(work)):
            return self._target(work.name, None, branch, work, work.agents)
        return self._target(work.name, worktree, branch_of(worktree.root), work, work.agents)

    def of_agent(self, gate: Gate) -> ReviewTarget:
        worktree = self._workplace(gate) or self._worktrees[0]
        assigned = (work for work in all_work(self._boards) if gate.agent in work.agents)
        work = self._only([work for work in assigned if self._worktree_of(work) == worktree])
        return self._target(gate.agent, worktree, branch_of(worktree.root), work, (gate.agent,))

    def of_worktree(self, worktree: Worktree) -> ReviewTarget:
        branch, now = branch_of(worktree.root), times.now()
        here = [gate for gate in self._gates if self._workplace(gate) == worktree]
        running = [gate for gate in here if gate.presence(now) is not Presence.GONE]
        work = self._only(self._works_in(worktree)) if worktree.label else None
        agents = [gate.agent for gate in running or (here[-1:] if worktree.label else ())]
        name = branch or worktree.label or worktree.root.name
        return self._target(name, worktree, branch, work, (*(work.agents if work else ()), *agents))

    def of_branch(self, branch: str) -> ReviewTarget:
        if worktree := checkout_of(self._workspace, branch):
            return self.of_worktree(worktree)
        work = self._only([work for work in all_work(self._boards) if _is_named_for(branch, work)])
        return self._target(branch, None, branch, work, work.agents if work else ())

    def _target(
        self, name: str, worktree: Worktree | None, branch: str, work: Work | None, agents: Sequence[str]
    ) -> ReviewTarget:
        created = times.parse_time(work.ticket.metadata.get("created", "")) if work and work.ticket else None
        starts = (
            times.parse_time(g.started or g.since)
            for g in self._gates
            if g.agent in agents and self._workplace(g) == worktree
        )
        return ReviewTarget(
            name,
            worktree,
            branch,
            work.name if work else "",
            self._boards.path(work.path) if work and work.ticket else "",
            tuple(dict.fromkeys(agents)),
            created or min(filter(None, starts), default=None),
            self._bookkeeping,
        )

    def _workplace(self, gate: Gate) -> Worktree | None:
        seen = (tree for tree in self._worktrees if str(tree.root) == gate.activity.root)
        started = (tree for tree in self._worktrees if tree.label == gate.worktree)
        linked = (
            tree for tree in (*seen, *started) if tree.label
        )  # it may have stepped into the home checkout
        return next(linked, None if gate.worktree else self._worktrees[0])

    def _worktree_of(self, work: Work) -> Worktree:
        """The one that is named for it, else where its agent works, else where it was last edited."""
        linked = self._worktrees[1:]
        named = (
            tree for tree in linked if any(_is_named_for(n, work) for n in (tree.label, branch_of(tree.root)))
        )
        agents = (self._workplace(gate) for gate in reversed(self._gates) if gate.agent in work.agents)
        edited = (tree for tree in linked if tree.label == work.worked_in)
        return next((tree for tree in (*named, *agents, *edited) if tree and tree.label), self._worktrees[0])

    def _spare_branch(self, work: Work) -> str:
        """One that is named for the ticket, and checked out nowhere."""
        if not self._workspace.in_git or any(
            gate.agent in work.agents and not gate.worktree for gate in self._gates
        ):
            return ""
        names = Git(self._workspace.primary).ask(
            "for-each-ref", "--format=%(refname:lstrip=2)", "--no-merged=HEAD", "refs/heads/"
        )
        return next((name for name in names.split() if _is_named_for(name, work)), "")

    def _works_in(self, worktree: Worktree) -> list[Work]:
        return [work for work in all_work(self._boards) if self._worktree_of(work) == worktree]

    def _only(self, works: Sequence[Work]) -> Work | None:
        groups = (
            works,
            [w for w in works if w.status in _UNDER_WAY],
            [w for w in works if w.status is TicketStatus.REVIEW],
        )
        return next((group[0] for group in groups if len(group) == 1), None)


def _is_named_for(name: str, work: Work) -> bool:
    return bool(name) and fold(name.rpartition("/")[2]) == fold(work.name)


def work_of(boards: Boards, target: ReviewTarget) -> Work | None:
    same = [work for work in all_work(boards) if target.ticket and work.name == target.ticket]
    return next((work for work in same if work.worktree == target.label), same[0] if same else None)
