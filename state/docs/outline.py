"""A document's sections, for finding one's way in it."""

from dataclasses import replace

from ctx_tui.state.docs.sections import Section, marked_sections
from ctx_tui.state.markup.formats import format_of


def outline_of(path: str, lines: list[str]) -> list[Section]:
    """Marked entries if there are any, else the headings below the title."""
    if marked := marked_sections(lines):
        return marked
    headings = format_of(path).headings(lines)
    if headings and all(other.level > headings[0].level for other in headings[1:]):
        del headings[0]
    found: list[Section] = []
    around: list[int] = []
    for heading in headings:
        while around and found[around[-1]].level >= heading.level:
            closed = around.pop()
            found[closed] = replace(found[closed], end=heading.start - 1)
        name = f"{found[around[-1]].name} > {heading.title}" if around else heading.title
        around.append(len(found))
        found.append(Section(name, heading.start, len(lines), heading.level))
    return found
