"""Compare a doc's auto-block with a new scan, in whichever style the block was written."""

import difflib

from ctx_tui.state.docs.block_layout import plain, units
from ctx_tui.state.docs.layer import Page
from ctx_tui.state.docs.own_facts import MARK, OwnFacts
from ctx_tui.state.docs.scan import ImportIndex, Scan
from ctx_tui.state.docs.slate_facts import SlateFacts, facts_start, without_counts


def is_slates(page: Page) -> bool:
    return MARK not in page.block_text and facts_start(page.block_text) is not None


class Facts:
    def __init__(self, scan: Scan, own: ImportIndex, slates: ImportIndex, *, slate_layer: bool) -> None:
        """`slate_layer` decides the style of a block that has none yet."""
        self.slate, self._own, self.slate_layer = SlateFacts(scan, slates), OwnFacts(scan, own), slate_layer

    def block(self, name: str, page: Page) -> str:
        """What the block should hold. Any prose above the facts is kept."""
        old = page.block_text
        if MARK in old:
            return old[: old.index(MARK)] + self._own.block(name)
        if (start := facts_start(old)) is not None:
            return old[:start] + self.slate.block(name)
        return f"{old}\n\n{(self.slate if self.slate_layer else self._own).block(name)}".strip()

    def diff(self, name: str, page: Page) -> str:
        old, new = page.block_text.split("\n"), self.block(name, page).split("\n")
        return "\n".join(list(difflib.unified_diff(old, new, lineterm="", n=2))[3:])

    def wrong_lines(self, name: str, page: Page) -> tuple[list[str], list[str]]:
        """The lines that are no longer true, and those that are missing. Counts and layout make neither."""
        has_counts = is_slates(page)

        def meaning(line: str) -> str:
            return without_counts(plain(line)) if has_counts else plain(line)

        old, new = units(page.block_text), units(self.block(name, page))
        old_meanings, new_meanings = set(map(meaning, old)), set(map(meaning, new))
        return (
            [line for line in old if meaning(line) not in new_meanings],
            [line for line in new if meaning(line) not in old_meanings],
        )
