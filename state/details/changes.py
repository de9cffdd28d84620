"""Show what has changed in some files."""

import re
from collections.abc import Iterator
from datetime import datetime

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
        by_file = re.split(r"(?m)^(?=diff --git )", tree.git.diff(base, paths) if base else "")
        text = "".join(part for part in by_file if part and _may_be_shown(tree, privacy, part))
    except Refusal as error:
        yield Text(f"No diff: {error}", "warn")
        return
    yield Heading(f"Changes since {base[:7] or 'the start'}")
    kept = (
        line
        for line in text.split("\n")
        if not line.startswith(("index ", "--- a/", "+++ b/", "--- /dev", "+++ /dev"))
    )
    yield from diff_blocks("\n".join(kept))
    for path in new[:20]:
        yield Text(f"new file {path}", "good")
        yield from excerpt(tree, Target(path))
    if not text and not new:
        yield Text("None in the files named.", "muted")


def _may_be_shown(tree: Checkout, privacy: Privacy, diff: str) -> bool:
    """A hunk from the middle of a private key could not be recognised and redacted."""
    path = diff.partition("\n")[0].rpartition(" b/")[2].rstrip('"')
    return not privacy.hides(path) and b"PRIVATE KEY" not in (tree.read(path) or b"")
