"""Replace words in a doc, and keep its markup valid. In reStructuredText, widths matter."""

import re
from collections.abc import Sequence

from ctx_tui.state.markup import rst

_SIMPLE_BORDER = re.compile(r"\s*=+( +=+)+\s*")


def replaced(path: str, lines: Sequence[str], index: int, span: range, new: str) -> dict[int, str]:
    """The lines that change, by index. None do if a table's cell has no room."""
    text = lines[index]
    edited = text[: span.start] + new + text[span.stop :]
    if not path.lower().endswith(".rst"):
        return {index: edited}
    if edge := _edge_of_cell(lines, index, span.stop):
        cell = (text[: span.start] + new + text[span.stop : edge]).rstrip()
        return {index: cell.ljust(edge) + text[edge:]} if len(cell) <= edge else {}
    title = next((heading for heading in rst.headings(lines) if heading.end == index + 2), None)
    rules = {title.start - 1, title.end - 1} - {index} if title else set()
    width = len(edited.rstrip())
    return {index: edited} | {n: lines[n][0] * max(width, len(lines[n].rstrip())) for n in rules}


def _edge_of_cell(lines: Sequence[str], index: int, column: int) -> int:
    """The column that the text must not pass, or 0 if it may."""
    text, above = lines[index], range(index - 1, -1, -1)
    if text.lstrip().startswith("|"):
        border = next((lines[n].lstrip() for n in above if not lines[n].lstrip().startswith("|")), "")
        return max(text.find("|", column), 0) if border.startswith(("+-", "+=")) else 0
    top = next((n for n in above if _SIMPLE_BORDER.fullmatch(lines[n])), None)
    if top is None or not lines[top + 1].strip():  # a blank line follows only a table's last border
        return 0
    edges = [run.end() for run in re.finditer("=+", lines[top])]
    return next((edge for edge in edges[:-1] if edge >= column), 0)
