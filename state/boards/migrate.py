"""Move a board's data into regions, where upgrades keep it. No line is dropped."""

from ctx_tui.state.boards.board import SECTIONS, Board, BoardSection
from ctx_tui.state.boards.board_edit import region_markers
from ctx_tui.state.boards.markup import BoardHeading, fold
from ctx_tui.state.repo.text import Lines


def migrate(lines: Lines, name: str) -> None:
    """`name` is the board's standard file name."""
    own = [section for section in SECTIONS if section.board == name]
    notes = BoardSection(name, "Notes", "notes")
    for section in (*own, notes):
        _enclose(lines, section)
    known = {fold(section.heading) for section in (*own, notes)}
    while (stray := _stray_heading(Board(list(lines.text)), known)) is not None:
        _park(lines, stray)


def _enclose(lines: Lines, section: BoardSection) -> None:
    board = Board(list(lines.text))
    span, region = board.span(section), board.region_of(section)
    if span is None or (region is None and any(r.begin < span.start <= r.end for r in board.regions)):
        return
    table = board.table(section) if section.columns else None
    if region is not None:
        astray = [index for found in board.astray(section) for index in found]
        moved = [lines.text[index] for index in astray]
        lines.insert(region.end, moved)
        for index in reversed(astray):
            shifted = index + len(moved) if index > region.end else index
            lines.splice(shifted, shifted + 1, [])
        return
    first = table.header_end if table and table.header_end else span.start
    # Prose ahead of the header would be erased by an upgrade, so it goes inside too.
    ahead = [n for n in range(span.start, first) if lines.text[n].strip() and "|" not in lines.text[n]]
    begin, end = region_markers(section.region)
    lines.insert(max(board.content_end(span), first), [end])
    lines.insert(first, [begin, *(lines.text[index] for index in ahead)])
    for index in reversed(ahead):
        lines.splice(index, index + 1, [])


def _stray_heading(board: Board, known: set[str]) -> BoardHeading | None:
    outside = (h for h in board.headings if not any(r.begin < h.index < r.end for r in board.regions))
    strays = (h for h in outside if h.level == 2 and fold(h.title) not in known)
    return next((h for h in strays if not any(r.begin in board.under(h) for r in board.regions)), None)


def _park(lines: Lines, heading: BoardHeading) -> None:
    """Move an unknown section, with its heading one level down, into `notes`."""
    span = Board(list(lines.text)).under(heading)
    stop = next((n for n in span if lines.text[n].startswith("<!-- BEGIN MANAGED")), span.stop)
    moved = [f"#{lines.text[heading.index].lstrip()}", *lines.text[span.start : stop]]
    lines.splice(heading.index, stop, [])
    if Board(list(lines.text)).region("notes") is None:
        lines.insert(len(lines.text), ["", "## Notes", *region_markers("notes")])
    region = Board(list(lines.text)).region("notes")
    lines.insert(region.end if region else len(lines.text), moved)
