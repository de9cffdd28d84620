"""What is under review, and the commit that its change is measured from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from ctx_tui.state.repo import locate
from ctx_tui.state.repo.errors import UsageError
from ctx_tui.state.repo.git import Git
from ctx_tui.state.repo.times import stamp
from ctx_tui.state.repo.workspace import Workspace, Worktree
from ctx_tui.state.review.paths import Bookkeeping

HEADS = "refs/heads/"
USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
LANDING_BRANCH = "ctx-landing-branch"
"""A file in a worktree's Git directory. It names the branch while a landing has detached the worktree."""

_BRANCH_FILES = ("rebase-merge/head-name", "rebase-apply/head-name", LANDING_BRANCH)


@dataclass(frozen=True)
class ReviewTarget:
    name: str
    worktree: Worktree | None
    """None for a branch that is checked out nowhere."""
    branch: str
    ticket: str = ""
    """Its work item."""
    ticket_file: str = ""
    agents: tuple[str, ...] = ()
    began: datetime | None = None
    bookkeeping: Bookkeeping = field(default_factory=Bookkeeping)

    @property
    def is_apart(self) -> bool:
        """Whether the work is somewhere other than the home checkout."""
        return self.worktree is None or bool(self.label)

    @property
    def label(self) -> str:
        return self.worktree.label if self.worktree else ""


@dataclass(frozen=True)
class CommitSpan:
    tip: str
    base: str
    """Empty if the change starts from nothing."""
    onto: str
    """The branch that it would land on. Empty if it is made on that branch itself."""
    about: str


def branch_of(root: Path) -> str:
    """Also while a rebase or a landing has detached it. Otherwise a detached checkout has none."""
    own = locate.git_dir(str(root))
    names = (locate.first_line(f"{own}/{name}").removeprefix("ref: ") for name in ("HEAD", *_BRANCH_FILES))
    return next((name.removeprefix(HEADS) for name in names if name.startswith(HEADS)), "")


def checkout_of(workspace: Workspace, branch: str) -> Worktree | None:
    return next((tree for tree in workspace.worktrees() if branch and branch_of(tree.root) == branch), None)


def is_ancestor(git: Git, older: str, newer: str) -> bool:
    return git.ask("merge-base", older, newer) == older


def _branches(git: Git) -> dict[str, tuple[str, str]]:
    """Each local and remote branch, with the one that it follows and the one that it stands for."""
    lines = git.ask("for-each-ref", "--format=%(refname) %(upstream) %(symref) .", HEADS, "refs/remotes/")
    rows = (line.split(" ") for line in lines.split("\n") if line)
    return {name: (upstream, means) for name, upstream, means, _ in rows}


def _default_branch(branches: dict[str, tuple[str, str]]) -> str:
    remote = branches.get("refs/remotes/origin/HEAD", ("", ""))[1].removeprefix("refs/remotes/origin/")
    names = [name for name in (remote, *USUAL_DEFAULTS) if name]
    local = (name for name in names if HEADS + name in branches)
    return next(local, "") or next((name for name in names if f"refs/remotes/origin/{name}" in branches), "")


def span_of(workspace: Workspace, git: Git, target: ReviewTarget, onto: str = "") -> CommitSpan:
    """Measured from the default branch or from the home checkout's, whichever the work left last."""
    tip = git.commit_id("HEAD" if target.worktree else HEADS + target.branch)
    branches = _branches(git)
    if onto and HEADS + onto not in branches:
        raise UsageError(f"There is no branch {onto} to land on. See `git branch`.")

    def tips(name: str) -> list[str]:
        """A local branch may be behind the one that it follows, whose commits are no part of the work."""
        own = HEADS + name if HEADS + name in branches else f"refs/remotes/origin/{name}"
        return [ref for ref in (own, branches.get(own, ("", ""))[0]) if ref in branches]

    default = _default_branch(branches)
    wanted = (
        [onto] if onto else [] if target.branch == default != "" else [default, branch_of(workspace.primary)]
    )
    names = [name for name in dict.fromkeys(wanted) if name and name != target.branch and tip and tips(name)]
    bases = {name: git.ask("merge-base", tip, *tips(name)) for name in names}
    found = [name for name in names if bases[name]]
    if found[1:]:
        found.sort(key=lambda name: int(git.ask("rev-list", "--count", f"{bases[name]}..{tip}")))
    if found:
        return CommitSpan(tip, bases[found[0]], found[0], f"since it left {found[0]}")
    if names and not git.shallow_commits():
        return CommitSpan(tip, "", names[0], f"all of it, as it shares no history with {names[0]}")
    if target.began and tip:
        return CommitSpan(tip, _when_work_began(git, target, target.began), "", "since the work began")
    followed = tips(target.branch)[1:] if tip else []
    if followed and (pushed := git.ask("merge-base", tip, *followed)):
        return CommitSpan(tip, pushed, "", f"since {followed[0].removeprefix('refs/remotes/')}")
    return CommitSpan(tip, tip, "", "since the last commit")


def _when_work_began(git: Git, target: ReviewTarget, began: datetime) -> str:
    """Times are whole seconds and may be guessed, so a commit that knows the ticket is too late."""
    base = git.ask("rev-list", "-1", "--first-parent", f"--before={stamp(began)}", "HEAD")
    base = base or git.ask("rev-list", "--first-parent", "--max-parents=0", "HEAD")
    knows = _knows_ticket(git, target)
    while knows(base) and (parent := git.commit_id(f"{base}^")):
        base = parent
    return base


def _knows_ticket(git: Git, target: ReviewTarget) -> Callable[[str], bool]:
    name = target.ticket_file.rpartition("/")[2]
    boards = [f":(literal){prefix}" for prefix in target.bookkeeping.prefixes if prefix.endswith("_board.md")]

    def knows(commit: str) -> bool:
        has_file = name and git.ask("ls-tree", commit, "--", f":(literal){target.ticket_file}")
        return bool(
            has_file or (name and boards and git.ask("grep", "-lF", "-e", name, commit, "--", *boards))
        )

    return knows
