"""The doc sentences that a change makes stale, and the approved claims that it disturbs."""

from collections.abc import Iterator

from ctx_tui.state.code.diff import FileDiff
from ctx_tui.state.code.pins import check
from ctx_tui.state.knowledge.claims import claims_from
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.text import shorten
from ctx_tui.state.repo.tree import CommitTree
from ctx_tui.state.review.change import Change
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.state.snapshot.review import Disturbed


def disturbed_by(reader: Reader, change: Change, problems: list[Problem]) -> Iterator[Disturbed]:
    if change.span.base and change.files:
        yield from _claims(reader, change, problems)


def _claims(reader: Reader, change: Change, problems: list[Problem]) -> Iterator[Disturbed]:
    """Those whose evidence held at the base, and does not now."""
    by_old_path = {file.old_path: file for file in change.files}
    before, after = (CommitTree(change.store.git, each) for each in (change.span.base, change.content.tree))
    for claim in (claim for claim in claims_from(reader.revisions(problems)) if not claim.withdrawn):
        for pin in (pin for pin in claim.latest.evidence if pin.path in by_old_path):
            was, now = check(before, pin), check(after, pin)
            if was.holds and not now.holds:
                file = by_old_path[pin.path]
                message = f"disturbs the approved claim “{shorten(claim.latest.title, 80)}”: {now.reason}"
                line = _line_that_changed(file, was.target.start if was.target else 0)
                yield Disturbed(pin.path, line, message, file.path, line, claim.id)
                break


def _line_that_changed(file: FileDiff, old_line: int) -> int:
    """The new number of the first change at or after a line of the old version."""
    return next((s.new for s in file.splices() if file.blob and s.old + len(s.removed) > old_line), 0)
