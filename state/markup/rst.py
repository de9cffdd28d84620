"""reStructuredText."""

import re
from collections.abc import Sequence

from ctx_tui.state.markup.parts import DocHeading

_ADORNMENT = re.compile(r"""([-=~^"'`#*+:._<>])\1{2,}\s*""")


def headings(lines: Sequence[str]) -> list[DocHeading]:
    """A style of underline takes the next level when it is first met."""
    found: list[DocHeading] = []
    styles: dict[tuple[str, bool], int] = {}
    for index in range(1, len(lines)):
        title, above = lines[index - 1], lines[index - 2] if index > 1 else ""
        if not _ADORNMENT.fullmatch(lines[index]) or not title.strip() or _ADORNMENT.fullmatch(title):
            continue
        has_overline = above.rstrip() == lines[index].rstrip() and not (found and found[-1].end == index - 1)
        if has_overline or not title[0].isspace():
            level = styles.setdefault((lines[index][0], has_overline), len(styles) + 1)
            found.append(DocHeading(title.strip(), level, index - 1 if has_overline else index, index + 1))
    return found
