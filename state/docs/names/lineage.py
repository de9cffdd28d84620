"""The versions of one doc along the timeline, through its renames."""

import posixpath
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import cached_property

from ctx_tui.state.docs.names.code_file import CodeFile
from ctx_tui.state.docs.names.views import OldFiles
from ctx_tui.state.markup.formats import DOC_SUFFIXES

_MOVES_FOLLOWED = 8


class Lineage:
    def __init__(self, old: OldFiles, path: str, step: int) -> None:
        """`path` is the doc's at `step`."""
        self._old, self._timeline, self._path, self._step = old, old.timeline, path, step
        self._sources: dict[tuple[str, int], Lineage] = {}

    @cached_property
    def versions(self) -> list[tuple[int, str]]:
        """The step that made each, and the doc's path then. Oldest first."""
        timeline, path, last = self._timeline, self._path, self._step
        found: list[tuple[int, str]] = []
        while path and timeline.blob(path, last):
            steps = timeline.steps_of(path)
            for step in reversed(steps[: bisect_right(steps, last)]):
                if not timeline.blob(path, step):
                    break
                found.append((step, path))
            last = found[-1][0] - 1
            path = self._earlier_path(path, last + 1)
        return found[::-1]

    def _earlier_path(self, path: str, step: int) -> str:
        """By Git's view of the rename, or the same page in another format."""
        timeline, stem = self._timeline, posixpath.splitext(path)[0]
        removed = [
            p for p in timeline.changed[step] if p.endswith(DOC_SUFFIXES) and not timeline.blob(p, step)
        ]
        same = [
            p
            for p in removed
            if posixpath.splitext(p)[0] == stem or timeline.blob(p, step - 1) == timeline.blob(path, step)
        ]
        if same or not removed:
            return same[0] if same else ""
        return next((old for old, new in timeline.renames(step).items() if new == path), "")

    def path_at(self, step: int) -> str:
        place = bisect_right(self.versions, step, key=lambda version: version[0])
        return self.versions[place - 1][1] if place else self._path

    def text_at(self, step: int) -> str:
        """Empty before the doc began."""
        has_begun = self.versions and step >= self.versions[0][0]
        return self._old.at(step).file(self.path_at(step)).whole_text if has_begun else ""

    def first_where(self, holds: Callable[[CodeFile], bool]) -> tuple[int, str] | None:
        """The version since which this has held, found by halving. None if it does not hold of the last."""

        def holds_in(version: tuple[int, str]) -> bool:
            return holds(self._old.at(version[0]).file(version[1]))

        versions = self.versions
        if not versions or not holds_in(versions[-1]):
            return None
        return versions[
            0 if holds_in(versions[0]) else bisect_left(versions, True, 1, len(versions) - 1, key=holds_in)
        ]

    def entry(self, written: str, moves: int = _MOVES_FOLLOWED) -> tuple[int, str] | None:
        """When the doc gained these words, and its path then. None if they are not committed."""
        first = self.first_where(lambda file: has_words(file.whole_text, written))
        if first is None:
            return None
        step, path = first
        source = self._moved_from(step, path, written) if moves and step else ""
        if source and (source, step) not in self._sources:
            self._sources[source, step] = Lineage(self._old, source, step - 1)
        earlier = self._sources[source, step].entry(written, moves - 1) if source else None
        return earlier or (step, path)

    def _moved_from(self, step: int, path: str, written: str) -> str:
        """Another doc that lost the words or their line in that step, or that this one began by copying."""
        others = [p for p in self._timeline.changed[step] if p != path and p.endswith(DOC_SUFFIXES)]
        folder, name = posixpath.split(path)
        original = posixpath.join(folder, name.partition(".")[0] + posixpath.splitext(name)[1])
        originals = [original] if step == self.versions[0][0] and original != path else []
        others += originals
        before, after = self._old.at(step - 1), self._old.at(step)
        for other in (other for other in others[:50] if has_words(before.file(other).whole_text, written)):
            old, new = before.file(other).whole_text, after.file(other).whole_text
            lines = (line.strip() for line in self.text_at(step).split("\n") if written in line)
            if written not in new or any(
                line in old and (other in originals or line not in new) for line in lines
            ):
                return other
        return ""


def has_words(text: str, written: str) -> bool:
    start = text.find(written)
    while start >= 0:
        end = start + len(written)
        joins = (text[max(start - 1, 0) : start + 1] if start else "", text[end - 1 : end + 1])
        if not any(re.fullmatch(r"\w\w", pair) for pair in joins):
            return True
        start = text.find(written, start + 1)
    return False
