"""The structure that boards and tickets share: headings, regions, and the lines that are not data."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from ctx_tui.state.repo.text import MAX_LINE, conflict_line, excess_size, fenced_lines, long_lines, one_line

_MARKER = re.compile(r"(?i)\s*<!--\s*(BEGIN|END)\s+(MANAGED|USER[-_ ]DEFINED)\s*+(?::(.*?))?-->\s*+")
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_CONFLICT = re.compile(r"([<>|=])\1{6}( |$)")


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """A key, heading or status in one spelling: `**Work Item**` gives `work_item`."""
    return re.sub(r"[\W_]+", "_", name.lower()).strip("_")


def escape(text: str) -> str:
    """User text on one line, unable to open or close a comment, or to pose as a region marker."""
    text = one_line(re.sub(r"[\x00-\x08\x0e-\x1f\x7f]", "\ufffd", text))
    return text.replace("<!--", "&lt;!--").replace("-->", "--&gt;")


def unescape(text: str) -> str:
    return text.replace("&lt;!--", "<!--").replace("--&gt;", "-->")


class Region(NamedTuple):
    name: str
    begin: int
    end: int
    """The index of its END marker, or where it is taken to stop if it has none."""
    closed: bool


@dataclass(frozen=True)
class BoardHeading:
    level: int
    title: str
    index: int


class Outline:
    """Indexes are 0-based. Problems carry 1-based lines."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.unread: list[tuple[int, str]] = []
        """What is past a limit, and is taken as blank."""
        self.lines = lines = self._within_limits(lines)
        self.regions: list[Region] = []
        self.headings: list[BoardHeading] = []
        self.damage = list(self.unread)
        """What makes the file unsafe to write."""
        self.fenced = fenced_lines(lines)
        self.hidden = set(self.fenced)
        """Markers, package text, fences and comments."""
        self._read_markers()
        self._hide_comments()
        if line := conflict_line(lines):
            self.damage.append(
                (
                    line,
                    "This file has merge conflict markers. Resolve the conflict, or try `board repair`.",
                )
            )
            self.hidden.update(index for index, text in enumerate(lines) if _CONFLICT.match(text))
        if nul := next((n for n, text in enumerate(lines, 1) if "\0" in text), None):
            self.damage.append(
                (nul, "This file holds NUL bytes; a write may have failed. Restore it from Git.")
            )
        for index, text in enumerate(lines):
            if "#" in text[:4] and index not in self.hidden and (match := _HEADING.match(text)):
                self.headings.append(BoardHeading(len(match[1]), match[2].rstrip(" #\t"), index))

    def visible(self, span: range) -> Iterator[tuple[int, str]]:
        return ((index, self.lines[index]) for index in span if index not in self.hidden)

    def record_lines(self, span: range) -> Iterator[tuple[int, str]]:
        """What is visible, and indented fences, which continue the record above them."""
        for index in span:
            if index not in self.hidden:
                yield index, self.lines[index]
            elif index in self.fenced and self.lines[index].startswith(" "):
                yield index, f"    {self.lines[index]}"

    def region(self, name: str) -> Region | None:
        return next((region for region in self.regions if region.name == name), None)

    def heading(self, *names: str) -> BoardHeading | None:
        """The first heading with one of these folded titles, preferring the outer levels."""
        matches = (heading for heading in self.headings if fold(heading.title) in names)
        return min(matches, key=lambda heading: max(heading.level, 2), default=None)

    def under(self, heading: BoardHeading) -> range:
        """The lines up to the next heading of the same or a higher level."""
        first = bisect_right(self.headings, heading.index, key=lambda other: other.index)
        following = (self.headings[n] for n in range(first, len(self.headings)))
        later = (other.index for other in following if other.level <= max(heading.level, 2))
        return range(heading.index + 1, next(later, len(self.lines)))

    def content_end(self, span: range) -> int:
        """Where to append: after the last line of `span` that is not blank."""
        return next((index + 1 for index in reversed(span) if self.lines[index].strip()), span.start)

    def _within_limits(self, lines: Sequence[str]) -> Sequence[str]:
        if size := excess_size(lines):
            self.unread.append((1, f"This file has {size}, the most that is read. Move some of it out."))
            return []
        long = set(long_lines(lines))
        message = (
            f"This line has over {MAX_LINE:,} characters, and is not read. Wrap it, or fence it as code."
        )
        self.unread += [(index + 1, message) for index in sorted(long)]
        return ["" if index in long else text for index, text in enumerate(lines)] if long else lines

    def _read_markers(self) -> None:
        opened: tuple[str, str, int] | None = None
        for index, text in enumerate(self.lines):
            match = _MARKER.fullmatch(text) if "<!--" in text and index not in self.fenced else None
            if match is None:
                continue
            self.hidden.add(index)
            kind, name = match[2].upper(), fold(match[3] or "")
            if match[1].upper() == "BEGIN":
                if opened:
                    self._close(opened, index, closed=False)
                opened = (kind, name, index)
            elif opened:
                self._close(opened, index, closed=name in (opened[1], ""))
                opened = None
            else:
                self.damage.append(
                    (index + 1, f"The END marker of `{name}` has no BEGIN marker. Put it back.")
                )
        if opened:
            self._close(opened, len(self.lines), closed=False)

    def _close(self, opened: tuple[str, str, int], end: int, *, closed: bool) -> None:
        kind, name, begin = opened
        if not closed:
            message = f"Region `{name}` has no END marker; the file may be half-written. Restore the marker."
            self.damage.append((begin + 1, message))
            end = next((n for n in range(begin + 2, end) if self.lines[n].startswith("## ")), end)
        if kind == "MANAGED":
            self.hidden.update(range(begin, end))
        else:
            self.regions.append(Region(name, begin, end, closed))

    def _hide_comments(self) -> None:
        start = None
        for index, text in enumerate(self.lines):
            if index in self.hidden:
                start = start if index in self.fenced else None  # a comment never runs past a marker
            elif start is None and text.lstrip().startswith("<!--") and not text.startswith("    "):
                start = index
            if start is not None and "-->" in text:
                self.hidden.update(range(start, index + 1))
                start = None
