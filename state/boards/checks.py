"""Broken invariants and rot on the boards. A finding with one right answer carries its repair."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from ctx_tui.state.boards import board as sections
from ctx_tui.state.boards import repairs
from ctx_tui.state.boards.board import Board
from ctx_tui.state.boards.board_edit import MAX_ANCHORS
from ctx_tui.state.boards.issue_checks import issue_problems
from ctx_tui.state.boards.markup import fold
from ctx_tui.state.boards.model import (
    HUMAN_NAMES,
    ArtifactRow,
    Boards,
    Entry,
    RosterRow,
    WorkItem,
    file_name,
)
from ctx_tui.state.boards.read import board_path, shelved_paths
from ctx_tui.state.boards.repairs import Repair
from ctx_tui.state.boards.states import RosterStatus, Shelf, TicketStatus, WorkMode
from ctx_tui.state.boards.table import TIME_COLUMNS
from ctx_tui.state.boards.ticket import shelf_of
from ctx_tui.state.boards.work import Work
from ctx_tui.state.repo.problems import Problem, ProblemCode
from ctx_tui.state.repo.times import age, parse_time
from ctx_tui.state.repo.tree import Checkout

DORMANT_AFTER = timedelta(days=1)
REVIEW_OVERDUE_AFTER = timedelta(days=7)

_ROW_STATUSES = (TicketStatus.READY, TicketStatus.IN_PROGRESS, TicketStatus.BLOCKED, TicketStatus.REVIEW)


@dataclass(frozen=True)
class BoardFinding:
    problem: Problem
    repair: Repair | None = None


def _broken(entry: Entry, code: ProblemCode, message: str, repair: Repair | None = None) -> BoardFinding:
    return BoardFinding(Problem(entry.file, entry.line, message, code), repair)


def _warning(entry: Entry, code: ProblemCode, message: str, repair: Repair | None = None) -> BoardFinding:
    return BoardFinding(Problem(entry.file, entry.line, message, code, warning=True), repair)


class BoardChecks:
    def __init__(self, tree: Checkout, boards: Boards, now: datetime, seen_lately: frozenset[str]) -> None:
        """`seen_lately` names the agents whose hooks show that they are running."""
        self._tree, self._boards, self._now, self._seen_lately = tree, boards, now, seen_lately
        self._folder = boards.folder or ""
        shelved = shelved_paths(tree, self._folder)
        self._places = {name: path[len(self._folder) + 1 :] for name, path in shelved.items()}
        self._places |= {file_name(ticket.path): ticket.path for ticket in boards.tickets}
        self._first_row = {file_name(row.ticket): row for row in reversed(boards.attention)}
        self._first_owner = {artifact.path: artifact.key for artifact in reversed(boards.artifacts)}
        self._departed = {agent.key for agent in boards.roster if agent.presence is RosterStatus.DEPARTED}

    def run(self) -> Iterator[BoardFinding]:
        boards = self._boards
        yield from self._layout()
        for row in boards.attention:
            yield from self._route(row)
            yield from self._cells(row)
        yield from map(BoardFinding, issue_problems(boards))
        yield from self._details()
        yield from self._anchors()
        yield from self._mail()
        for artifact in boards.artifacts:
            yield from self._artifact(artifact)
        for link in boards.context_links:
            if shelf_of(self._place(link) or "") == Shelf.COMPLETED:
                yield _warning(
                    link,
                    ProblemCode.CONTEXT_FINISHED,
                    f"Context {link.key} belongs to a completed ticket. Clear it.",
                )
        for entry in (*boards.attention, *boards.closed, *boards.artifacts, *boards.cleared, *boards.roster):
            yield from self._times(entry)

    def _place(self, entry: Entry) -> str | None:
        if entry.issue and not self._boards.rules.has_ticket_files:
            return entry.issue
        return self._places.get(file_name(entry.ticket))

    def _layout(self) -> Iterator[BoardFinding]:
        legacy = set()
        for section in (section for section in sections.SECTIONS if section.region):
            path = board_path(self._tree, self._folder, self._boards.rules, section.board)
            board = self._tree.parsed_or_report(path, Board.parse, [])
            if board is None or board.damage or board.span(section) is None:
                continue
            if not board.regions and path not in legacy:
                legacy.add(path)
                message = "This board has no regions, so upgrades pass it by. Run `ctx-tui board migrate`."
                yield BoardFinding(Problem(path, 1, message, ProblemCode.NO_REGIONS, warning=True))
            for lines in board.astray(section):
                message = "An upgrade would erase this, outside its region. Run `ctx-tui board migrate`."
                yield BoardFinding(Problem(path, lines.start + 1, message, ProblemCode.OUTSIDE_REGION))
            for row in board.table(section).rows if section.columns else ():
                if list(row.spans.values()) != sorted(row.spans.values()):
                    message = "This row has its ticket and its time in each other's place."
                    yield BoardFinding(
                        Problem(path, row.index + 1, message, ProblemCode.SWAPPED, warning=True),
                        repairs.unswap(section),
                    )

    def _route(self, row: WorkItem) -> Iterator[BoardFinding]:
        place, ticket = self._place(row), self._boards.ticket_of(row)
        if len(re.findall(r"tickets/\S{1,500}?\.md", re.sub(r"\]\([^)]{0,1000}+\)", "", row["ticket"]))) > 1:
            yield _broken(
                row, ProblemCode.TICKET_COUNT, f"{row.key} names several tickets. Give each its own row."
            )
        elif place is None:
            named = row.ticket or "nothing"
            yield _broken(
                row,
                ProblemCode.TICKET_MISSING,
                f"{row.key} routes to {named}, which is not a ticket here. Correct or remove the row.",
            )
        elif shelf := shelf_of(place):
            message = f"{row.key} is active, but its ticket is in {shelf}/. The row should go."
            repair = (
                repairs.retire_row(row, place, self._now)
                if ticket and (shelf is not Shelf.COMPLETED or ticket.status is TicketStatus.DONE)
                else None
            )
            yield _broken(row, ProblemCode.ROW_SHELVED, message, repair)
        elif not row.issue and (row.ticket != place or f"{self._folder}/" in row["ticket"]):
            message = f"{row.key} should name its ticket as {place}."
            yield _broken(
                row, ProblemCode.TICKET_PATH, message, repairs.set_cells(sections.ACTIVE, row, ticket=place)
            )
        if ticket and not ticket.shelf and ticket.status in _ROW_STATUSES and ticket.status != row.status:
            message = (
                f"{row.key} is {row.status or 'blank'} on the board, but {ticket.status} in its "
                f"ticket, which wins."
            )
            yield _broken(
                row,
                ProblemCode.STATUS_DIFFERS,
                message,
                repairs.set_cells(sections.ACTIVE, row, status=ticket.status),
            )
        elif row.status not in _ROW_STATUSES:
            yield _warning(
                row,
                ProblemCode.STATUS_UNKNOWN,
                f"{row.key} has status {row.status or 'blank'}. Use {', '.join(_ROW_STATUSES)}.",
            )
        if (
            Work(self._boards.ticket_of(row), row).status is TicketStatus.REVIEW
            and row.at
            and self._now - row.at > REVIEW_OVERDUE_AFTER
        ):
            yield _warning(
                row,
                ProblemCode.REVIEW_OVERDUE,
                f"{row.key} has been in review for {age(row.at, self._now)}. Accept it or send it back.",
            )

    def _cells(self, row: WorkItem) -> Iterator[BoardFinding]:
        if empty := [name for name in ("next", "outcome", "exit_signal") if not row[name].strip("- ")]:
            yield _broken(row, ProblemCode.CELL_EMPTY, f"{row.key} has no {' or '.join(empty)}. Fill it in.")
        if row["mode"] and not isinstance(row.mode, WorkMode):
            yield _warning(
                row,
                ProblemCode.STATUS_UNKNOWN,
                f"{row.key} has mode {row['mode']}. Use {', '.join(WorkMode)}.",
            )
        first = self._first_row[file_name(row.ticket)]
        if row.ticket and row is not first:
            message = f"{row.key} routes to the same ticket as line {first.line}. Keep one row."
            yield _broken(
                row, ProblemCode.ROW_DUPLICATE, message, repairs.DROP_COPIES if row == first else None
            )
            if set(row.agents) - set(first.agents) and first.agents:
                yield self._shared(row, (*first.agents, *row.agents))
        if len(row.agents) > 1:
            yield self._shared(row, row.agents)
        if (
            row.agents
            and self._departed.issuperset(row.agents)
            and Work(self._boards.ticket_of(row), row).status is not TicketStatus.REVIEW
        ):
            yield _warning(
                row,
                ProblemCode.AGENT_DEPARTED,
                f"{row.key} is assigned to {row.agents[0]}, who has departed. Reassign it.",
            )

    def _shared(self, row: WorkItem, agents: tuple[str, ...]) -> BoardFinding:
        return _warning(
            row,
            ProblemCode.TWO_AGENTS,
            f"{' and '.join(agents)} are on one ticket, {row.key}. Check that this is meant.",
        )

    def _details(self) -> Iterator[BoardFinding]:
        rows = {fold(row.key): row for row in self._boards.attention}
        details = {fold(detail.key): detail for detail in self._boards.details}
        for name, detail in details.items():
            row = rows.get(name)
            if row is None:
                yield _broken(
                    detail,
                    ProblemCode.DETAIL_ORPHAN,
                    f"The detail of {detail.key} has no row.",
                    repairs.drop_detail(name),
                )
            elif "switch_trigger" in detail.cells and fold(detail["switch_trigger"]) != fold(
                row["exit_signal"]
            ):
                yield _warning(
                    detail,
                    ProblemCode.DETAIL_DIFFERS,
                    f"SWITCH_TRIGGER of {detail.key} differs from its row's exit_signal. Make them agree.",
                )
        for name, row in rows.items():
            board = self._tree.parsed_or_report(row.file, Board.parse, [])
            if name not in details and board and (details or board.region(sections.DETAILS.region)):
                yield _broken(
                    row,
                    ProblemCode.DETAIL_MISSING,
                    f"{row.key} has no detail record.",
                    repairs.add_detail(row),
                )

    def _anchors(self) -> Iterator[BoardFinding]:
        for anchor in self._boards.closed:
            ticket = self._boards.ticket_of(anchor)
            if ticket and not ticket.shelf and ticket.status is not TicketStatus.DONE:
                repair = repairs.drop_anchor(anchor) if isinstance(ticket.status, TicketStatus) else None
                yield _broken(
                    anchor,
                    ProblemCode.ANCHOR_OPEN,
                    f"{anchor.key} is listed as closed, but its ticket is open.",
                    repair,
                )
            elif anchor.status is not TicketStatus.DONE:
                yield _warning(
                    anchor,
                    ProblemCode.STATUS_UNKNOWN,
                    f"Closed item {anchor.key} has status {anchor.status}. Use done, or reopen it.",
                )
        if len(self._boards.closed) > MAX_ANCHORS:
            message = f"There are {len(self._boards.closed)} closed anchors; {MAX_ANCHORS} are kept."
            yield _broken(self._boards.closed[-1], ProblemCode.ANCHOR_CAP, message, repairs.TRIM_ANCHORS)

    def _is_dormant(self, agent: RosterRow) -> bool:
        quiet = agent.at is not None and self._now - agent.at > DORMANT_AFTER
        return agent.key not in self._seen_lately and (agent.presence is not RosterStatus.ACTIVE or quiet)

    def _mail(self) -> Iterator[BoardFinding]:
        boards = self._boards
        for agent in boards.roster:
            if agent.presence is RosterStatus.ACTIVE and self._is_dormant(agent):
                message = f"{agent.key} is marked active, but was last seen {age(agent.at, self._now)} ago."
                status = re.sub("(?i)active", RosterStatus.STALE, agent["status"], count=1)
                yield _warning(
                    agent,
                    ProblemCode.AGENT_STALE,
                    message,
                    repairs.set_cells(sections.ROSTER, agent, status=status),
                )
        dormant = {agent.key for agent in boards.roster if self._is_dormant(agent)}
        alerts, keys = {alert.key for alert in boards.alerts}, {message.key for message in boards.messages}
        for mail in boards.messages:
            if mail.recipient in dormant and mail.recipient.lower() not in HUMAN_NAMES:
                yield _warning(
                    mail,
                    ProblemCode.MAIL_DORMANT,
                    f"A message waits for {mail.recipient}, who is not around. Send it to someone else.",
                )
            elif mail.at and self._now - mail.at > DORMANT_AFTER:
                yield _warning(
                    mail,
                    ProblemCode.MAIL_UNREAD,
                    f"A message to {mail.recipient} has been unread for {age(mail.at, self._now)}.",
                )
            if mail.key not in alerts and mail.recipient and mail.sender and mail["datetime"]:
                yield _warning(
                    mail,
                    ProblemCode.ALERT_MISSING,
                    f"The message to {mail.recipient} has no alert.",
                    repairs.add_alert(mail),
                )
        is_damaged = any(problem.code is ProblemCode.DAMAGED for problem in boards.problems)
        for alert in boards.alerts:
            if alert.key not in keys and not is_damaged:
                yield _warning(
                    alert,
                    ProblemCode.ALERT_ORPHAN,
                    f"The alert for {alert.recipient} has no message.",
                    repairs.drop_alert(alert),
                )

    def _artifact(self, artifact: ArtifactRow) -> Iterator[BoardFinding]:
        place = self._place(artifact)
        if place is None:
            yield _warning(
                artifact,
                ProblemCode.ARTIFACT_ORPHAN,
                f"{artifact.path} belongs to {artifact.ticket}, which is not a ticket here.",
            )
        elif shelf_of(place) == Shelf.COMPLETED:
            message = f"{artifact.path} is still active, but its ticket is completed."
            yield _broken(
                artifact,
                ProblemCode.ARTIFACT_FINISHED,
                message,
                repairs.clear_artifact(artifact, place, self._now),
            )
        elif place != artifact.ticket:
            message = f"The ticket of {artifact.path} is now {place}."
            yield _warning(
                artifact,
                ProblemCode.TICKET_PATH,
                message,
                repairs.set_cells(sections.LINKED, artifact, ticket=place),
            )
        elif not shelf_of(place) and file_name(place) not in self._first_row:
            yield _warning(
                artifact,
                ProblemCode.ARTIFACT_UNROUTED,
                f"{artifact.path} belongs to a ticket with no active row.",
            )
        if not (self._tree.kind(self._boards.path(artifact.path)) or self._tree.kind(artifact.path)):
            yield _warning(
                artifact,
                ProblemCode.ARTIFACT_MISSING,
                f"{artifact.path} does not exist. Restore it or remove the row.",
            )
        if artifact.disposition not in self._boards.rules.dispositions:
            yield _warning(
                artifact,
                ProblemCode.STATUS_UNKNOWN,
                f"{artifact.path} has disposition {artifact.disposition or 'blank'}. Use "
                f"{', '.join(self._boards.rules.dispositions)}.",
            )
        if self._first_owner[artifact.path] != artifact.key:
            yield _warning(
                artifact,
                ProblemCode.ARTIFACT_SHARED,
                f"{artifact.path} belongs to more than one ticket. Keep one row.",
            )

    def _times(self, entry: Entry) -> Iterator[BoardFinding]:
        for column in filter(entry.__getitem__, TIME_COLUMNS):
            moment = parse_time(entry[column])
            if moment is None:
                yield _warning(
                    entry,
                    ProblemCode.TIME,
                    f"{column} is {entry[column]}, which is not a clear time. Write it as "
                    f"2026-01-31T09:00:00Z.",
                )
            elif moment - self._now > timedelta(minutes=10):
                yield _warning(
                    entry,
                    ProblemCode.TIME,
                    f"{column} is {entry[column]}, which is in the future. Correct it.",
                )
