"""A commit's files in a temporary folder, with the clone's history behind them."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ctx_tui.state.repo import locate
from ctx_tui.state.repo.git import Git
from ctx_tui.state.repo.tree import Checkout


@contextmanager
def scratch_checkout(git: Git, commit: str) -> Iterator[Checkout]:
    """It is a linked worktree that the clone is never told of, so nothing of the user's is written."""
    with tempfile.TemporaryDirectory(prefix="ctx-tui-") as folder:
        own, root = Path(folder).resolve() / "git", Path(folder).resolve() / "files"
        own.mkdir()
        root.mkdir()
        (own / "HEAD").write_text(f"{commit}\n")
        (own / "commondir").write_text(f"{locate.common_dir(str(git.root))}\n", errors="surrogateescape")
        (root / ".git").write_text(f"gitdir: {own}\n")
        tree = Checkout(root, git.environment)
        tree.git.fill_checkout()
        yield tree
