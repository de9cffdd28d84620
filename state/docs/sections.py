"""Cut a Markdown document into named line ranges, exactly as Context Compass's indexer does."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ctx_tui.state.repo.records import BadFile
from ctx_tui.state.repo.text import decode

DEEPEST_LEVEL = 3

_FENCES = ("```", "~~~")
_MARKER = re.compile(r"<!--\s*(BEGIN|END) (?:ENTRY|FILE)(?::(.*)|\s*)-->")
_BUNDLED = re.compile(r"--- (START|END) OF FILE: (.+) ---")


@dataclass(frozen=True)
class Section:
    name: str
    """With the names of the sections around it, joined by ` > `."""
    start: int
    end: int
    level: int = 1

    @property
    def title(self) -> str:
        return self.name.rpartition(" > ")[2]


def line_ending(data: bytes) -> bytes:
    return b"\r\n" if b"\r\n" in data else b"\n"


def indexed_lines(data: bytes) -> list[str]:
    """The lines as an index counts them: one CRLF makes that the only line end."""
    if b"\r" not in data:
        return decode(data).removesuffix("\n").split("\n") if data else []
    ending = line_ending(data)
    return [decode(line) for line in data.removesuffix(ending).split(ending)]


def _outside_fences(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    inside = False
    for number, line in enumerate(lines, 1):
        if line.lstrip().startswith(_FENCES):
            inside = not inside
        elif not inside and line.startswith(("#", "<!--")):
            yield number, line.rstrip()


def sections_of(lines: Sequence[str]) -> list[Section]:
    """Marked entries if there are any, else headings."""
    return marked_sections(lines) or _headed(lines)


def marked_sections(lines: Sequence[str]) -> list[Section]:
    return _bundled(lines) or _entries(lines)


def _bundled(lines: Sequence[str]) -> list[Section]:
    found, opened = [], None
    for number, line in enumerate(lines if any(map(_BUNDLED.fullmatch, lines[:20])) else (), 1):
        match = _BUNDLED.fullmatch(line)
        if match and opened is None and match[1] == "START":
            opened = Section(match[2], number, number)
        elif match and opened and match.groups() == ("END", opened.name):
            found.append(replace(opened, end=number))
            opened = None
    return found


def _entries(lines: Sequence[str]) -> list[Section]:
    found, opened = [], None
    for number, line in _outside_fences(lines):
        if match := _MARKER.fullmatch(line):
            name = (match[2] or "").strip().strip('"').strip()
            if match[1] == "BEGIN" and opened is None and name:
                opened = Section(name, number, number)
            elif match[1] == "END" and opened and name in ("", opened.name):
                found.append(replace(opened, end=number))
                opened = None
            else:
                raise BadFile(
                    f"has an entry marker at line {number} that pairs with no other. Correct it.", number
                )
    if opened:
        raise BadFile(f"never closes the entry that opens at line {opened.start}. Close it.", opened.start)
    return found


def _headed(lines: Sequence[str]) -> list[Section]:
    marked = ((number, re.match(r"(#{1,6})\s(.*)", f"{line} ")) for number, line in _outside_fences(lines))
    headings = [(n, len(m[1]), m[2].strip()) for n, m in marked if m and len(m[1]) <= DEEPEST_LEVEL]
    levels = [level for _, level, _ in headings]
    title_level = min(levels) if levels and levels.count(min(levels)) == 1 else 0
    found: list[Section] = []
    around: list[int] = []
    for number, level, title in headings:
        while around and found[around[-1]].level >= level:
            closed = around.pop()
            found[closed] = replace(found[closed], end=number - 1)
        if level != title_level:
            name = f"{found[around[-1]].name} > {title}" if around else title
            around.append(len(found))
            found.append(Section(name, number, len(lines), level))
    return found


def matching(sections: Sequence[Section], name: str) -> list[Section]:
    """By the whole name, else by the last part of it, else by any part, else by its lines."""
    wanted = name.strip().lower()
    return (
        [section for section in sections if section.name.lower() == wanted]
        or [section for section in sections if section.title.lower() == wanted]
        or [section for section in sections if wanted in section.name.lower()]
        or [section for section in sections if wanted == f"{section.start}-{section.end}"]
    )
