"""Git's conflict markers: write them, and read the sides back."""

import re
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

MARKER_SIZE = 7

_MARKER = re.compile(r"(<{7,}|\|{7,}|>{7,})(?: .*)?|(={7,})")


class Sides(NamedTuple):
    """A stretch of a merged file. The two are equal unless a person must choose."""

    ours: tuple[str, ...]
    theirs: tuple[str, ...]

    @property
    def is_settled(self) -> bool:
        return self.ours == self.theirs


def is_marker(line: str) -> bool:
    return _MARKER.fullmatch(line) is not None


def agreed(lines: Iterable[str]) -> Sides:
    settled = tuple(lines)
    return Sides(settled, settled)


def joined(stretches: Sequence[Sides]) -> Sides:
    return Sides(
        tuple(line for stretch in stretches for line in stretch.ours),
        tuple(line for stretch in stretches for line in stretch.theirs),
    )


def with_markers(stretches: Iterable[Sides], size: int = MARKER_SIZE) -> list[str]:
    lines: list[str] = []
    for stretch in stretches:
        if stretch.is_settled:
            lines += stretch.ours
        else:
            lines += [
                "<" * size + " ours",
                *stretch.ours,
                "=" * size,
                *stretch.theirs,
                ">" * size + " theirs",
            ]
    return lines


class _Part(StrEnum):
    """Where a line lies, by the character of the marker that opens that part."""

    OURS = "<"
    BASE = "|"
    THEIRS = "="
    SHARED = ">"


_MAY_FOLLOW = {
    _Part.SHARED: (_Part.OURS,),
    _Part.OURS: (_Part.BASE, _Part.THEIRS),
    _Part.BASE: (_Part.THEIRS,),
    _Part.THEIRS: (_Part.SHARED,),
}


class Conflicted(NamedTuple):
    ours: list[str]
    theirs: list[str]
    base: list[str]
    """Unless `shows_base`, only the lines outside the markers."""
    shows_base: bool


def read_markers(lines: Sequence[str]) -> Conflicted | None:
    """None if there are no markers, or they are nested or do not pair up."""
    ours, theirs, base = list[str](), list[str](), list[str]()
    takers = {
        _Part.SHARED: (ours, theirs, base),
        _Part.OURS: (ours,),
        _Part.THEIRS: (theirs,),
        _Part.BASE: (base,),
    }
    part, size, opened = _Part.SHARED, 0, list[_Part]()
    for line in lines:
        marker = line.partition(" ")[0] if is_marker(line) else ""
        if part is _Part.SHARED and marker.startswith(_Part.OURS):
            size = len(marker)
        is_underline = part is _Part.SHARED and marker.startswith(_Part.THEIRS)
        if not marker or len(marker) != size or is_underline:
            for taker in takers[part]:
                taker.append(line)
        elif marker[0] in _MAY_FOLLOW[part]:
            opened.append(part := _Part(marker[0]))
        else:
            return None
    if not opened or part is not _Part.SHARED:
        return None
    return Conflicted(ours, theirs, base, opened.count(_Part.BASE) == opened.count(_Part.OURS))
