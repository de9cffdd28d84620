"""Show cited code, and what has happened to it."""

from collections.abc import Iterator, Sequence

from ctx_tui.state.code.history import explain
from ctx_tui.state.code.pin import State
from ctx_tui.state.code.pins import PinVerdict
from ctx_tui.state.code.resolve import Target, source_at
from ctx_tui.state.details.blocks import Block, Checks, Code, Diff, Text
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.privacy import Privacy
from ctx_tui.state.repo.text import count
from ctx_tui.state.repo.tree import Checkout

EXCERPT_LINES = 24
DIFF_LINES = 400

_WITHHELD = Text("Its text is withheld: the path is sensitive or ignored.", "muted")


def excerpt(tree: Checkout, target: Target, limit: int = EXCERPT_LINES) -> Iterator[Block]:
    try:
        if Privacy(tree).hides(target.path):
            yield _WITHHELD
            return
        source = None if target.folder else source_at(tree, target.path)
    except Refusal as error:
        yield Text(f"{target.path} {error}", "warn")
        return
    if source is None or not source.lines:
        return
    first, last = (
        max(target.start - 1, 1),
        min(target.end + 1, len(source.lines)) if target.end else len(source.lines),
    )
    shown = source.redacted_lines[first - 1 : min(last, first - 1 + limit)]
    yield Code(target.path, first, tuple(line[:500] for line in shown), range(target.start, target.end + 1))
    if (rest := (target.end or last) - (first - 1) - len(shown)) > 0:
        yield Text(f"… {count(rest, 'more line')}", "muted")


def diff_blocks(text: str, limit: int | None = DIFF_LINES) -> Iterator[Block]:
    lines = text.removesuffix("\n").split("\n")
    if text:
        yield Diff("\n".join(lines[:limit]))
    if limit and len(lines) > limit:
        yield Text(f"… {count(len(lines) - limit, 'more line')} of diff", "muted")


def verdict_line(ref: str, verdict: PinVerdict, *, strict: bool = False) -> Checks:
    """With `strict`, lines that merely moved do not pass: the citation's numbers are wrong."""
    doubtful = verdict.state is State.UNKNOWN or (strict and verdict.state is State.MOVED)
    text = verdict.reason if verdict.reason.startswith(ref) else f"{ref}: {verdict.reason}"
    return Checks(((None if doubtful else verdict.holds, text),))


def drift(tree: Checkout, verdict: PinVerdict, base: str = "") -> Iterator[Block]:
    """The diff since the pin, the commit responsible, and where the target went."""
    try:
        found, privacy = explain(tree, verdict, base), Privacy(tree)
        if privacy.hides(verdict.pin.path) or (found.target and privacy.hides(found.target.path)):
            yield _WITHHELD
            return
    except Refusal:
        return
    if found.commit:
        commit = found.commit
        yield Text(f"{commit.id[:7]} {commit.subject} ({commit.author}, {commit.date[:10]})", "info")
        if found.later_commits:
            later = count(found.later_commits, "later commit")
            yield Text(
                f"That was the first change. The diff is up to now, after {later} to the file.", "muted"
            )
    elif found.diff:
        yield Text("Not committed yet.", "info")
    if found.new_ref:
        yield Text(f"It is now at {found.new_ref}", "accent")
    if found.diff and verdict.state is not State.MOVED:
        yield from diff_blocks(found.diff)
    elif verdict.target:
        yield from excerpt(tree, verdict.target)


def evidence(tree: Checkout, verdicts: Sequence[PinVerdict]) -> Iterator[Block]:
    for verdict in verdicts:
        yield verdict_line(verdict.pin.ref, verdict)
        if not verdict.holds:
            yield from drift(tree, verdict)
        elif verdict.target:
            yield from excerpt(tree, verdict.target)
