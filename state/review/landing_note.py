"""What is written down before a landing touches anything, and how its worktree is put right from that."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ctx_tui.state.code.diff import changed_paths
from ctx_tui.state.repo import locate
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.git import Git, GitError
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.review import local_records
from ctx_tui.state.review.landing import listed
from ctx_tui.state.review.store import ObjectStore
from ctx_tui.state.review.target import HEADS, LANDING_BRANCH, is_ancestor

UNDER_WAY, LANDED = "review/landing", "review/landed"
SAVED = "refs/ctx-tui/landings/"

_INDEX_COPY = "ctx-landing-index"


@dataclass(frozen=True, kw_only=True)
class LandingNote:
    id: str = ""
    root: str = ""
    is_temporary: bool = False
    """The worktree was made for the landing."""
    branch: str = ""
    tip: str = ""
    base: str = ""
    saved: str = ""
    """A commit on `tip` with all that was on disk. A ref keeps it."""
    result: str = ""
    """What is on disk while the checks run."""
    onto: str = ""
    before: str = ""
    commit: str = ""
    """Empty until it is about to land."""
    moving: str = ""
    """The checkout of `onto`, once it is known that nothing of the human's is in the way there."""

    def has_landed(self, git: Git) -> bool:
        return bool(self.commit) and is_ancestor(git, self.commit, HEADS + self.onto)


parse = local_records.parser(LandingNote())


def write(workspace: Workspace, note: LandingNote) -> None:
    path = workspace.local_folder(UNDER_WAY) / f"{note.id}.json"
    locate.replace_file(str(path), local_records.dump(workspace, note).decode())


def forget(workspace: Workspace, note: LandingNote) -> None:
    local_records.record_path(workspace, UNDER_WAY, note.id).unlink(missing_ok=True)


def under_way(workspace: Workspace) -> list[LandingNote]:
    problems: list[Problem] = []
    notes = local_records.read_all(workspace, Checkout(workspace.primary), UNDER_WAY, parse, problems)
    for problem in problems:
        raise Refusal(
            f"{problem.path}, the note of an interrupted landing, is damaged. Its work is under "
            f"{SAVED}. Delete the note."
        )
    return notes


def landed(workspace: Workspace) -> list[LandingNote]:
    """Those that have not been undone, oldest first."""
    return local_records.read_all(workspace, Checkout(workspace.primary), LANDED, parse, [])


@contextmanager
def one_at_a_time(workspace: Workspace) -> Iterator[None]:
    from filelock import FileLock, Timeout

    try:
        with FileLock(workspace.local_folder("journal") / "landing.lock").acquire(timeout=0):
            yield
    except Timeout:
        raise Refusal("Another landing is under way. Wait for it, then try again.") from None


def _own(root: Path, name: str) -> Path:
    return Path(locate.git_dir(str(root)), name)


def move_files(git: Git, old: str, new: str) -> None:
    """The index becomes `new`. Only files that differ are written, and none that was edited."""
    git.run("read-tree", "--reset", old)
    git.run("update-index", "-q", "--refresh", allow=(1,))
    git.run("read-tree", "-m", "-u", "--no-recurse-submodules", old, new)


def borrow(store: ObjectStore, note: LandingNote) -> None:
    """Detach the worktree, so that its branch stays as it is whatever follows."""
    if (index := _own(store.root, "index")).exists():
        shutil.copy2(index, _own(store.root, _INDEX_COPY))
    locate.replace_file(
        str(_own(store.root, LANDING_BRANCH)), f"{HEADS}{note.branch}\n" if note.branch else "\n"
    )
    store.git.run("update-ref", "--no-deref", "-m", "ctx-tui: land", "HEAD", note.tip)


def _is_borrowed(root: Path) -> bool:
    """No longer, if somebody has since checked a branch out."""
    return _own(root, LANDING_BRANCH).exists() and not locate.head(locate.git_dir(str(root))).startswith(
        "ref: "
    )


def give_back(workspace: Workspace, note: LandingNote) -> str:
    """On the landed commit if it landed. Otherwise as it was, with any edit that was made meanwhile.

    The answer is empty, or tells of the files that could not be put back.
    """
    remark = ""
    root, home = Path(note.root), Git(workspace.primary)
    has_landed = note.has_landed(home)
    if note.moving and not has_landed:
        _move_back(note)
    is_unmoved = note.branch and home.commit_id(HEADS + note.branch) == note.tip
    if has_landed and is_unmoved and (note.is_temporary or _is_borrowed(root)):
        home.run("update-ref", "-m", "ctx-tui: landed", HEADS + note.branch, note.commit, note.tip)
    is_ours = any(tree.root == root for tree in workspace.worktrees())
    if note.is_temporary and is_ours:
        home.run("worktree", "remove", "--force", str(root))
    elif is_ours:
        if _is_borrowed(root):
            store = ObjectStore(workspace, root, None)
            if not has_landed:
                remark = _restore(store, note)
            if note.branch and (not has_landed or store.git.commit_id() == note.commit):
                store.git.run("symbolic-ref", "HEAD", HEADS + note.branch)
        _own(root, LANDING_BRANCH).unlink(missing_ok=True)
        _own(root, _INDEX_COPY).unlink(missing_ok=True)
    return remark


def _move_back(note: LandingNote) -> None:
    """Git moves the files before the branch, and leaves them moved if the branch then refuses."""
    git = Git(Path(note.moving))
    with suppress(GitError):  # a file that has been edited since stays as it is
        if git.commit_id() == note.before:
            git.run("update-index", "-q", "--refresh", allow=(1,))
            git.run("read-tree", "-m", "-u", "--no-recurse-submodules", note.commit, note.before)


def _restore(store: ObjectStore, note: LandingNote) -> str:
    git, now = store.git, store.content()
    meanwhile = store.bare_commit(now.tree, git.commit_id(), message="As a landing that stopped left it")
    git.run("update-ref", f"{SAVED}{note.id}/stopped", meanwhile)
    merged = store.merged(note.result, note.saved, now.tree)
    left = {*merged.conflicts, *now.unread}  # these stay as they are, which loses nothing
    move_files(git, now.tree, store.with_paths_from(merged.tree, now.tree, [*left]) if left else merged.tree)
    git.run("update-ref", "--no-deref", "-m", "ctx-tui: landing stopped", "HEAD", note.tip)
    if (copy := _own(store.root, _INDEX_COPY)).exists():
        staged = shutil.copy2(copy, f"{copy}.tmp")
        os.replace(staged, _own(store.root, "index"))
        git.run("update-index", "-q", "--refresh", allow=(1,))
    if mixed := left & changed_paths(git, note.saved, note.result).keys():
        return (
            f"{listed(mixed)} in {store.root} changed during the landing, so it was not put back and may "
            f"hold changes from {note.onto}. The version from before is in {SAVED}{note.id}/work."
        )
    return ""


def recover(workspace: Workspace) -> None:
    """Put right what a killed landing left. If it had landed, landing again closes its ticket."""
    if under_way(workspace):
        with one_at_a_time(workspace):
            for note in under_way(workspace):
                remark = give_back(workspace, note)
                if not note.has_landed(Git(workspace.primary)) or not Path(note.root).exists():
                    forget(workspace, note)
                if remark:
                    raise Refusal(f"A landing was interrupted. {remark}")
