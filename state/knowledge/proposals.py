"""Proposals: statements about the project that wait for a person's review."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from ctx_tui.state.code.pin import Pin
from ctx_tui.state.knowledge.period import ALWAYS, Period
from ctx_tui.state.knowledge.states import ProposalStatus, StatementKind
from ctx_tui.state.knowledge.trust import Trust
from ctx_tui.state.repo import records
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.records import BadFile, Json
from ctx_tui.state.repo.times import parse_time
from ctx_tui.state.repo.tree import Tree
from ctx_tui.state.repo.vocabulary import Unlisted, read_word

FOLDER = ".ctx/proposals"
_OPTIONAL = ("kind", "topic", "replaces", "origin")


class ProposalReview(NamedTuple):
    status: ProposalStatus | Unlisted
    by: str
    at: str
    note: str = ""


@dataclass(frozen=True)
class Proposal:
    id: str
    title: str
    text: str
    author: str
    created_at: str
    evidence: tuple[Pin, ...]
    reviews: tuple[ProposalReview, ...] = ()
    worktree: str = field(default="", compare=False)
    kind: StatementKind | Unlisted = StatementKind.FACT
    topic: str = ""
    replaces: str = ""
    """The id of a proposal or a claim."""
    origin: str = ""
    """The decision record or the model that it came from, if no agent or person wrote it."""
    read_only: str = ""
    """Why it cannot be decided here."""
    made_in: str = ""
    """The worktree whose files it cites, if it is stored at home. That worktree may be gone."""
    period: Period = ALWAYS

    @property
    def cited_in(self) -> str:
        return self.worktree or self.made_in

    @property
    def subject(self) -> str:
        return subject_of(self.topic, self.title)

    @property
    def trust(self) -> Trust:
        """Whatever became of it: only the claim that it led to counts as approved."""
        return Trust.PROPOSED

    @property
    def key(self) -> str:
        return self.id

    @property
    def path(self) -> str:
        return f"{FOLDER}/{self.id}.json"

    @property
    def status(self) -> ProposalStatus | Unlisted:
        return self.reviews[-1].status if self.reviews else ProposalStatus.PENDING

    @property
    def is_open(self) -> bool:
        return self.status in (ProposalStatus.PENDING, ProposalStatus.DEFERRED)

    @property
    def needs_review(self) -> bool:
        return self.status is ProposalStatus.PENDING and not self.read_only

    @property
    def created(self) -> datetime | None:
        return parse_time(self.created_at)

    def to_json(self) -> Json:
        return {
            "id": self.id,
            "title": self.title,
            "text": self.text,
            "author": self.author,
            "created_at": self.created_at,
            **{name: getattr(self, name) for name in _OPTIONAL},
            "evidence": [pin.to_json() for pin in self.evidence],
            "reviews": [review._asdict() for review in self.reviews],
            **({"made_in": self.made_in} if self.made_in else {}),
            **self.period.to_json(),
        }


def subject_of(topic: str, title: str) -> str:
    """Two statements with the same subject compete."""
    return " ".join((topic or title).casefold().split()).rstrip(".")


def competitors(proposal: Proposal, proposals: Iterable[Proposal]) -> list[Proposal]:
    return [
        other
        for other in proposals
        if other.is_open
        and other.id != proposal.id
        and other.period.overlaps(proposal.period)
        and (other.subject == proposal.subject or (other.replaces and other.replaces == proposal.replaces))
    ]


def _parse_review(fields: object) -> ProposalReview:
    status, by, at, note = (records.field(fields, name, str) for name in ("status", "by", "at", "note"))
    return ProposalReview(read_word(ProposalStatus, status), by, at, note)


def parse_proposal(path: str, data: bytes) -> Proposal:
    fields = records.load(data)
    key, title, text, author, created = (
        records.field(fields, name, str) for name in ("id", "title", "text", "author", "created_at")
    )
    evidence = tuple(map(Pin.from_json, records.field(fields, "evidence", list)))
    reviews = tuple(map(_parse_review, records.field(fields, "reviews", list)))
    kind, topic, replaces, origin = (records.field(fields, name, str, "") for name in _OPTIONAL)
    proposal = Proposal(
        key,
        title,
        text,
        author,
        created,
        evidence,
        reviews,
        "",
        read_word(StatementKind, kind or StatementKind.FACT),
        topic,
        replaces,
        origin,
        made_in=records.field(fields, "made_in", str, ""),
        period=Period.from_json(fields),
    )
    if not path.endswith(f"/{key}.json") or "/" in key or not isinstance(proposal.status, ProposalStatus):
        raise BadFile("is not named after its id, or has an unknown status. Restore it from Git.")
    return proposal


def read_proposals(tree: Tree, problems: list[Problem]) -> tuple[Proposal, ...]:
    return tuple(sorted(tree.records(FOLDER, parse_proposal, problems), key=lambda p: (p.created_at, p.id)))
