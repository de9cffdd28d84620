"""Merge a text file whose rows, records and fields are each one item, wherever in the file they lie."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from ctx_tui.state.merging.markers import Sides, agreed, joined
from ctx_tui.state.merging.weave import Weave, merge_lines
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.merge import hunks
from ctx_tui.state.repo.text import one_line

_PLACEHOLDERS = ("_Nothing yet._", "- Not run.")


class Unmergeable(Refusal):
    """The file is not understood well enough to merge. Git's own merge by lines applies."""


@dataclass(frozen=True, kw_only=True)
class Item:
    place: str
    """The table or list that it belongs to."""
    start: int
    lines: tuple[str, ...]
    names: tuple[str, ...] = ()
    """What it is known by across edits: the first that no version repeats. Failing that, its text."""
    rank: float | None = None
    """Orders what both sides added in one place."""

    @property
    def text(self) -> str:
        return one_line(" ".join(self.lines))

    def merged(self, base: Self | None, theirs: Self) -> list[Sides]:
        """Called when both sides have it, and have changed it differently."""
        if base is None:
            return [Sides(self.lines, theirs.lines)]
        return merge_lines(base.lines, self.lines, theirs.lines)


class Versions(NamedTuple):
    """Of one item. None where a side lacks it."""

    base: Item | None
    ours: Item | None
    theirs: Item | None


class ItemMerge:
    """By default a file has no items, and is merged by lines."""

    keeps_both = True
    """Whether text that both sides added in one place is kept, or is a conflict."""

    def items_in(self, lines: Sequence[str]) -> Iterable[Item]:
        return ()

    def __init__(self, base: Sequence[str] | None, ours: Sequence[str], theirs: Sequence[str]) -> None:
        """`base` is None if both sides created the file."""
        self.sources = (base or [], ours, theirs)
        self._has_base = base is not None
        self.found = [self._disjoint_items(lines) for lines in self.sources]
        self._keyed = _keyed(self.found)
        keys = dict.fromkeys(key for keyed in self._keyed for key in keyed)
        self.versions = {key: Versions(*(keyed.get(key) for keyed in self._keyed)) for key in keys}

    def _disjoint_items(self, lines: Sequence[str]) -> list[Item]:
        items, reach = [], 0
        for item in sorted(self.items_in(lines), key=lambda item: item.start):
            if item.start >= reach:
                items.append(item)
                reach = item.start + len(item.lines)
        return items

    def outlives_removal(self, base: Item, kept: Item) -> bool:
        """Whether an item that one side removed stays, for what the other side did to it."""
        return kept.text != base.text

    def settled(self) -> dict[str, list[Sides]]:
        """The content of each item that stays."""
        contents = {}
        for key, (base, ours, theirs) in self.versions.items():
            if ours and theirs:
                contents[key] = _content(base, ours, theirs)
            elif (kept := ours or theirs) and (base is None or self.outlives_removal(base, kept)):
                contents[key] = [agreed(kept.lines)]
        return contents

    def merge(self) -> list[Sides]:
        contents = self.settled()
        on_both = {key for key in contents if self.versions[key].ours and self.versions[key].theirs}
        base = self._tokens(0, on_both)
        ours, theirs = self._tokens(1, set(contents)), self._tokens(2, set(contents))
        if not self._has_base:
            base = shared_lines([token for token in ours if token not in contents], theirs)
        base = [token for token in base if token not in _PLACEHOLDERS or token in ours or token in theirs]
        items = {key: item for keyed in self._keyed for key, item in keyed.items() if key in contents}
        weave = Weave({key: item.rank for key, item in items.items()}, keeps_both=self.keeps_both)
        stretches = list(self._filled(weave.merge(base, ours, theirs), dict(contents)))
        expected = Counter(item.place for item in items.values())
        for lines in set(joined(stretches)):
            if Counter(item.place for item in self._disjoint_items(lines)) != expected:
                raise Unmergeable("both sides rearranged it")
        return stretches

    def _tokens(self, version: int, wanted: set[str]) -> list[str]:
        lines, tokens, done = self.sources[version], list[str](), 0
        for key, item in self._keyed[version].items():
            tokens += [*lines[done : item.start], *([key] if key in wanted else [])]
            done = item.start + len(item.lines)
        return [*tokens, *lines[done:]]

    def _filled(self, stretches: Iterable[Sides], unplaced: dict[str, list[Sides]]) -> Iterator[Sides]:
        """An item that both sides added or moved takes the first of its places."""
        for stretch in stretches:
            if not stretch.is_settled:
                yield stretch
                continue
            for token in stretch.ours:
                yield from unplaced.pop(token, ()) if token in self.versions else [agreed([token])]


def _content(base: Item | None, ours: Item, theirs: Item) -> list[Sides]:
    if ours.text == theirs.text or (base and base.text == theirs.text):
        return [agreed(theirs.lines if base and base.lines == ours.lines else ours.lines)]
    if base and base.text == ours.text:
        return [agreed(theirs.lines)]
    return ours.merged(base, theirs)


def _keyed(versions: Sequence[Sequence[Item]]) -> list[dict[str, Item]]:
    """A key starts with a line feed, so that no line of text equals it."""
    repeated = set()
    for items in versions:
        names = Counter((item.place, name) for item in items for name in set(item.names))
        repeated |= {name for name, times in names.items() if times > 1}
    keyed: list[dict[str, Item]] = []
    for items in versions:
        keyed.append({})
        copies: Counter[str] = Counter()
        for item in items:
            name = next((name for name in item.names if (item.place, name) not in repeated), item.text)
            key = f"\n{item.place}\n{name}"
            copies[key] += 1
            keyed[-1][f"{key}\n{copies[key]}"] = item
    return keyed


def shared_lines(ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
    changed = {n for hunk in hunks(ours, theirs) for n in range(hunk.start, hunk.stop)}
    return [line for n, line in enumerate(ours) if n not in changed]
