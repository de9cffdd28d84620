"""Remove a worktree whose work has landed, if that loses nothing."""

import filecmp
import os
import re
from collections.abc import Iterator
from pathlib import Path

from ctx_tui.state.repo import locate
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.git import Git
from ctx_tui.state.repo.workspace import Workspace, Worktree
from ctx_tui.state.review import hidden_work
from ctx_tui.state.review.landing import listed, require_at_rest
from ctx_tui.state.review.landing_note import LandingNote
from ctx_tui.state.review.paths import is_litter
from ctx_tui.state.review.target import HEADS, USUAL_DEFAULTS, branch_of, is_ancestor

_REBUILT = re.compile(r"(^|/)(node_modules|\.?venv|\.tox|\.nox|target|build|dist|\.next|\.gradle|coverage)/$")


def require_removable(workspace: Workspace, worktree: Worktree, landed: LandingNote) -> None:
    root = worktree.root
    if not worktree.label or workspace.start.is_relative_to(root):
        raise Refusal(f"{root} is the checkout that you are working in. Remove it from another.")
    own = Path(locate.common_dir(str(workspace.primary)), "worktrees", worktree.label)
    if os.path.realpath(locate.git_dir(str(root))) != os.path.realpath(own):
        raise Refusal(f"{root} is now another repository, so it is left alone. Run `git worktree prune`.")
    if (own / "locked").exists():
        raise Refusal(f"{root} is locked. `git worktree unlock` frees it.")
    require_at_rest(root)
    if inner := [each.root for each in workspace.worktrees() if root in each.root.parents]:
        raise Refusal(f"{root} holds another worktree, {inner[0]}. Move or remove that first.")
    home, head = Git(workspace.primary), Git(root).commit_id()
    is_what_landed = head == landed.tip and landed.has_landed(home)
    if not is_what_landed and not is_ancestor(home, head, HEADS + landed.onto):
        raise Refusal(f"{root} has commits that are not on {landed.onto}. Land them first.")
    checkouts = list(_checkouts(root))
    if loose := [path for checkout in checkouts for path in _loose(workspace, root, checkout)]:
        raise Refusal(
            f"{root} still holds {listed(loose)}, which is nowhere else. Move or delete that first."
        )
    if unpushed := _with_unpushed_commits(root, own, checkouts[1:]):
        raise Refusal(
            f"{root} holds commits of the submodule {listed(unpushed)} that are on no remote. Push "
            "them first."
        )


def _checkouts(root: Path) -> Iterator[Path]:
    """Itself, then its submodules at any depth."""
    yield root
    for submodule in filter(hidden_work.is_checkout, hidden_work.submodules_of(root)):
        yield from _checkouts(submodule)


def _loose(workspace: Workspace, root: Path, checkout: Path) -> Iterator[str]:
    inside = "" if checkout == root else f"{checkout.relative_to(root).as_posix()}/"
    entries = hidden_work.full_status(checkout, "-unormal", "--ignored=matching", "--ignore-submodules=dirty")
    unopened = (each for each in hidden_work.submodules_of(checkout) if not hidden_work.is_checkout(each))
    entries += [f"?? {each.relative_to(checkout).as_posix()}/" for each in unopened]
    for entry in entries:
        is_staged = entry[0] not in " ?!"
        if is_staged or not _can_go(workspace, root, inside + entry[3:], entry[0] == "!"):
            yield inside + entry[3:]


def _with_unpushed_commits(root: Path, own: Path, submodules: list[Path]) -> set[str]:
    """A worktree has its own clone of each submodule, which goes with it. The home checkout's stay."""
    modules = own / "modules"
    names = {each: each.relative_to(modules) for each in hidden_work.repositories_under(modules)}
    names |= {each / ".git": each.relative_to(root) for each in submodules if (each / ".git").is_dir()}
    found = set()
    for repository, name in names.items():
        commits = hidden_work.commits_in(repository, "--not", "--remotes")
        home = own.parents[1] / "modules" / name
        if commits and not ((home / "HEAD").is_file() and commits <= hidden_work.commits_in(home)):
            found.add(name.as_posix())
    return found


def _can_go(workspace: Workspace, root: Path, path: str, is_ignored: bool) -> bool:
    """Caches, a wholly ignored folder that a build makes again, and copies of the home checkout's files."""
    if is_litter(path) or (is_ignored and _REBUILT.search(path)):
        return True
    here = root / path
    files = [each for each in here.rglob("*") if not each.is_dir()] if path.endswith("/") else [here]
    copies = ((each, workspace.primary / each.relative_to(root)) for each in files if not _only_ignores(each))
    return all(
        each.is_file() and home.is_file() and filecmp.cmp(each, home, shallow=False) for each, home in copies
    )


def _only_ignores(file: Path) -> bool:
    """Such as the one that we put beside our copy of a host's settings."""
    return file.name == ".gitignore" and file.is_file() and file.read_bytes() == b"*\n"


def branch_that_goes(worktree: Worktree, landed: LandingNote) -> str:
    """Only the one that landed, and not if it lives on: it has an upstream, or a name such as `develop`."""
    branch = branch_of(worktree.root)
    if branch != landed.branch or branch in ("", landed.onto):
        return ""
    lives_on = branch in USUAL_DEFAULTS or Git(worktree.root).setting(f"branch.{branch}.merge")
    return "" if lives_on else branch


def remove(workspace: Workspace, worktree: Worktree, landed: LandingNote) -> None:
    home, head = Git(workspace.primary), Git(worktree.root).commit_id()
    branch = branch_that_goes(worktree, landed)
    require_removable(workspace, worktree, landed)
    home.run("worktree", "remove", "--force", str(worktree.root))
    if branch:
        home.run("update-ref", "-d", HEADS + branch, head)
