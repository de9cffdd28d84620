"""The commits that changed one symbol's own lines."""

from ctx_tui.state.code.resolve import Target, source_at
from ctx_tui.state.explore.library import Library
from ctx_tui.state.explore.timeline import TimelineEvent, commit_event
from ctx_tui.state.repo.commits import changes_in
from ctx_tui.state.repo.tree import CommitTree


def symbol_commits(library: Library, target: Target, limit: int) -> list[TimelineEvent]:
    """Newest first, through moves and renames of its file. A symbol that HEAD lacks has none."""
    git, head = library.tree.git, library.tree.git.commit_id()
    source = source_at(CommitTree(git, head), target.path) if head else None
    ranges = [f"-L{s.start},{s.end}:{target.path}" for s in (source.find(target.symbol) if source else ())]
    if not ranges:
        return []
    listed = git.run("log", f"-{limit}", "--no-merges", "--no-patch", "--format=%H", *ranges, head)
    redacted = library.index.redacting
    return [
        commit_event(c.id, c.time, redacted(c.subject), c.author, redacted(c.body.strip()), (target.path,))
        for c in changes_in(git, listed.decode().split())
    ]
