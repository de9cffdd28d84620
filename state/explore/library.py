"""All that is known about one worktree: its index, and the records beside it."""

import re
import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from ctx_tui.state.boards.model import Boards
from ctx_tui.state.boards.read import ticket_paths
from ctx_tui.state.boards.ticket import SHELVES
from ctx_tui.state.code.pin import Pin
from ctx_tui.state.details.blocks import Detail
from ctx_tui.state.explore.decision_records import notice_decisions
from ctx_tui.state.extensions.registry import Extensions
from ctx_tui.state.index.files import MAX_INDEXED_BYTES
from ctx_tui.state.index.index import Index, NotBuilt, Progress, Update
from ctx_tui.state.index.records import IndexedRecord
from ctx_tui.state.knowledge.claims import claims_from
from ctx_tui.state.knowledge.sources import read_sources
from ctx_tui.state.knowledge.standing import Standing
from ctx_tui.state.knowledge.trust import Trust
from ctx_tui.state.policy.store import read_policies
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.privacy import WITHHELD
from ctx_tui.state.repo.problems import Problem, ProblemCode
from ctx_tui.state.repo.records import Json
from ctx_tui.state.repo.text import is_binary, split_lines
from ctx_tui.state.snapshot.checks import claim_standings
from ctx_tui.state.snapshot.reader import Reader

T = TypeVar("T")

_PROJECT_DOCS = re.compile(r"system_docs/(?!graph/|patches/|system_docs_read_first|.*_index\.md$)")


@dataclass(frozen=True)
class Answer:
    """For people, and for programs."""

    detail: Detail
    data: Json


class Library:
    """Short-lived: it reads the rules and the claims once."""

    def __init__(self, reader: Reader) -> None:
        self.reader, self.tree = reader, reader.tree(reader.workspace.root)
        self.extensions = Extensions()
        self.index = Index(reader.workspace, self.tree, self.extensions)
        self.updated: Update | None = None
        self.record_problems: list[Problem] = []

    @classmethod
    def current(cls, reader: Reader, progress: Progress = lambda *_: None) -> "Library":
        """With its index brought up to date."""
        library = cls(reader)
        library.update(progress)
        return library

    def update(self, progress: Progress = lambda *_: None) -> None:
        listed = self.tree.listing().paths
        notice_decisions(self.reader, listed)
        self.updated = self.index.update(self._project_files(listed), list(self._records()), progress)

    def ask(self, question: Callable[[sqlite3.Connection], T]) -> T:
        """Whoever brought the index up to date also has it built again if it turns out to be damaged."""
        try:
            return self.index.ask(question)
        except NotBuilt:
            if self.updated is None:
                raise
            self.update()
            return self.index.ask(question)

    def rows(self, sql: str, *values: object) -> list[Any]:
        return self.ask(lambda db: db.execute(sql, values).fetchall())

    @cached_property
    def boards(self) -> Boards:
        return self.reader.nearby_boards(routed_only=True)

    @cached_property
    def claims(self) -> tuple[Standing, ...]:
        return claim_standings(self.reader, self.record_problems, here=True)

    @cached_property
    def unreadable(self) -> list[Problem]:
        """Damaged claims and policies: what they say is missing from every answer."""
        problems: list[Problem] = []
        self.reader.revisions(problems, nearby=True)
        read_policies(self.reader.primary, problems)
        return problems

    def problems(self) -> list[Problem]:
        """What went wrong in extensions: each cause once, with the first file that met it."""
        failures = "SELECT min(path), problem FROM files WHERE problem != '' GROUP BY problem LIMIT 20"
        rows, unsaved = self.rows(failures), self.index.unsaved
        return [
            *self.extensions.problems,
            *([Problem(".", 1, unsaved, ProblemCode.INDEX, warning=True)] if unsaved else ()),
            *(Problem(path, 1, text, ProblemCode.EXTENSION) for path, text in rows),
        ]

    def lines(self, path: str) -> list[str]:
        """A file as it may be shared. Empty if it may not be, or is no text."""
        try:
            data = b"" if self.index.privacy.hides(path) else self.tree.read(path) or b""
            too_much = is_binary(data) or len(data) > MAX_INDEXED_BYTES
            return [] if too_much else self.index.redacting.lines(split_lines(data))
        except Refusal:
            return []

    def refs(self, evidence: tuple[Pin, ...]) -> list[str]:
        return [WITHHELD if self.index.privacy.hides(pin.path) else pin.ref for pin in evidence]

    def claim_json(self, claim: Standing) -> Json:
        latest = claim.claim.latest
        about = {"id": claim.id, "kind": latest.kind, "status": claim.status, "trust": claim.trust}
        words = {"title": latest.title, "text": latest.text, "reviewer": latest.reviewer, "at": latest.at}
        return about | words | latest.period.to_json() | {"evidence": self.refs(latest.evidence)}

    def _project_files(self, listed: list[str]) -> list[str]:
        """Of an install, only its tickets and its docs about the project. Git may be ignoring the tickets."""
        if not self.boards.folder:
            return listed
        install = self.boards.path("")
        own = (p for p in listed if not p.startswith(install) or _PROJECT_DOCS.match(p, len(install)))
        shelves = ("", *SHELVES) if self.boards.rules.has_ticket_files else SHELVES
        return [*own, *ticket_paths(self.tree, self.boards.install, shelves)]

    def _records(self) -> Iterator[IndexedRecord]:
        """A claim is stored as unsettled. Only whoever has just checked it may say better."""
        for claim in claims_from(self.reader.revisions([], nearby=True)):
            if not claim.withdrawn:
                latest = claim.latest
                yield IndexedRecord("claim", claim.id, latest.title, latest.text, "", Trust.UNSETTLED)
        for proposal in self.reader.proposals([]):
            if proposal.is_open:
                yield IndexedRecord(
                    "proposal", proposal.id, proposal.title, proposal.text, "", Trust.PROPOSED
                )
        for source in read_sources(self.tree, []):
            yield IndexedRecord("source", source.id, source.title, source.text, source.path, Trust.UNTRUSTED)
        for policy in read_policies(self.reader.primary, []):
            yield IndexedRecord("policy", policy.path, "; ".join(policy.directives), "", "", Trust.DOCUMENTED)
