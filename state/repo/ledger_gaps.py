"""Ask Git why a ledger entry is absent. Git leaves out whole commits; tampering picks entries."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from enum import StrEnum

from ctx_tui.state.repo import locate
from ctx_tui.state.repo.commits import changes_in
from ctx_tui.state.repo.git import Git
from ctx_tui.state.repo.tree import Checkout, CommitTree

_REVERTS = re.compile(r"This reverts commit ([0-9a-f]{7,64})")
_PICKED = "(cherry picked from commit "


class _Status(StrEnum):
    ADDED = "A"
    DELETED = "D"


def reverting(tree: Checkout) -> str:
    """The commit that a `git revert` has stopped at, or ""."""
    return locate.first_line(os.path.join(locate.git_dir(str(tree.root)), "REVERT_HEAD"))


class Gaps:
    def __init__(self, tree: Checkout, followers: Mapping[str, Sequence[str]]) -> None:
        """`followers` has the path of each absent entry, with those of the entries that name it."""
        self._tree, self._git, self._followers = tree, tree.git, followers
        paths = [*followers, *(path for named in followers.values() for path in named)]
        self._in_branch = _changes(self._git, paths, "HEAD")
        self._anywhere = _changes(self._git, list(followers), "--all", "--reflog")

    def explanation(self, path: str) -> str:
        """Empty if Git has none."""
        if self._holds("HEAD", path):
            commit = reverting(self._tree)
            return f"{commit[:7]} is being reverted" if commit and self._brought(commit, path) else ""
        if added := self._in_branch.get((_Status.ADDED, path)):
            deleted = self._in_branch.get((_Status.DELETED, path))
            return (
                f"{deleted[0][:7]} reverted it"
                if deleted and self._is_revert(deleted[0], added, path)
                else ""
            )
        if elsewhere := self._anywhere.get((_Status.ADDED, path)):
            commit = next((commit for commit in elsewhere if self._is_wholly_absent(commit, path)), "")
            return f"it is in {commit[:7]}, which this branch leaves out" if commit else ""
        commits = [self._in_branch.get((_Status.ADDED, other), [""])[-1] for other in self._followers[path]]
        if all(commit and self._was_replayed(commit) for commit in commits):
            return f"{commits[0][:7]} was picked, rebased or squashed from history that this clone lacks"
        return ""

    def _holds(self, commit: str, path: str) -> bool:
        found = self._git.commit_id(commit)
        return bool(found) and CommitTree(self._git, found).kind(path) is not None

    def _brought(self, commit: str, path: str) -> bool:
        return self._holds(commit, path) and not self._holds(f"{commit}^", path)

    def _is_revert(self, commit: str, added_by: Sequence[str], path: str) -> bool:
        """By its message, or because it takes out every line of a commit that also held work."""
        [about] = changes_in(self._git, [commit])
        if any(self._brought(named, path) for named in _REVERTS.findall(about.body)):
            return True
        folder = f"{posixpath.dirname(path)}/"
        [original] = changes_in(self._git, added_by[:1])
        if all(name.startswith(folder) for name in original.paths):
            return False
        was_added, was_removed = self._changed_lines(original.id)
        now_added, now_removed = self._changed_lines(commit)
        return was_added <= now_removed and was_removed <= now_added

    def _changed_lines(self, commit: str) -> tuple[Counter[bytes], Counter[bytes]]:
        options = ("-r", "-p", "-U0", "--root", "--no-renames", "--no-ext-diff", "--no-textconv")
        lines = self._git.run("diff-tree", *options, commit).split(b"\n")
        added, removed = (
            Counter(line[1:] for line in lines if line.startswith(sign) and not line.startswith(sign * 3))
            for sign in (b"+", b"-")
        )
        return added - removed, removed - added

    def _is_wholly_absent(self, commit: str, path: str) -> bool:
        folder = f"{posixpath.dirname(path)}/"
        [about] = changes_in(self._git, [commit])
        return not any(self._tree.kind(name) for name in about.paths if name.startswith(folder))

    def _was_replayed(self, commit: str) -> bool:
        shown = self._git.run("rev-list", "-1", "--no-commit-header", "--format=%at %ct %B", commit)
        written, committed, message = shown.decode(errors="replace").split(" ", 2)
        return written != committed or _PICKED in message or _REVERTS.search(message) is not None


def _changes(git: Git, paths: Sequence[str], *revisions: str) -> dict[tuple[str, str], list[str]]:
    """The commits that added or deleted each path, newest first."""
    names = [f":(literal){path}" for path in paths]
    commits = git.run(
        "rev-list", "--full-history", "--no-merges", "--topo-order", *revisions, "--", *names, allow=(128,)
    )
    options = ("--stdin", "-r", "-z", "--root", "--no-renames", "--name-status")
    fields = iter(os.fsdecode(git.run("diff-tree", *options, "--", *names, stdin=commits)).split("\0")[:-1])
    found: dict[tuple[str, str], list[str]] = {}
    commit = ""
    for field in fields:
        if len(field) == 1:
            found.setdefault((field, next(fields)), []).append(commit)
        else:
            commit = field
    return found
