"""Change single rows and records of a board, and no other byte."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from ctx_tui.state.boards import board as sections
from ctx_tui.state.boards.board import Board, BoardSection
from ctx_tui.state.boards.markup import escape, fold
from ctx_tui.state.boards.model import Alert, Anchor, Boards, Entry, Message, WorkDetail, WorkItem
from ctx_tui.state.boards.read import ALERT, board_path, detail_key, message_cells
from ctx_tui.state.boards.record import Record, format_record
from ctx_tui.state.boards.shipping import shipped_files
from ctx_tui.state.boards.table import TableRow, format_row, with_cells
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Draft
from ctx_tui.state.repo.text import Lines
from ctx_tui.state.repo.times import EPOCH
from ctx_tui.state.repo.tree import Checkout

MAX_ANCHORS = 12

Match = Callable[[Entry], bool]


class BoardEditor:
    def __init__(self, draft: Draft, tree: Checkout, boards: Boards) -> None:
        if boards.read_only:
            raise Refusal(boards.read_only)
        self.draft, self.tree, self.boards = draft, tree, boards

    def path(self, inside: str) -> Path:
        """Where an install-relative path is on disk."""
        return self.tree.root / self.boards.path(inside)

    def entries(self, section: BoardSection, kind: type[Entry] = Entry) -> list[Entry]:
        """The rows as they stand in the draft."""
        board = Board(Lines(self.draft.read(self._file(section)) or b"").text)
        self._refuse(section, board.unread)  # a row that cannot be seen must not be taken as absent
        return [_entry(kind, row) for row in board.table(section).rows]

    def add_row(self, section: BoardSection, cells: Mapping[str, str], *, first: bool = False) -> None:
        with self.editing(section, create=True) as (lines, board):
            table, region = board.table(section), board.region_of(section)
            inside = [
                row.index for row in table.rows if region is None or region.begin < row.index < region.end
            ]
            new = [format_row(table.columns, cells)]
            if inside:
                index = inside[0] if first else inside[-1] + 1
            elif region or table.header_end:
                index = region.begin + 1 if region else table.header_end or 0
            else:
                index, new = _end_of(board, section), [*_header(section), *new]
            lines.insert(index, new)

    def update_rows(
        self, section: BoardSection, kind: type[Entry], match: Match, changes: Mapping[str, str]
    ) -> int:
        if not any(map(match, self.entries(section, kind))):
            return 0
        with self.editing(section) as (lines, board):
            rows = [row for row in board.table(section).rows if match(_entry(kind, row))]
            for row in rows:
                if row.short:
                    raise Refusal(f"Line {row.index + 1} of {section.board} lacks cells. Complete it first.")
                lines.splice(row.index, row.index + 1, [with_cells(lines.text[row.index], row, changes)])
        return len(rows)

    def remove_rows(self, section: BoardSection, kind: type[Entry], match: Match) -> list[Entry]:
        removed = list(filter(match, self.entries(section, kind)))
        if removed:
            with self.editing(section) as (lines, _):
                for entry in reversed(removed):
                    lines.splice(entry.line - 1, entry.line, [])
        return removed

    def add_anchor(self, cells: Mapping[str, str]) -> None:
        times = [at for entry in self.entries(sections.CLOSED) if (at := entry.at)]
        self.add_row(sections.CLOSED, cells, first=not times or times[0] >= times[-1])
        self.trim_anchors(keep=cells["ticket"])

    def trim_anchors(self, keep: str = "") -> None:
        anchors = self.entries(sections.CLOSED, Anchor)
        newest_first = sorted(anchors, key=lambda a: (a.ticket == keep, a.at or EPOCH, -a.line), reverse=True)
        dropped = {anchor.line for anchor in newest_first[MAX_ANCHORS:]}
        self.remove_rows(sections.CLOSED, Anchor, lambda anchor: anchor.line in dropped)

    def add_detail(self, row: Mapping[str, str], chain: Sequence[str]) -> None:
        """Boards of the generation that keeps no details get none."""
        fields = {
            "WORK_ITEM": row["work_item"],
            "SWITCH_TRIGGER": row["exit_signal"],
            "RESUME_HIERARCHY": chain,
        }
        with self.editing(sections.DETAILS) as (lines, board):
            if board.span(sections.DETAILS) is not None:
                lines.insert(_end_of(board, sections.DETAILS), format_record(fields, list_indent=4))

    def remove_details(self, match: Callable[[WorkDetail], bool]) -> None:
        self._remove_records(
            sections.DETAILS, lambda r: match(WorkDetail({"work_item": detail_key(r)}, "", 0))
        )

    def remove_work_items(self, match: Match) -> list[Entry]:
        removed = self.remove_rows(sections.ACTIVE, WorkItem, match)
        names = {fold(row.key) for row in removed} - {
            fold(row.key) for row in self.entries(sections.ACTIVE, WorkItem)
        }
        self.remove_details(lambda detail: fold(detail.key) in names)
        return removed

    def add_message(self, fields: Mapping[str, str | Sequence[str]]) -> None:
        if (backend := self.boards.rules.message_backend) != "mailbox":
            raise Refusal(
                f"agent_communication.backend is {backend}, so nobody reads this mailbox. Use that backend."
            )
        with self.editing(sections.MESSAGES, create=True) as (lines, board):
            lines.insert(
                _end_of(board, sections.MESSAGES), format_record(fields, wrap=self.boards.rules.wrap)
            )
        self.add_alert(Alert({key.lower(): str(fields[key]) for key in ("TO", "FROM", "DATETIME")}, "", 0))

    def remove_messages(self, match: Callable[[Message], bool]) -> list[Message]:
        def as_message(record: Record) -> Message:
            return Message(message_cells(record), "", record.start + 1)

        removed = [
            as_message(r) for r in self._remove_records(sections.MESSAGES, lambda r: match(as_message(r)))
        ]
        self.remove_alerts(match)
        return removed

    def add_alert(self, message: Message) -> None:
        text = f"- NEW MESSAGE for {message.recipient} (from {message.sender}, {message['datetime']})"
        with self.editing(sections.ALERTS, create=True) as (lines, board):
            lines.insert(_end_of(board, sections.ALERTS), [escape(text)])

    def remove_alerts(self, match: Callable[[Message], bool]) -> None:
        if self.draft.read(self._file(sections.ALERTS)) is None:
            return
        with self.editing(sections.ALERTS) as (lines, board):
            for index, line in reversed(list(board.data_lines(sections.ALERTS))):
                found = ALERT.fullmatch(line)
                if found and match(
                    Alert({"to": found[1], "from": found[2], "datetime": found[3]}, "", index + 1)
                ):
                    lines.splice(index, index + 1, [])

    @contextmanager
    def editing(self, section: BoardSection, *, create: bool = False) -> Iterator[tuple[Lines, Board]]:
        """With `create`, a missing board or section is added first."""
        path = self._file(section)
        if create and self.draft.read(path) is None:
            self.draft.write(path, shipped_files()[section.board])
        with self.draft.editing(path) as lines:
            board = Board(list(lines.text))
            self._refuse(section, board.damage)
            if create and board.span(section) is None:
                _add_section(lines, board, section)
                board = Board(list(lines.text))
            yield lines, board

    def _refuse(self, section: BoardSection, damage: Sequence[tuple[int, str]]) -> None:
        for line, message in damage:
            path = self._file(section).relative_to(self.tree.root)
            raise Refusal(f"{path}:{line}: {message} Nothing was written.")

    def _file(self, section: BoardSection) -> Path:
        folder = self.boards.install
        return self.tree.root / board_path(self.tree, folder, self.boards.rules, section.board)

    def _remove_records(self, section: BoardSection, match: Callable[[Record], bool]) -> list[Record]:
        if self.draft.read(self._file(section)) is None:
            return []
        with self.editing(section) as (lines, board):
            records = list(filter(match, board.records(section)))
            for record in reversed(records):
                for index, _ in reversed(list(board.record_lines(range(record.start, record.stop)))):
                    lines.splice(index, index + 1, [])
        return records


def _entry(kind: type[Entry], row: TableRow) -> Entry:
    return kind(row.cells, "", row.index + 1)


def _header(section: BoardSection) -> list[str]:
    names = section.columns
    return [f"| {' | '.join(names)} |", "| --- " * len(names) + "|"] if names else []


def _end_of(board: Board, section: BoardSection) -> int:
    region = board.region_of(section)
    return board.content_end(
        range(region.begin + 1, region.end) if region else board.span(section) or range(0)
    )


def region_markers(name: str) -> list[str]:
    return [f"<!-- BEGIN USER-DEFINED: {name} -->", f"<!-- END USER-DEFINED: {name} -->"]


def _add_section(lines: Lines, board: Board, section: BoardSection) -> None:
    if not board.lines:
        raise Refusal(f"{section.board} is empty; it may be half-written. Restore it from Git, or delete it.")
    markers = region_markers(section.region) if board.regions and section.region else []
    lines.insert(len(lines.text), ["", f"## {section.heading}", *_header(section), *markers])
