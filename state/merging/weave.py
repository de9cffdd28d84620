"""Merge three sequences of tokens. A token is a line of text, or stands for a whole item."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ctx_tui.state.merging.markers import Sides, agreed
from ctx_tui.state.repo.merge import hunks

_OPENS_A_SECTION = ("#", "<!--")


class _Change(NamedTuple):
    """One side put `tokens` in the place of the base's `start:stop`."""

    start: int
    stop: int
    is_theirs: bool
    tokens: Sequence[str]


class Weave:
    def __init__(self, items: Mapping[str, float | None], *, keeps_both: bool) -> None:
        """`items` gives each item's rank, if its kind has an order. Items never conflict here.

        With `keeps_both`, text that both sides added in one place is no conflict either.
        """
        self._items, self._keeps_both = items, keeps_both

    def merge(self, base: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> list[Sides]:
        stretches, done = [], 0
        for group in self._groups(sorted([*_changes(base, ours, False), *_changes(base, theirs, True)])):
            start, stop = group[0].start, max(change.stop for change in group)
            left = _applied(base, start, stop, [change for change in group if not change.is_theirs])
            right = _applied(base, start, stop, [change for change in group if change.is_theirs])
            stretches += [agreed(base[done:start]), *self._settle(list(base[start:stop]), left, right)]
            done = stop
        return [*stretches, agreed(base[done:])]

    def _text(self, tokens: Sequence[str]) -> list[str]:
        return [token for token in tokens if token.strip() and token not in self._items]

    def _groups(self, changes: Sequence[_Change]) -> list[list[_Change]]:
        """Changes that overlap, or that touch and might say the same thing twice."""
        groups: list[list[_Change]] = []
        reach = -1
        for change in changes:
            if change.start < reach or (change.start == reach and self._rivals(groups[-1][-1], change)):
                groups[-1].append(change)
            else:
                groups.append([change])
            reach = max(reach, change.stop)
        return groups

    def _rivals(self, earlier: _Change, later: _Change) -> bool:
        repeats = not set(self._text(earlier.tokens)).isdisjoint(later.tokens)
        return earlier.is_theirs != later.is_theirs and (earlier.start == later.stop or repeats)

    def _settle(self, base: list[str], ours: list[str], theirs: list[str]) -> list[Sides]:
        if theirs in (base, ours):
            return [agreed(ours)]
        if ours == base:
            return [agreed(theirs)]
        was, left, right = map(self._text, (base, ours, theirs))
        if left == right or (not was and (_is_within(left, right) or _is_within(right, left))):
            return [agreed(self._aligned(ours, theirs))]
        if was == left:
            return [agreed([*self._only_items(ours), *theirs])]
        if was == right:
            return [agreed([*self._only_items(theirs), *ours])]
        if not was and self._keeps_both:
            return [agreed(self._both(ours, theirs))]
        choice = Sides(
            *(tuple(token for token in side if token not in self._items) for side in (ours, theirs))
        )
        return [choice, agreed(self._only_items([*ours, *theirs]))]

    def _only_items(self, tokens: Sequence[str]) -> list[str]:
        return [token for token in tokens if token in self._items]

    def _aligned(self, ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
        """Both, with the text that they share once."""
        lines = [[token for token in side if token not in self._items] for side in (ours, theirs)]
        left, right = self._items_by_gap(ours), self._items_by_gap(theirs)
        tokens, at, other = list[str](), 0, 0
        for start, stop, first, last in [*hunks(*lines), (len(lines[0]), len(lines[0]), 0, 0)]:
            while at < start:
                tokens += [*self._ranked(left.pop(at, []), right.pop(other, [])), lines[0][at]]
                at, other = at + 1, other + 1
            tokens += self._ranked(left.pop(at, []), right.pop(other, []))
            for n in range(start, stop):
                tokens += [lines[0][n], *left.pop(n + 1, [])]
            for n in range(first, last):
                tokens += [lines[1][n], *right.pop(n + 1, [])]
            at, other = stop, last
        return tokens

    def _items_by_gap(self, tokens: Sequence[str]) -> dict[int, list[str]]:
        """By the number of lines that come before them."""
        gaps: dict[int, list[str]] = {}
        lines = 0
        for token in tokens:
            if token in self._items:
                gaps.setdefault(lines, []).append(token)
            else:
                lines += 1
        return gaps

    def _ranked(self, ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
        if any(self._items[token] is None for token in (*ours, *theirs)):
            return [*ours, *theirs]
        return list(heapq.merge(ours, theirs, key=lambda token: self._items[token] or 0))

    def _both(self, ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
        """New sections go last, so that they capture nothing from the other side."""
        left, right = (
            next((n for n, token in enumerate(side) if token.startswith(_OPENS_A_SECTION)), len(side))
            for side in (ours, theirs)
        )
        tokens = [*ours[:left], *theirs[:right]]
        for section in filter(None, (ours[left:], theirs[right:])):
            while tokens[-2:] == ["", ""]:
                tokens.pop()
            tokens += ["", *section] if tokens and tokens[-1] else section
        return tokens


def _is_within(part: Sequence[str], whole: Sequence[str]) -> bool:
    return any(whole[n : n + len(part)] == part for n in range(len(whole) - len(part) + 1))


def _changes(base: Sequence[str], side: Sequence[str], is_theirs: bool) -> Iterator[_Change]:
    """Lines that were edited in place are each a change, as when neighbouring boxes are ticked."""
    for start, stop, first, last in hunks(base, side):
        if stop - start == last - first:
            yield from (
                _Change(start + n, start + n + 1, is_theirs, [side[first + n]]) for n in range(stop - start)
            )
        else:
            yield _Change(start, stop, is_theirs, side[first:last])


def _applied(base: Sequence[str], start: int, stop: int, changes: Sequence[_Change]) -> list[str]:
    tokens: list[str] = []
    for change in changes:
        tokens += [*base[start : change.start], *change.tokens]
        start = change.stop
    return [*tokens, *base[start:stop]]


def merge_lines(
    base: Sequence[str], ours: Sequence[str], theirs: Sequence[str], *, keeps_both: bool = False
) -> list[Sides]:
    return Weave({}, keeps_both=keeps_both).merge(base, ours, theirs)
