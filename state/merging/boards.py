"""Merge a board: rows cell by cell, and messages and alerts whole."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from ctx_tui.state.boards import board as sections
from ctx_tui.state.boards.board import Board, BoardSection
from ctx_tui.state.boards.board_edit import MAX_ANCHORS
from ctx_tui.state.boards.markup import fold
from ctx_tui.state.boards.model import ArtifactRow, Entry, RosterRow, WorkItem, file_name, path_in
from ctx_tui.state.boards.read import ALERT, detail_key
from ctx_tui.state.boards.record import Record
from ctx_tui.state.boards.table import TIME_COLUMNS, TableRow, format_row, read_row, with_cells
from ctx_tui.state.merging.items import Item, ItemMerge, Unmergeable
from ctx_tui.state.merging.markers import Sides, agreed, joined
from ctx_tui.state.merging.values import changed_value, picked_time
from ctx_tui.state.repo.times import EPOCH

_CLOSED_INTO = {
    sections.ACTIVE: sections.CLOSED,
    sections.LINKED: sections.CLEARED,
    sections.CONTEXT_LINKS: sections.CONTEXT_CLEARED,
}
_MIRRORS_THE_TICKET = {"status", "mode", "agent_name", "blocker", "next", "ticket"}
"""Cells that mean nothing once the ticket is closed. The ticket has its own merge."""


@dataclass(frozen=True, kw_only=True)
class RowItem(Item):
    section: BoardSection
    row: TableRow

    @property
    def entry(self) -> Entry:
        return Entry(self.row.cells, "", 0)

    def merged(self, base: Self | None, theirs: Self) -> list[Sides]:
        if self.row.short or theirs.row.short:
            return [Sides(self.lines, theirs.lines)]
        left, right = {}, {}
        for column, ours in self.row.cells.items():
            value = self._cell(column, base, theirs)
            left[column], right[column] = (ours, theirs.entry[column]) if value is None else (value, value)
        return [Sides(*((with_cells(self.lines[0], self.row, cells),) for cells in (left, right)))]

    def _cell(self, column: str, base: Self | None, theirs: Self) -> str | None:
        left, right = self.entry[column], theirs.entry[column]
        if (value := changed_value(base.entry[column] if base else None, left, right)) is not None:
            return value
        if column in TIME_COLUMNS:
            return picked_time(min if column == "checked_in_at" else max, left, right)
        if self.section is sections.ROSTER:  # two sightings of one agent
            return right if (theirs.entry.at or EPOCH) > (self.entry.at or EPOCH) else left
        return None


def _names(section: BoardSection, cells: Mapping[str, str]) -> tuple[str, ...]:
    entry = Entry(cells, "", 0)
    ticket = file_name(entry.ticket)
    if section is sections.ROSTER:
        return (RosterRow(cells, "", 0).key,)
    if section in (sections.ACTIVE, sections.CLOSED):
        both = f"{ticket} {WorkItem(cells, '', 0).key}"
        return (ticket, both) if "tickets/" in entry.ticket else (both,)
    name = entry["context_id"] or ArtifactRow(cells, "", 0).path
    return (f"{ticket} {name}", f"{ticket} {name} {entry['closed_at']}{entry['cleared_at']}")


def _rows(board: Board, section: BoardSection) -> Iterator[RowItem]:
    for row in board.table(section).rows:
        closed = Entry(row.cells, "", 0).at if section in _CLOSED_INTO.values() else None
        yield RowItem(
            place=section.heading,
            start=row.index,
            lines=(board.lines[row.index],),
            names=_names(section, row.cells),
            rank=-closed.timestamp() if closed else None,
            section=section,
            row=row,
        )


@dataclass(frozen=True, kw_only=True)
class DetailItem(Item):
    work_item: str


def _detail(board: Board, record: Record) -> DetailItem:
    name, chain = detail_key(record), record.items("resume_hierarchy")
    ticket = file_name(path_in(chain[-1])) if chain else ""
    return DetailItem(
        place=sections.DETAILS.heading,
        start=record.start,
        lines=tuple(board.lines[record.start : record.stop]),
        names=tuple(filter(None, (ticket, fold(name)))),
        work_item=name,
    )


def _messages(board: Board) -> Iterator[Item]:
    """Known by their whole text: two that differ are two messages, whoever sent them and when."""
    for record in board.records(sections.MESSAGES):
        sent = Entry(record.values, "", 0).at
        lines = tuple(board.lines[record.start : record.stop])
        rank = sent.timestamp() if sent else None
        yield Item(place=sections.MESSAGES.heading, start=record.start, lines=lines, rank=rank)


class BoardMerge(ItemMerge):
    def __init__(self, base: Sequence[str] | None, ours: Sequence[str], theirs: Sequence[str]) -> None:
        boards = [Board(lines) for lines in (base or [], ours, theirs)]
        if damage := boards[1].damage or boards[2].damage:
            raise Unmergeable(damage[0][1])
        for section in (section for section in sections.SECTIONS if section.columns):
            boards = _with_one_header(boards, section)
        super().__init__(None if base is None else boards[0].lines, boards[1].lines, boards[2].lines)

    def items_in(self, lines: Sequence[str]) -> Iterator[Item]:
        board = Board(lines)
        for section in sections.SECTIONS:
            yield from _rows(board, section) if section.columns else ()
        yield from (_detail(board, record) for record in board.records(sections.DETAILS))
        yield from _messages(board)
        for index, line in board.data_lines(sections.ALERTS):
            if ALERT.fullmatch(line):
                yield Item(place=sections.ALERTS.heading, start=index, lines=(line,))

    @cached_property
    def _newly_closed(self) -> set[tuple[str, str]]:
        added = (item for base, *sides in self.versions.values() if not base for item in sides if item)
        return {(item.place, item.names[0]) for item in added if item.names}

    def outlives_removal(self, base: Item, kept: Item) -> bool:
        if not isinstance(base, RowItem) or not isinstance(kept, RowItem):
            return super().outlives_removal(base, kept)
        changed = {name for name, text in base.row.cells.items() if text and kept.entry[name] != text}
        changed |= {name for name in base.section.columns if kept.entry[name] != base.entry[name]}
        closed_into = _CLOSED_INTO.get(base.section)
        if closed_into and (closed_into.heading, base.names[0]) in self._newly_closed:
            changed -= _MIRRORS_THE_TICKET
        return bool(changed - set(TIME_COLUMNS))

    def settled(self) -> dict[str, list[Sides]]:
        contents = super().settled()
        self._keep_details_of_revived_rows(contents)
        self._trim_anchors(contents)
        self._rename_namesakes(contents)
        return contents

    def _rows_in(self, contents: Mapping[str, list[Sides]], section: BoardSection) -> dict[str, RowItem]:
        """As merged."""
        rows = {}
        for key, content in contents.items():
            item = self.versions[key].ours or self.versions[key].theirs
            if isinstance(item, RowItem) and item.section is section:
                lines = joined(content).ours
                rows[key] = replace(item, lines=lines, row=read_row(lines[0], 0, tuple(item.row.cells)))
        return rows

    def _keep_details_of_revived_rows(self, contents: dict[str, list[Sides]]) -> None:
        revived = {
            fold(row.entry["work_item"])
            for key, row in self._rows_in(contents, sections.ACTIVE).items()
            if self.versions[key].base and not all(self.versions[key])
        }
        for key, (_, ours, theirs) in self.versions.items():
            if isinstance(detail := ours or theirs, DetailItem) and fold(detail.work_item) in revived:
                contents.setdefault(key, [agreed(detail.lines)])

    def _trim_anchors(self, contents: dict[str, list[Sides]]) -> None:
        """As closing a ticket does, unless a side keeps more."""
        held = (sum(item.place == sections.CLOSED.heading for item in items) for items in self.found[1:])
        anchors = self._rows_in(contents, sections.CLOSED)
        if max(held) <= MAX_ANCHORS:
            newest_first = sorted(
                anchors, key=lambda key: (anchors[key].entry.at or EPOCH, key), reverse=True
            )
            for key in newest_first[MAX_ANCHORS:]:
                del contents[key]

    def _rename_namesakes(self, contents: dict[str, list[Sides]]) -> None:
        """Two tickets that got one name on different days: the later is called after its file."""
        rows = self._rows_in(contents, sections.ACTIVE)
        already = {name for items in self.found[1:] for name in _repeated_work_items(items)}
        clashing, taken = _repeated_work_items(list(rows.values())) - already, set()
        for key, row in sorted(rows.items(), key=lambda pair: pair[1].names):
            name = row.entry["work_item"]
            if name in clashing and name in taken and contents[key][0].is_settled:
                new = posixpath.basename(row.entry.ticket).removesuffix(".md")
                contents[key] = [agreed([with_cells(row.lines[0], row.row, {"work_item": new})])]
                self._rename_detail(contents, row.names[0], name, new)
            taken.add(name)

    def _rename_detail(self, contents: dict[str, list[Sides]], ticket: str, old: str, new: str) -> None:
        for key in contents:
            detail = self.versions[key].ours or self.versions[key].theirs
            if isinstance(detail, DetailItem) and ticket in detail.names and len(contents[key]) == 1:
                first, *rest = contents[key][0].ours
                contents[key] = [agreed([first.replace(f": {old}", f": {new}"), *rest])]


def _repeated_work_items(items: Sequence[Item]) -> set[str]:
    rows = (item for item in items if isinstance(item, RowItem) and item.section is sections.ACTIVE)
    names = Counter(row.entry["work_item"] for row in rows if "tickets/" in row.entry.ticket)
    return {name for name, times in names.items() if times > 1}


def _with_one_header(boards: list[Board], section: BoardSection) -> list[Board]:
    """Where one side added or moved a column, the other rows are laid out the same way."""
    tables = [board.table(section) for board in boards]
    base, ours, theirs = (table.columns for table in tables)
    if ours == theirs:
        return boards
    columns = theirs if ours == base else ours
    if base not in (ours, theirs) or not set(columns).issuperset(base):
        raise Unmergeable(f"the columns of {section.heading} differ")
    changed = []
    for board, table in zip(boards, tables, strict=True):
        lines = list(board.lines)
        for row in table.rows:
            if tuple(row.cells) != columns:
                lines[row.index] = format_row(columns, row.cells)
        if table.columns != columns and table.header_end:
            model, end = boards[2 if ours == base else 1], tables[2 if ours == base else 1].header_end or 0
            lines[table.header_end - 2 : table.header_end] = model.lines[end - 2 : end]
        changed.append(Board(lines))
    return changed
