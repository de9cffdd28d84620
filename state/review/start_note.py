"""Note the content that a check starts on. The hook runs this module beside the check, where it can."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from ctx_tui.state.repo import locate
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.review.paths import is_code, is_litter
from ctx_tui.state.review.shell_line import CheckInLine, checks_in
from ctx_tui.state.review.store import ObjectStore

UNKNOWN = "unknown"
"""In place of a tree, if files changed before they were read."""


def root_of(workspace: Workspace, check: CheckInLine) -> str:
    """Empty if it ran outside this clone, or in a folder that we cannot tell."""
    root = locate.find_root(check.folder) if os.path.isdir(check.folder) else None
    return root if root and any(str(tree.root) == root for tree in workspace.worktrees()) else ""


def note(root: str, line: str, folder: str, configured: Sequence[str], began: int = 0) -> str:
    """`began` is the file system's time when the check was let go, if that has already happened."""
    workspace, trees = Workspace.open(Path(root)), {}
    for each in {root_of(workspace, check) for check in checks_in(line, folder, configured)} - {""}:
        store = ObjectStore.private(workspace, Path(each))
        content = store.work()
        touched = (path for path in content.uncommitted if began and _is_newer(Path(each, path), began))
        # A new file that is not code is the check's own report.
        is_late = any(
            not is_litter(path) and (is_code(path) or store.blob_at("HEAD", path)) for path in touched
        )
        trees[each] = UNKNOWN if is_late else content.tree
    return json.dumps({"folder": folder, "trees": trees})


def _is_newer(path: Path, began: int) -> bool:
    """A file was deleted since then if its folder has changed, and no entry in it explains that."""
    if os.path.lexists(path):
        return path.lstat().st_ctime_ns > began
    folder = next(each for each in path.parents if each.is_dir())
    return _is_newer(folder, began) and not any(_is_newer(each, began) for each in folder.iterdir())


if __name__ == "__main__":  # its output is the note's file, which the hook has just made
    print(note(sys.argv[1], sys.argv[2], sys.argv[3], sys.argv[4:], os.fstat(1).st_ctime_ns))
