"""Work out what a landing would do, and whether anything forbids it. Nothing here changes a checkout."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ctx_tui.state.code.diff import Status, changed_paths
from ctx_tui.state.repo import locate
from ctx_tui.state.repo.config import LandStyle
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.git import Git
from ctx_tui.state.repo.text import first_few
from ctx_tui.state.repo.workspace import Worktree
from ctx_tui.state.review.change import Change
from ctx_tui.state.review.flags import conflict_markers
from ctx_tui.state.review.paths import is_litter
from ctx_tui.state.review.store import ObjectStore
from ctx_tui.state.review.target import HEADS, checkout_of, is_ancestor

SEARCHED_COMMITS = 500

_OPERATIONS = {
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase",
    "MERGE_HEAD": "a merge",
    "CHERRY_PICK_HEAD": "a cherry-pick",
    "REVERT_HEAD": "a revert",
    "BISECT_LOG": "a bisection",
}


class NeedsAgent(Refusal):
    """The work itself is at fault, so `request` can be handed to its agent."""

    def __init__(self, message: str, request: str) -> None:
        super().__init__(message)
        self.request = request


@dataclass(frozen=True)
class Landing:
    change: Change
    before: str
    """The commit of the branch that it lands on."""
    start: str
    """What it is built on: `before`, or the upstream commit that the work had already reached."""
    result: str
    """The tree that lands."""
    checkout: Worktree | None
    """Where the branch that it lands on is checked out."""
    style: LandStyle
    checks: tuple[str, ...]
    is_integrated: bool = False
    """The branch already has all of it."""

    @cached_property
    def signs(self) -> bool:
        return self.change.store.git.ask("config", "--bool", "commit.gpgsign") == "true"

    @property
    def onto(self) -> str:
        return self.change.span.onto


def listed(paths: Iterable[str]) -> str:
    return first_few(sorted(paths), 5)


def prepare(change: Change, store: ObjectStore, style: LandStyle, checks: tuple[str, ...]) -> Landing:
    target, span, git = change.target, change.span, store.git
    if not span.onto:
        raise Refusal(
            f"{target.name} was made on {target.branch or 'no branch'} itself, so there is nothing to "
            "land. Commit it there, and accept it."
        )
    if not (before := git.commit_id(HEADS + span.onto)):
        raise Refusal(
            f"There is no local branch {span.onto}. Make it with `git branch {span.onto} origin/{span.onto}`."
        )
    if not span.base:
        raise Refusal(f"{target.name} shares no history with {span.onto}. Merge it by hand.")
    checkout = checkout_of(store.workspace, span.onto)
    for worktree in filter(None, (target.worktree, checkout)):
        require_at_rest(worktree.root)
    _require_landable_files(change)
    if is_ancestor(git, span.base, before):
        start = before
    elif is_ancestor(git, before, span.base):
        start = span.base
    else:
        raise Refusal(
            f"{span.onto} and its upstream have diverged, and the work holds upstream's commits. Bring "
            f"{span.onto} up to date first."
        )
    work = _work_alone(change, store)
    merged = store.merged(span.base, start, work)
    landing = Landing(change, before, start, merged.tree, checkout, style, checks)
    if merged.tree == store.tree_of(start) or (
        merged.conflicts and _was_squashed(store, span.base, work, start)
    ):
        return replace(landing, start=before, result=store.tree_of(before), is_integrated=True)
    if merged.conflicts:
        raise conflict(span.onto, merged.conflicts)
    if checkout:
        require_room(store, checkout.root, before, merged.tree)
    return landing


def conflict(onto: str, paths: Iterable[str]) -> NeedsAgent:
    names = listed(paths)
    request = (
        f"Your work conflicts with {onto} in {names}. Commit it, rebase it on {onto}, resolve the "
        "conflicts, run the checks, and ask for review again."
    )
    return NeedsAgent(f"It conflicts with {onto} in {names}. Nothing was changed.", request)


def _work_alone(change: Change, store: ObjectStore) -> str:
    """Less our bookkeeping, and less what checks left lying about and nobody committed."""
    tree = store.with_paths_from(change.content.tree, change.span.base, change.target.bookkeeping.prefixes)
    litter = [path for path in change.content.uncommitted if is_litter(path)]
    return store.with_paths_from(tree, change.span.tip, litter) if litter else tree


def require_at_rest(root: Path) -> None:
    """What somebody else has begun there is theirs to finish or abort."""
    own = Path(locate.git_dir(str(root)))
    for name, operation in _OPERATIONS.items():
        if (own / name).exists():
            raise Refusal(f"{root} is in the middle of {operation}. Finish or abort it, then try again.")
    if Git(root).ask("ls-files", "--unmerged"):
        raise Refusal(f"{root} has unresolved conflicts. See `git status` there, then try again.")


def _require_landable_files(change: Change) -> None:
    target, content = change.target, change.content
    if content.unread:
        raise Refusal(
            f"{listed(content.unread)} could not be read, so it was not reviewed. Commit, ignore "
            "or remove it."
        )
    if marked := [flag.path for file in change.files for flag in conflict_markers(file)]:
        request = (
            f"{listed(marked)} still holds merge conflict markers. Resolve them, and ask for review again."
        )
        raise NeedsAgent(f"{listed(marked)} holds merge conflict markers. Nothing was changed.", request)
    loose = [
        path for path in content.uncommitted if not target.bookkeeping.holds(path) and not is_litter(path)
    ]
    if loose and target.worktree and not target.label:
        raise Refusal(
            f"This is your own checkout, where {listed(loose)} may be yours. Commit what belongs to "
            "the work, and stash the rest."
        )


def _was_squashed(store: ObjectStore, base: str, work: str, onto: str) -> bool:
    """Whether one commit made this very change, although later ones have edited its lines."""
    git = store.git
    own = git.run("patch-id", "--stable", stdin=git.run("diff-tree", "-r", "-p", base, work)).split()[:1]
    commits = git.run("rev-list", f"-{SEARCHED_COMMITS}", "--no-merges", f"{base}..{onto}")
    theirs = git.run("patch-id", "--stable", stdin=git.run("diff-tree", "--stdin", "-r", "-p", stdin=commits))
    # A patch id ignores white space, so it only finds the commits to try.
    alike = (commit.decode() for patch, commit in map(bytes.split, theirs.splitlines()) if patch in own)
    merges = ((store.merged(base, commit, work), commit) for commit in alike)
    return any(not merged.conflicts and merged.tree == store.tree_of(commit) for merged, commit in merges)


def require_room(store: ObjectStore, root: Path, before: str, after: str) -> None:
    """Refuse if moving a checkout from one tree to another would touch a file of the human's."""
    status = Git(root).run("status", "--porcelain", "-z", "--no-renames", "-uno", "--ignore-submodules=all")
    edited = {entry[3:] for entry in os.fsdecode(status).split("\0")[:-1]}
    if in_the_way := edited & changed_paths(store.git, before, after).keys() | occupied(
        store, root, before, after
    ):
        raise Refusal(
            f"It would overwrite your own {listed(in_the_way)} in {root}. Commit, stash or move that "
            "first. Nothing was changed."
        )


def occupied(store: ObjectStore, root: Path, before: str, after: str) -> set[str]:
    """Untracked and ignored files where `after` has new ones. Git silently overwrites the ignored."""
    changed, found = changed_paths(store.git, before, after), set[str]()
    for path in (path for path, status in changed.items() if status is Status.ADDED):
        place = root / path
        blockers = [
            folder
            for folder in Path(path).parents[:-1]
            if (root / folder).is_symlink() or (root / folder).is_file()
        ]
        if blockers:
            names = [blockers[-1].as_posix()]
        elif place.is_dir() and not place.is_symlink():
            names = [each.relative_to(root).as_posix() for each in place.rglob("*") if not each.is_dir()]
        else:
            names = [path] if os.path.lexists(place) else []
        found.update(name for name in names if changed.get(name) is not Status.DELETED)
    return found
