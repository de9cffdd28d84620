"""Carry an edit over to a newer version of its file, line by line."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from ctx_tui.state.repo.text import Lines, is_binary

_EXACT_LINES = 2000
"""Beyond this, often repeated lines start no match, as their cost grows with the square of their number."""


class Hunk(NamedTuple):
    """Old lines `start:stop` became new lines `first:last`."""

    start: int
    stop: int
    first: int
    last: int


def hunks(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    shortest = min(len(old), len(new))
    head = next((n for n in range(shortest) if old[n] != new[n]), shortest)
    tail = next((n for n in range(shortest - head) if old[-1 - n] != new[-1 - n]), shortest - head)
    middles = old[head : len(old) - tail], new[head : len(new) - tail]
    matcher = SequenceMatcher(None, *middles, autojunk=shortest - head - tail > _EXACT_LINES)
    found = [Hunk(*(head + n for n in code[1:])) for code in matcher.get_opcodes() if code[0] != "equal"]
    limits = [hunk.start - 1 for hunk in found[1:]] + [len(old)]
    return [_slid_down(hunk, old, new, limit) for hunk, limit in zip(found, limits, strict=False)]


def _slid_down(hunk: Hunk, old: Sequence[str], new: Sequence[str], limit: int) -> Hunk:
    """Records end in like lines, so an insertion has several spellings. Always pick the lowest."""
    while hunk.stop < limit:
        inserted = hunk.start == hunk.stop and new[hunk.first] == old[hunk.stop]
        deleted = hunk.first == hunk.last and old[hunk.start] == old[hunk.stop]
        if not (inserted or deleted):
            break
        hunk = Hunk(*(n + 1 for n in hunk))
    return hunk


def carry_over(before: bytes, after: bytes, current: bytes) -> bytes | None:
    """`current` with the change from `before` to `after`, or None if both changed the same lines."""
    if current == before:
        return after
    if is_binary(before) or is_binary(current):
        return None
    base, ours, result = Lines(before), Lines(after), Lines(current)
    theirs = hunks(base.text, result.text)
    for hunk in reversed(hunks(base.text, ours.text)):
        if any(other.start < hunk.stop and hunk.start < other.stop for other in theirs):
            return None
        earlier = (other for other in theirs if other.stop <= hunk.start)
        shift = sum((other.last - other.first) - (other.stop - other.start) for other in earlier)
        result.copy_from(hunk.start + shift, hunk.stop + shift, ours, hunk.first, hunk.last)
    return result.encode()


def with_text(data: bytes, text: str) -> bytes:
    """The file `data` changed to read as `text`. Lines that already do keep their bytes."""
    lines, new = Lines(data), text.removesuffix("\n").split("\n")
    for hunk in reversed(hunks(list(lines.text), new)):
        lines.splice(hunk.start, hunk.stop, new[hunk.first : hunk.last])
    return lines.encode()
