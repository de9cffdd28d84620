"""The branch and worktree in which a new agent works."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec

from ctx_tui.state.hosts.host import Host
from ctx_tui.state.repo import locate
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.git import Git
from ctx_tui.state.repo.text import split_lines
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.review.target import checkout_of

INCLUDE = ".worktreeinclude"


@dataclass(frozen=True)
class Workplace:
    branch: str
    root: Path
    base: str
    """The commit that a new branch starts from. Empty if the branch exists."""
    exists: bool = False

    @property
    def about(self) -> str:
        if self.exists:
            return f"It works in {self.root}, which has the branch {self.branch}."
        branch = (
            f"the new branch {self.branch}, from {self.base[:7]}"
            if self.base
            else f"the branch {self.branch}"
        )
        return f"It works in the new worktree {self.root}, on {branch}."


def choose(workspace: Workspace, branch: str) -> Workplace:
    """Beside the home checkout, where no tool that runs in it will come upon the copy."""
    workspace.require_git()
    if worktree := checkout_of(workspace, branch):
        return Workplace(branch, worktree.root, "", exists=True)
    home, git = workspace.primary, Git(workspace.primary)
    if not (head := git.commit_id()):
        raise Refusal("This repository has no commit to branch from. Make one first.")
    root = home.with_name(f"{home.name}.worktrees") / branch
    if os.path.lexists(root):
        raise Refusal(f"{root} is in the way of the new worktree. Move it, then try again.")
    return Workplace(branch, root, "" if git.commit_id(f"refs/heads/{branch}") else head)


def make(workspace: Workspace, place: Workplace, host: Host) -> None:
    home = workspace.primary
    try:
        if not place.exists:
            target = (
                ("-b", place.branch, str(place.root), place.base)
                if place.base
                else (str(place.root), place.branch)
            )
            Git(home).run("worktree", "add", "--quiet", *target)
            for name in _included(home):
                _copy(home, place.root, name)
        _bring_settings(home, place.root, host)
    except OSError as error:
        raise Refusal(f"{place.root} could not be filled: {error}. Check space and permissions.") from error


def _included(home: Path) -> list[str]:
    """The ignored files that `.worktreeinclude` lists."""
    if not (home / INCLUDE).is_file():
        return []
    wanted = GitIgnoreSpec.from_lines(split_lines((home / INCLUDE).read_bytes()))
    listed = Git(home).run("ls-files", "-z", "--others", "--ignored", "--exclude-standard")
    files = (name for name in os.fsdecode(listed).split("\0") if name and not name.endswith("/"))
    return [name for name in wanted.match_files(files) if not name.startswith(f"{locate.LOCAL}/")]


def _copy(home: Path, root: Path, name: str) -> None:
    target = root / name
    if not os.path.lexists(target) and target.resolve().is_relative_to(root.resolve()):
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(home / name, target, follow_symlinks=False)


def _bring_settings(home: Path, root: Path, host: Host) -> None:
    """Where a host's folder is not committed, the worktree would have no hooks. The copy ignores itself."""
    for folder in {Path(name).parent for name in host.hook_files} - {Path()}:
        if (home / folder).is_dir() and not os.path.lexists(root / folder):
            (root / folder).mkdir(parents=True)
            (root / folder / ".gitignore").write_text("*\n")
            for name in host.settings_files:
                if Path(name).parent == folder and (home / name).is_file():
                    _copy(home, root, name)
