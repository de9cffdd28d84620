"""The detail of an artifact."""

from ctx_tui.state.boards.model import ArtifactRow
from ctx_tui.state.code.resolve import Target
from ctx_tui.state.details.blocks import Block, Detail, Heading, Text, fields
from ctx_tui.state.details.cited import excerpt
from ctx_tui.state.repo.text import count
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.snapshot.model import Snapshot


def artifact_detail(tree: Checkout, snapshot: Snapshot, artifact: ArtifactRow) -> Detail:
    names = ("ticket", "artifact_type", "status", "disposition", "next")
    blocks: list[Block] = [fields(*((name.removeprefix("artifact_"), artifact[name]) for name in names))]
    path = next(
        (path for path in (snapshot.boards.path(artifact.path), artifact.path) if tree.kind(path)), None
    )
    if path is None:
        blocks.append(Text("It does not exist in this repository.", "warn"))
    elif tree.kind(path) == "folder":
        entries = tree.names(path)
        blocks += [Heading(count(len(entries), "entry", "entries")), Text("\n".join(entries[:200]))]
    else:
        blocks += [
            Heading("Content"),
            *(list(excerpt(tree, Target(path), 500)) or [Text("Empty, or not text.", "muted")]),
        ]
    return Detail(artifact.path, tuple(blocks))
