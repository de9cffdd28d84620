"""Show a cited commit, folder or dependency, and what has happened to it."""

from collections.abc import Iterator

from ctx_tui.state.code.history import SEARCHED_COMMITS
from ctx_tui.state.code.pin import Basis, Pin, State
from ctx_tui.state.code.pins import PinVerdict
from ctx_tui.state.details.blocks import Block, Text, fields
from ctx_tui.state.details.cited import EXCERPT_LINES, evidence, excerpt, verdict_line
from ctx_tui.state.extensions.redaction import Redacting
from ctx_tui.state.knowledge.project_pins import CHECKS, folder_contents
from ctx_tui.state.repo.commits import changes_in, commits_of
from ctx_tui.state.repo.privacy import Privacy
from ctx_tui.state.repo.text import count
from ctx_tui.state.repo.tree import Checkout, CommitTree


def cited_blocks(tree: Checkout, verdict: PinVerdict) -> Iterator[Block]:
    """For evidence of any kind."""
    pin = verdict.pin
    if pin.basis not in CHECKS:
        yield from evidence(tree, [verdict])
        return
    yield verdict_line(pin.ref, verdict)
    if pin.basis is Basis.COMMIT and verdict.holds:
        commit, privacy = changes_in(tree.git, [pin.fingerprint])[0], Privacy(tree)
        yield Text(f"{Redacting()(commit.subject)} ({commit.author})", "info")
        yield _paths([path for path in commit.paths if not privacy.reason(path)])
    elif pin.basis is Basis.DEPENDENCY and verdict.target:
        yield from excerpt(tree, verdict.target)
    elif pin.basis is Basis.FOLDER and verdict.holds:
        yield _paths(list(folder_contents(tree, pin.path)))
    elif pin.basis is Basis.FOLDER and verdict.state is State.CHANGED:
        yield _folder_changes(tree, pin)


def _paths(paths: list[str]) -> Text:
    rest = [f"… {count(len(paths) - EXCERPT_LINES, 'more file')}"] if len(paths) > EXCERPT_LINES else []
    return Text("\n".join((*paths[:EXCERPT_LINES], *rest)), "muted")


def _folder_changes(tree: Checkout, pin: Pin) -> Block:
    history = (CommitTree(tree.git, commit.id) for commit in commits_of(tree.git, pin.path, SEARCHED_COMMITS))
    pinned = next((old for old in history if CHECKS[Basis.FOLDER](old, pin).holds), None)
    if pinned is None:
        return Text("No recent commit holds it as it was cited.", "muted")
    before, after = folder_contents(pinned, pin.path), folder_contents(tree, pin.path)
    changes = {
        "added": [path for path in after if path not in before],
        "removed": [path for path in before if path not in after],
        "edited": [path for path in after if before.get(path, after[path]) != after[path]],
    }
    return fields(*((label, _paths(paths).text) for label, paths in changes.items()))
