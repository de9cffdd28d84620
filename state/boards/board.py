"""One board file: where its sections are, and what they hold, in every generation of the format."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ctx_tui.state.boards.markup import Outline, Region, fold
from ctx_tui.state.boards.record import Record, read_records
from ctx_tui.state.boards.table import TableRow, column_names, is_rule, read_row
from ctx_tui.state.repo.text import split_lines

ATTENTION, MAILBOX, ARTIFACTS = "attention_board.md", "mailbox_board.md", "artifact_board.md"
CONTEXT = "context_management/context_board.md"
ISSUES = "issue_board.md"
MAX_COLUMNS = 50


class BoardSection(NamedTuple):
    board: str
    heading: str
    region: str
    columns: tuple[str, ...] = ()


def _section(board: str, heading: str, region: str, columns: str = "") -> BoardSection:
    return BoardSection(board, heading, region, tuple(columns.split()))


ALERTS = _section(ATTENTION, "Message Alerts", "alerts")
ACTIVE = _section(
    ATTENTION,
    "Active Items",
    "active_items",
    "work_item status mode owner agent_name blocker next outcome exit_signal ticket updated_at reread",
)
DETAILS = _section(ATTENTION, "Active Attention Details", "active_attention_details")
CLOSED = _section(
    ATTENTION,
    "Recently Closed Anchors",
    "closed_anchors",
    "work_item status agent_name ticket note closed_at",
)
ATTENTION_NOTES = _section(ATTENTION, "Notes", "notes")
ROSTER = _section(
    MAILBOX, "Checked-In Agents", "checked_in", "agent_name owner checked_in_at last_checked status"
)
MESSAGES = _section(MAILBOX, "Messages", "messages")
LINKED = _section(
    ARTIFACTS,
    "Active Artifact Links",
    "active_artifacts",
    "ticket artifact_path artifact_type status disposition next updated_at reread",
)
CLEARED = _section(
    ARTIFACTS,
    "Recently Cleared Artifacts",
    "cleared_artifacts",
    "ticket artifact_path disposition reason closed_at",
)
CONTEXT_LINKS = _section(
    CONTEXT,
    "Active Context Links",
    "",
    "context_id ticket context_artifact_path context_type owner agent_name status next updated_at reread",
)
CONTEXT_CLEARED = _section(
    CONTEXT, "Recently Cleared Context Links", "", "context_id ticket context_artifact_path reason cleared_at"
)
ISSUE_CLAIMS = _section(
    ISSUES,
    "Active Claims",
    "active_claims",
    "issue claim owner agent_name responsibility branch_or_pr updated_at",
)
RELEASED_CLAIMS = _section(
    ISSUES, "Released Claims", "released_claims", "issue agent_name responsibility reason released_at"
)

SECTIONS = (
    ALERTS,
    ACTIVE,
    DETAILS,
    CLOSED,
    ROSTER,
    MESSAGES,
    LINKED,
    CLEARED,
    CONTEXT_LINKS,
    CONTEXT_CLEARED,
)


class Table(NamedTuple):
    columns: tuple[str, ...]
    rows: tuple[TableRow, ...]
    header_end: int | None
    """The index after the header and its rule, if there is a header."""


class Board(Outline):
    @classmethod
    def parse(cls, path: str, data: bytes) -> "Board":
        return cls(split_lines(data))

    def region_of(self, section: BoardSection) -> Region | None:
        """The section's region: by name, or the first one under its heading."""
        if section.region and (named := self.region(section.region)):
            return named
        heading = self.heading(fold(section.heading))
        span = self.under(heading) if heading else range(0)
        return next((region for region in self.regions if region.begin in span and not region.name), None)

    def span(self, section: BoardSection) -> range | None:
        """All lines that may hold the section's data, inside its region or astray beside it."""
        region, heading = self.region_of(section), self.heading(fold(section.heading))
        if heading and (region is None or region.begin in self.under(heading)):
            under = self.under(heading)
            enclosing = (other.end for other in self.regions if other.begin < heading.index < other.end)
            return range(
                under.start,
                min(max(under.stop, region.end if region else 0), next(enclosing, len(self.lines))),
            )
        if region is None:
            return None
        above = (h.index for h in reversed(self.headings) if h.index < region.begin)
        earlier = (other.end for other in reversed(self.regions) if other.end < region.begin)
        return range(max(next(above, -1), next(earlier, -1)) + 1, region.end)

    def data_lines(self, section: BoardSection) -> Iterator[tuple[int, str]]:
        return self.visible(self.span(section) or range(0))

    def records(self, section: BoardSection) -> list[Record]:
        return read_records(self.record_lines(self.span(section) or range(0)))

    def astray(self, section: BoardSection) -> list[range]:
        """The rows and records that lie beside their region, where an upgrade would erase them."""
        region = self.region_of(section)
        if section.columns:
            found = [range(row.index, row.index + 1) for row in self.table(section).rows]
        elif section is ALERTS:
            found = [
                range(n, n + 1) for n, line in self.data_lines(section) if line.startswith("- NEW MESSAGE")
            ]
        else:
            found = [
                range(record.start, record.stop) for record in self.records(section) if len(record.values) > 1
            ]
        return [lines for lines in found if region and not region.begin < lines.start < region.end]

    @cached_property
    def _tables(self) -> dict[BoardSection, Table]:
        return {}

    def table(self, section: BoardSection) -> Table:
        if section not in self._tables:
            self._tables[section] = self._read_table(section)
        return self._tables[section]

    def _read_table(self, section: BoardSection) -> Table:
        columns, header_end = section.columns, None
        rows: list[TableRow] = []
        for index, line in self.data_lines(section):
            if is_rule(line):
                header_end = index + 1 if header_end == index else header_end
            elif not _is_row(line, len(columns)):
                continue
            elif _is_header(names := column_names(line), section):
                columns, header_end = names, index + 1
            elif any(names):
                rows.append(read_row(line, index, columns))
        return Table(columns, tuple(rows), header_end)


def _is_row(line: str, width: int) -> bool:
    """Rows may lack their outer pipes. Prose that merely holds a pipe is not a row."""
    text = line.lstrip()
    return text.startswith("|") or (text.count("|") >= max(width - 1, 2) and not text.startswith(("- ", "(")))


def _is_header(names: tuple[str, ...], section: BoardSection) -> bool:
    known = sum(name in section.columns for name in names)
    return known >= 2 and known * 2 > len(names) and len(names) <= MAX_COLUMNS
