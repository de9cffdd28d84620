"""What the boards hold, as frozen values."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache
from urllib.parse import unquote

from ctx_tui.state.boards.install import DEFAULT_FOLDER, BoardRules
from ctx_tui.state.boards.markup import fold
from ctx_tui.state.boards.states import Disposition, RosterStatus, TicketStatus, WorkMode
from ctx_tui.state.boards.ticket import Ticket, slug_of, status_word
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.times import parse_time
from ctx_tui.state.repo.vocabulary import Unlisted, read_word

NOBODY = ("", "unassigned", "none", "-", "n/a", "unknown", "tbd")
HUMAN_NAMES = ("owner", "user", "human")


def plain(cell: str) -> str:
    """A name without the backticks or bold around it."""
    return cell.strip("`* ")


def path_in(cell: str) -> str:
    """The install-relative path that a cell names, less link syntax, prefix and remarks."""
    match = (
        re.search(r"\]\(([^)]{1,1000}+)\)", cell)
        or re.match(r"`([^`]+)`", cell)
        or re.match(r"(.+?\.md)(?=\s|$|[,;:)#*])", cell)
    )
    path = unquote(match[1]) if match else re.split(r" [(-]", cell)[0]
    return re.sub(rf"^(\./)?(.*\b{DEFAULT_FOLDER}/)?", "", plain(path).replace("\\", "/"))


def issue_in(cell: str) -> str:
    """The address of the Issue that a cell names, or ""."""
    found = re.search(r"https://[\w.-]{1,200}/[\w.-]{1,200}/[\w.-]{1,200}/issues/\d+", cell)
    return found[0] if found else ""


@lru_cache(maxsize=4096)
def names_in(cell: str) -> tuple[str, ...]:
    """The agents that a cell names, less remarks in brackets."""
    names = (
        plain(name) for name in re.split(r"[,;]", re.sub(r"\([^)]{0,1000}+\)|\[[^\]]{0,1000}+\]", "", cell))
    )
    return tuple(name for name in names if name.lower() not in NOBODY)


@dataclass(frozen=True)
class Entry:
    """A row or a record on a board."""

    cells: Mapping[str, str]
    file: str = field(compare=False)
    line: int = field(compare=False)
    worktree: str = field(default="", compare=False)

    def __hash__(self) -> int:
        return hash(frozenset(self.cells.items()))

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    @property
    def key(self) -> str:
        """The same for every version of this entry."""
        return next(iter(self.cells.values()), "")

    @cached_property
    def ticket(self) -> str:
        """A path, or an Issue's address."""
        return self.issue or path_in(self["ticket"])

    @cached_property
    def issue(self) -> str:
        return issue_in(self["ticket"] or self["issue"])

    @cached_property
    def status(self) -> TicketStatus | Unlisted:
        return status_word(self["status"])

    @cached_property
    def at(self) -> datetime | None:
        return parse_time(self["updated_at"] or self["closed_at"] or self["datetime"] or self["last_checked"])


class WorkItem(Entry):
    @property
    def key(self) -> str:
        return plain(self["work_item"]) or slug_of(self.ticket)

    @property
    def agents(self) -> tuple[str, ...]:
        return names_in(self["agent_name"])

    @property
    def mode(self) -> WorkMode | Unlisted:
        return read_word(WorkMode, fold(self["mode"]))

    @property
    def blocker(self) -> str:
        clear = re.match(
            r"(?i)(none|no|n/a|nil)( (blockers?|known|yet|now|currently|so far))?\s*([-–—(\[.;,:]|$)|[-–—]*$",
            plain(self["blocker"]),
        )
        return "" if clear else self["blocker"]


class Anchor(WorkItem):
    pass


class ArtifactRow(Entry):
    @property
    def key(self) -> str:
        return f"{self.path} of {slug_of(self.ticket)}"

    @property
    def path(self) -> str:
        return path_in(self["artifact_path"])

    @property
    def disposition(self) -> Disposition | Unlisted:
        return read_word(Disposition, fold(re.split(r" [-(]", self["disposition"])[0]))


class IssueClaim(Entry):
    """An agent's share in an Issue: primary, review or support."""

    @property
    def key(self) -> str:
        return f"{self.issue} {self.agent} {self['claim']}"

    @property
    def agent(self) -> str:
        return plain(self["agent_name"])

    @property
    def is_primary(self) -> bool:
        return fold(self["claim"]) == "primary"


class RosterRow(Entry):
    @property
    def key(self) -> str:
        return next(iter(names_in(self["agent_name"])), plain(self["agent_name"]))

    @property
    def presence(self) -> RosterStatus | Unlisted:
        return read_word(RosterStatus, self.status)


class Message(Entry):
    """Lists, such as evidence, are joined by line feeds."""

    @property
    def key(self) -> str:
        return f"{self.recipient} {self.sender} {self['datetime']}"

    @property
    def recipient(self) -> str:
        return plain(self["to"])

    @property
    def sender(self) -> str:
        return plain(self["from"])

    @property
    def wants_ack(self) -> bool:
        return fold(self["ack_requested"]) in ("true", "yes")


class Alert(Message):
    pass


class WorkDetail(Entry):
    @property
    def key(self) -> str:
        return plain(self["work_item"])


@dataclass(frozen=True)
class Boards:
    folder: str | None = None
    """The install, relative to the repository. None if there is none."""
    rules: BoardRules = field(default_factory=BoardRules)
    attention: tuple[WorkItem, ...] = ()
    closed: tuple[Anchor, ...] = ()
    details: tuple[WorkDetail, ...] = ()
    alerts: tuple[Alert, ...] = ()
    artifacts: tuple[ArtifactRow, ...] = ()
    cleared: tuple[ArtifactRow, ...] = ()
    roster: tuple[RosterRow, ...] = ()
    messages: tuple[Message, ...] = ()
    context_links: tuple[Entry, ...] = ()
    issue_claims: tuple[IssueClaim, ...] = ()
    tickets: tuple[Ticket, ...] = ()
    """Open tickets, and any other that an active row names."""
    problems: tuple[Problem, ...] = ()
    read_only: str = ""
    """Why tickets and boards cannot be written, if they cannot."""

    moved: str = ""
    """Says where the work lives, if that is not on these boards. They are then empty."""

    @property
    def install(self) -> str:
        """Where the install is, or would be created."""
        return self.folder or DEFAULT_FOLDER

    def path(self, inside: str) -> str:
        """The repo-relative form of an install-relative path."""
        return posixpath.join(self.install, inside)

    @cached_property
    def _tickets(self) -> dict[str, list[Ticket]]:
        by_name: dict[str, list[Ticket]] = {}
        for ticket in self.tickets:
            by_name.setdefault(file_name(ticket.path), []).append(ticket)
        return by_name

    @cached_property
    def _rows(self) -> dict[str, list[WorkItem]]:
        by_name: dict[str, list[WorkItem]] = {}
        for row in self.attention:
            by_name.setdefault(file_name(row.ticket), []).append(row)
        return by_name

    def ticket_of(self, entry: Entry) -> Ticket | None:
        """The ticket that an entry names, wherever it has moved, preferring the entry's own worktree."""
        copies = self._tickets.get(file_name(entry.ticket), ())
        return min(copies, key=lambda t: (t.worktree != entry.worktree, t.path != entry.ticket), default=None)

    def rows_of(self, ticket: Ticket) -> list[WorkItem]:
        return [row for row in self._rows.get(file_name(ticket.path), ()) if self.ticket_of(row) is ticket]


@lru_cache(maxsize=16_384)
def file_name(ticket: str) -> str:
    """What identifies a ticket on every shelf, or an Issue."""
    if ticket.startswith("https://"):
        return ticket.lower()
    return posixpath.basename(ticket).lower().removesuffix(".md").removesuffix("_completed")
