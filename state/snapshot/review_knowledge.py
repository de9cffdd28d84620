"""The doc sentences that a change makes stale, and the approved claims that it disturbs."""

from collections.abc import Iterator
from contextlib import nullcontext

from ctx_tui.state.code.diff import FileDiff
from ctx_tui.state.code.pins import check
from ctx_tui.state.docs.change import judge_at, made_stale
from ctx_tui.state.docs.judge import Judge
from ctx_tui.state.knowledge.claims import claims_from
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.problems import Problem, ProblemCode
from ctx_tui.state.repo.text import shorten
from ctx_tui.state.repo.tree import Checkout, CommitTree
from ctx_tui.state.review.change import Change
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.state.snapshot.review import Disturbed


def disturbed_by(reader: Reader, change: Change, problems: list[Problem]) -> Iterator[Disturbed]:
    if change.span.base and change.files:
        yield from _sentences(reader, change, problems)
        yield from _claims(reader, change, problems)


def _sentences(reader: Reader, change: Change, problems: list[Problem]) -> Iterator[Disturbed]:
    worktree, by_old_path = change.target.worktree, {file.old_path: file for file in change.files}
    try:
        with (
            nullcontext(Judge(reader.workspace, Checkout(worktree.root)))
            if worktree
            else judge_at(reader.primary.git, change.span.tip)
        ) as judge:
            alarms = made_stale(judge, reader.settings([]), change.span.base)
    except Refusal as error:
        problems.append(Problem(".", 1, f"Docs cannot be checked. {error}", ProblemCode.GIT))
        return
    for alarm in alarms:
        cause = by_old_path.get(alarm.source)
        line = _line_that_changed(cause, _first_loss(cause, alarm.name)) if cause else 0
        yield Disturbed(alarm.path, alarm.line, alarm.message, cause.path if cause else alarm.source, line)


def _first_loss(file: FileDiff, name: str) -> int:
    """The old line at which the change first removes a name."""
    return next((s.old for s in file.splices() if any(name in line for line in s.removed)), 0)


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
