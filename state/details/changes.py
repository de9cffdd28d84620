"""Show what has changed in some files."""

from collections.abc import Iterator
from datetime import datetime

from ctx_tui.state.code.diff import shareable_diff
from ctx_tui.state.code.resolve import Target
from ctx_tui.state.details.blocks import Block, Heading, Text
from ctx_tui.state.details.cited import diff_blocks, excerpt
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.privacy import Privacy
from ctx_tui.state.repo.times import stamp
from ctx_tui.state.repo.tree import Checkout


def changes(tree: Checkout, paths: list[str], since: datetime | None) -> Iterator[Block]:
    """The diff of these paths, from the last commit before `since`, or from HEAD."""
    if not paths or not (tree.root / ".git").exists():
        return
    try:
        base = (since and tree.git.commit_before(stamp(since))) or tree.git.commit_id()
        privacy = Privacy(tree)
        new = [path for path in tree.git.untracked(paths) if not privacy.hides(path)]
        text = shareable_diff(tree, base, paths) if base else ""
    except Refusal as error:
        yield Text(f"No diff: {error}", "warn")
        return
    yield Heading(f"Changes since {base[:7] or 'the start'}")
    yield from diff_blocks(text)
    for path in new[:20]:
        yield Text(f"new file {path}", "good")
        yield from excerpt(tree, Target(path))
    if not text and not new:
        yield Text("None in the files named.", "muted")
