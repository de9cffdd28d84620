"""Remove a worktree whose work has landed, if that loses nothing."""

import filecmp
import os
import re
from pathlib import Path

from ctx_tui.state.repo import locate
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.git import Git
from ctx_tui.state.repo.workspace import Workspace, Worktree
from ctx_tui.state.review.landing import listed, require_at_rest
from ctx_tui.state.review.paths import is_litter
from ctx_tui.state.review.target import HEADS, branch_of, is_ancestor

_REBUILT = re.compile(r"(^|/)(node_modules|\.?venv|\.tox|\.nox|target|build|dist|\.next|\.gradle|coverage)/")


def require_removable(workspace: Workspace, worktree: Worktree) -> None:
    root = worktree.root
    if not worktree.label or workspace.start.is_relative_to(root):
        raise Refusal(f"{root} is the checkout that you are working in. Remove it from another.")
    own = Path(locate.common_dir(str(workspace.primary)), "worktrees", worktree.label)
    if os.path.realpath(locate.git_dir(str(root))) != os.path.realpath(own):
        raise Refusal(f"{root} is now another repository, so it is left alone. Run `git worktree prune`.")
    if (own / "locked").exists():
        raise Refusal(f"{root} is locked. `git worktree unlock` frees it.")
    require_at_rest(root)
    options = (
        "--porcelain",
        "-z",
        "--no-renames",
        "-unormal",
        "--ignored=matching",
        "--ignore-submodules=none",
    )
    entries = os.fsdecode(Git(root).run("status", *options)).split("\0")[:-1]
    if loose := [entry[3:] for entry in entries if not _can_go(workspace, root, entry[3:], entry[0] == "!")]:
        raise Refusal(
            f"{root} still holds {listed(loose)}, which is nowhere else. Move or delete that first."
        )


def _can_go(workspace: Workspace, root: Path, path: str, is_ignored: bool) -> bool:
    """Caches, what a build makes again, and copies of the home checkout's own files."""
    if is_litter(path) or (is_ignored and _REBUILT.search(path)):
        return True
    here = root / path
    files = [each for each in here.rglob("*") if not each.is_dir()] if path.endswith("/") else [here]
    copies = ((each, workspace.primary / each.relative_to(root)) for each in files)
    return all(
        each.is_file() and home.is_file() and filecmp.cmp(each, home, shallow=False) for each, home in copies
    )


def remove(workspace: Workspace, worktree: Worktree, onto: str, landed_tip: str) -> None:
    """Its branch goes too. `landed_tip` is a commit whose work is known to be on `onto`, and is saved."""
    require_removable(workspace, worktree)
    home, branch, head = Git(workspace.primary), branch_of(worktree.root), Git(worktree.root).commit_id()
    if head != landed_tip and not is_ancestor(home, head, HEADS + onto):
        raise Refusal(f"{worktree.root} has commits that are not on {onto}. Land them first.")
    home.run("worktree", "remove", "--force", str(worktree.root))
    if branch:
        home.run("update-ref", "-d", HEADS + branch, head)
