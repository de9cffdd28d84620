"""Merge a doc of the layer. What people wrote is merged by lines; the stamp and the facts never conflict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from ctx_tui.state.docs.layer import Page
from ctx_tui.state.merging.items import Item, ItemMerge, Unmergeable
from ctx_tui.state.merging.markers import Sides, agreed, joined
from ctx_tui.state.merging.values import picked_time
from ctx_tui.state.merging.weave import merge_lines


@dataclass(frozen=True, kw_only=True)
class StampItem(Item):
    """Taken whole from the side that synced last, so that it is a stamp that was once true."""

    synced_at: str

    def merged(self, base: Self | None, theirs: Self) -> list[Sides]:
        is_ours = picked_time(max, self.synced_at, theirs.synced_at) in (self.synced_at, None)
        return [agreed(self.lines if is_ours else theirs.lines)]


@dataclass(frozen=True, kw_only=True)
class FactsItem(Item):
    """Generated, and checked against the code: a fact that the merge leaves wrong shows as stale."""

    def merged(self, base: Self | None, theirs: Self) -> list[Sides]:
        if base is None:
            return [agreed(self.lines)]
        return [agreed(joined(merge_lines(base.lines, self.lines, theirs.lines, keeps_both=True)).ours)]


class LayerMerge(ItemMerge):
    def items_in(self, lines: Sequence[str]) -> Iterator[Item]:
        page = Page(lines)
        if page.damage:
            raise Unmergeable(page.damage)
        stamped = sorted(
            span.start for key, (_, _, span) in page.keys.items() if key.startswith("slate_synced_")
        )
        if stamped:
            own = tuple(lines[stamped[0] : stamped[-1] + 1])
            synced_at = page.value("slate_synced_at")
            yield StampItem(place="stamp", start=stamped[0], lines=own, names=("stamp",), synced_at=synced_at)
        if page.block is not None:
            own = tuple(lines[page.block.start - 1 : page.block.stop + 1])
            yield FactsItem(place="facts", start=page.block.start - 1, lines=own, names=("facts",))


class InstructionsMerge(LayerMerge):
    """`AGENTS.md` is the project's own. Two instructions added in one place may contradict each other."""

    keeps_both = False
