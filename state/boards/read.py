"""Read all boards and open tickets of one tree. One bad row or file never hides the others."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

from ctx_tui.state.boards import board as sections
from ctx_tui.state.boards.board import Board, BoardSection
from ctx_tui.state.boards.install import CONFIG, BoardRules, actual_name, find_install, parse_rules
from ctx_tui.state.boards.model import (
    Alert,
    Anchor,
    ArtifactRow,
    Boards,
    Entry,
    IssueClaim,
    Message,
    RosterRow,
    WorkDetail,
    WorkItem,
    file_name,
    issue_in,
)
from ctx_tui.state.boards.record import Record
from ctx_tui.state.boards.states import TicketBackend
from ctx_tui.state.boards.ticket import LANES, SHELVES, Ticket, parse_ticket
from ctx_tui.state.repo.problems import Problem, ProblemCode
from ctx_tui.state.repo.tree import Tree

ALERT = re.compile(
    r"(?i)\s*[-*+] +NEW MESSAGE for ([^<>]{1,500}?) "
    r"\(from ([^<>]{1,500}(?=, \d{4}-)|[^<>,]{1,500}), (.{1,500})\)\.?\s*+"
)

_NOT_TICKETS = ("readme.md",)
_REQUIRED = (sections.ACTIVE, sections.ROSTER, sections.MESSAGES, sections.LINKED)

E = TypeVar("E", bound=Entry)


def board_path(tree: Tree, folder: str, rules: BoardRules, name: str) -> str:
    return actual_name(tree, folder, rules.artifact_board if name == sections.ARTIFACTS else name)


def read_boards(
    tree: Tree, start: str = "", *, routed_only: bool = False, ticket_bytes: int | None = None
) -> Boards:
    """With `routed_only`, only the tickets that active rows name are read, and with `ticket_bytes` only so
    much.
    """
    folder = find_install(tree, start)
    return _Reader(tree, folder).read(routed_only, ticket_bytes) if folder else Boards()


def ticket_paths(tree: Tree, folder: str, shelves: tuple[str, ...] = ("",)) -> Iterator[str]:
    """Repo-relative paths of the tickets on these shelves. "" is the open ones."""
    for lane in (*LANES.values(), ""):
        for shelf in shelves:
            parent = posixpath.normpath(f"{folder}/tickets/{lane}/{shelf}")
            names = (n for n in tree.names(parent) if n.lower().endswith(".md") and not n.startswith("."))
            yield from (f"{parent}/{name}" for name in names if name.lower() not in _NOT_TICKETS)


def shelved_paths(tree: Tree, folder: str) -> dict[str, str]:
    """Tickets that are completed, parked or archived, by `file_name`."""
    return {file_name(path): path for path in ticket_paths(tree, folder, SHELVES)}


def message_cells(record: Record) -> dict[str, str]:
    return {key: "\n".join(record.items(key)) for key in record.values}


def detail_key(record: Record) -> str:
    """The work item of a detail record, or of the older `- item: SWITCH_TRIGGER is ...` bullet."""
    first = next(iter(record.values))
    return record.get("work_item") or (first if "switch_trigger" in record.get(first).lower() else "")


class _Reader:
    def __init__(self, tree: Tree, folder: str) -> None:
        self._tree, self._folder = tree, folder
        self._problems: list[Problem] = []
        self._rules = tree.parsed_or_report(f"{folder}/{CONFIG}", parse_rules, self._problems) or BoardRules()
        self._read_only = f"{CONFIG} cannot be read. Correct it first." if self._problems else ""
        self._boards: dict[str, tuple[str, Board]] = {}

    def read(self, routed_only: bool, ticket_bytes: int | None) -> Boards:
        backend = self._rules.ticket_backend
        if backend is TicketBackend.GITHUB_ISSUES:
            return self._moved()
        self._check_backends()
        has_claims = backend is TicketBackend.GITHUB_CODEX_PLUGIN
        attention = self._rows(sections.ACTIVE, WorkItem)
        has_mail = self._rules.message_backend != "codex_mcp"
        boards = Boards(
            folder=self._folder,
            rules=self._rules,
            attention=attention,
            closed=self._rows(sections.CLOSED, Anchor),
            details=self._details(),
            alerts=self._alerts() if has_mail else (),
            artifacts=self._rows(sections.LINKED, ArtifactRow),
            cleared=self._rows(sections.CLEARED, ArtifactRow),
            roster=self._rows(sections.ROSTER, RosterRow),
            messages=self._messages() if has_mail else (),
            context_links=self._rows(sections.CONTEXT_LINKS, Entry),
            issue_claims=self._rows(sections.ISSUE_CLAIMS, IssueClaim) if has_claims else (),
            tickets=self._tickets(attention, routed_only or has_claims, ticket_bytes),
            read_only=self._read_only,
        )
        return replace(boards, problems=tuple(self._problems))

    def _moved(self) -> Boards:
        """A move leaves the old rows on disk, and a link to the new boards in the notes."""
        path = board_path(self._tree, self._folder, self._rules, sections.ATTENTION)
        board, issues = (
            self._tree.parsed_or_report(path, Board.parse, []) or Board([]),
            self._rules.issues_link,
        )
        links = (issue_in(line) for _, line in board.data_lines(sections.ATTENTION_NOTES))
        link = next((link for link in links if link.lower().startswith(f"{issues.lower()}/")), issues)
        moved = f"The work lives at {link} (github_issues), so the tickets and boards here are not used."
        problem = Problem(f"{self._folder}/{CONFIG}", 1, moved, ProblemCode.BACKEND, warning=True)
        return Boards(self._folder, self._rules, problems=(problem,), read_only=moved, moved=moved)

    def _check_backends(self) -> None:
        tickets, messages = self._rules.ticket_backend, self._rules.message_backend
        path = f"{self._folder}/{CONFIG}"
        if not isinstance(tickets, TicketBackend):
            self._read_only = (
                f"work_tracking.backend is {tickets}, which this release does not know, so the boards are "
                f"read-only. Use one of: {', '.join(TicketBackend)}."
            )
            self._problems.append(Problem(path, 1, self._read_only, ProblemCode.BACKEND))
        if messages != "mailbox":
            message = f"agent_communication.backend is {messages}, so agents do not read this mailbox."
            self._problems.append(Problem(path, 1, message, ProblemCode.BACKEND, warning=True))

    def _board(self, section: BoardSection) -> tuple[str, Board]:
        if section.board not in self._boards:
            path = board_path(self._tree, self._folder, self._rules, section.board)
            board = self._tree.parsed_or_report(path, Board.parse, self._problems)
            if board:
                self._problems += [
                    Problem(path, line, message, ProblemCode.DAMAGED) for line, message in board.damage
                ]
                wanted = (s for s in _REQUIRED if s.board == section.board and board.span(s) is None)
                if (missing := next(wanted, None)) and not board.damage:
                    message = (
                        f"This board has no {missing.heading} section; it may be half-written. Restore it."
                    )
                    self._problems.append(
                        Problem(path, max(len(board.lines), 1), message, ProblemCode.DAMAGED)
                    )
            self._boards[section.board] = path, board or Board([])
        return self._boards[section.board]

    def _rows(self, section: BoardSection, kind: type[E]) -> tuple[E, ...]:
        path, board = self._board(section)
        entries = []
        for row in board.table(section).rows:
            entry = kind(dict.fromkeys(section.columns, "") | dict(row.cells), path, row.index + 1)
            if row.short:
                message = (
                    f"This row has {len(row.spans)} of {len(row.cells)} cells; it may be half-written. "
                    "Complete it or remove it."
                )
                self._problems.append(Problem(path, entry.line, message, ProblemCode.SHORT_ROW))
            if len(row.spans) > 2 or not row.short:
                entries.append(entry)
        return tuple(entries)

    def _details(self) -> tuple[WorkDetail, ...]:
        path, board = self._board(sections.DETAILS)
        named = ((detail_key(record), record) for record in board.records(sections.DETAILS))
        return tuple(
            WorkDetail({**message_cells(r), "work_item": key}, path, r.start + 1) for key, r in named if key
        )

    def _alerts(self) -> tuple[Alert, ...]:
        path, board = self._board(sections.ALERTS)
        matches = ((index, ALERT.fullmatch(line)) for index, line in board.data_lines(sections.ALERTS))
        return tuple(
            Alert({"to": m[1], "from": m[2], "datetime": m[3]}, path, n + 1) for n, m in matches if m
        )

    def _messages(self) -> tuple[Message, ...]:
        path, board = self._board(sections.MESSAGES)
        messages = []
        for record in board.records(sections.MESSAGES):
            missing = [key.upper() for key in ("to", "from", "claim") if not record.get(key)]
            if len(missing) == 3 or record.get("to").startswith("<"):
                continue
            if missing:
                message = f"This message has no {' or '.join(missing)}; it may be half-written. Complete it."
                self._problems.append(Problem(path, record.start + 1, message, ProblemCode.SHORT_ROW))
            cells = {"to": "", "from": "", "claim": ""} | message_cells(record)
            messages.append(Message(cells, path, record.start + 1))
        return tuple(messages)

    def _tickets(
        self, attention: tuple[WorkItem, ...], routed_only: bool, room: int | None
    ) -> tuple[Ticket, ...]:
        routed = {file_name(row.ticket) for row in attention if row.ticket}
        paths = [
            p for p in ticket_paths(self._tree, self._folder) if not routed_only or file_name(p) in routed
        ]
        if elsewhere := routed - set(map(file_name, paths)):
            shelved = shelved_paths(self._tree, self._folder)
            paths += [shelved[name] for name in sorted(elsewhere) if name in shelved]
        tickets = []
        for path in paths:
            if room is not None:
                if (size := self._tree.size(path)) > room:
                    continue
                room -= size
            if ticket := self._tree.parsed_or_report(path, parse_ticket, self._problems):
                tickets.append(ticket)
                self._problems += [
                    Problem(path, line, message, ProblemCode.DAMAGED) for line, message in ticket.damage
                ]
        return tuple(tickets)
