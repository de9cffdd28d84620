"""An index of our own, in which Git can be shown the edits that the user's index hides."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from ctx_tui.state.repo.git import Git

OWN_INDEX = ("-c", "core.splitIndex=false", "-c", "core.hooksPath=/dev/null", "-c", "core.safecrlf=false")


@contextmanager
def scratch_index(git: Git, *, copy: bool) -> Iterator[Git]:
    with tempfile.TemporaryDirectory() as folder:
        index, real = f"{folder}/index", git.index_file
        if copy and real.exists():
            shutil.copy2(real, index)  # with its time, by which Git knows which entries to distrust
        yield Git(git.root, git.environment | {"GIT_INDEX_FILE": index})


def reveal(git: Git, among: Collection[str] | None = None) -> None:
    """Clear assume-unchanged and skip-worktree, but not on what a sparse checkout keeps off the disk."""
    entries = git.run("ls-files", "-z", "-v").split(b"\0")[:-1]
    hidden = {os.fsdecode(entry[2:]): entry[:1] for entry in entries if entry[:1] in b"hsS"}
    paths = [
        path
        for path, tag in hidden.items()
        if (among is None or path in among) and (tag == b"h" or os.path.lexists(f"{git.root}/{path}"))
    ]
    stdin = b"".join(os.fsencode(path) + b"\0" for path in paths)
    for option in ("--no-assume-unchanged", "--no-skip-worktree") if paths else ():
        git.run(*OWN_INDEX, "update-index", option, "-z", "--stdin", stdin=stdin)
