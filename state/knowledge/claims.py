"""Claims: what a person has approved. Each revision is a file that never changes, so that branches merge."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from ctx_tui.state.code.pin import Pin
from ctx_tui.state.knowledge.period import ALWAYS, Period, typed_moment
from ctx_tui.state.knowledge.proposals import subject_of
from ctx_tui.state.knowledge.states import RevisionAction, StatementKind
from ctx_tui.state.repo import records
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.records import BadFile, Json
from ctx_tui.state.repo.times import EPOCH, parse_time
from ctx_tui.state.repo.tree import Tree
from ctx_tui.state.repo.vocabulary import Unlisted, read_word

FOLDER = ".ctx/claims"

_TEXTS = (
    "id",
    "claim",
    "action",
    "kind",
    "title",
    "topic",
    "text",
    "author",
    "reviewer",
    "at",
    "note",
    "proposal",
)


@dataclass(frozen=True)
class Revision:
    id: str
    claim: str
    action: RevisionAction
    kind: StatementKind | Unlisted
    title: str
    topic: str
    text: str
    author: str
    reviewer: str
    at: str
    note: str = ""
    proposal: str = ""
    evidence: tuple[Pin, ...] = ()
    follows: tuple[str, ...] = ()
    worktree: str = field(default="", compare=False)
    made_in: str = ""
    """The worktree whose files it cited, if it is stored at home."""
    period: Period = ALWAYS

    def contradicts(self, other: "Revision") -> bool:
        """Of two on one subject."""
        return self.text != other.text and self.period.overlaps(other.period)

    @property
    def cited_in(self) -> str:
        return self.worktree or self.made_in

    @property
    def key(self) -> str:
        return self.id

    @property
    def path(self) -> str:
        return f"{FOLDER}/{self.id}.json"

    @property
    def moment(self) -> datetime:
        return parse_time(self.at) or EPOCH

    @property
    def digest(self) -> str:
        """The ledger keeps it, which is what proves that a person approved these very words."""
        return hashlib.sha256(json.dumps(self.to_json(), sort_keys=True).encode()).hexdigest()[:32]

    def to_json(self) -> Json:
        texts = {name: getattr(self, name) for name in _TEXTS}
        texts |= {"made_in": self.made_in} if self.made_in else {}  # absent, so that older digests hold
        texts |= self.period.to_json()
        return texts | {"evidence": [pin.to_json() for pin in self.evidence], "follows": list(self.follows)}

    @classmethod
    def from_json(cls, fields: object) -> "Revision":
        texts = {name: records.field(fields, name, str) for name in _TEXTS}
        action = read_word(RevisionAction, texts.pop("action"))
        if not isinstance(action, RevisionAction) or parse_time(texts["at"]) is None:
            raise BadFile("has an unknown action, or no date. Restore it from Git.")
        return cls(
            action=action,
            kind=read_word(StatementKind, texts.pop("kind")),
            **texts,
            evidence=tuple(map(Pin.from_json, records.field(fields, "evidence", list))),
            follows=records.strings(fields, "follows"),
            made_in=records.field(fields, "made_in", str, ""),
            period=Period.from_json(fields),
        )


@dataclass(frozen=True)
class Claim:
    id: str
    revisions: tuple[Revision, ...]
    """Oldest first."""

    @property
    def latest(self) -> Revision:
        return self.revisions[-1]

    @property
    def heads(self) -> list[Revision]:
        """More than one if two branches each revised it."""
        followed = {earlier for revision in self.revisions for earlier in revision.follows}
        return [revision for revision in self.revisions if revision.id not in followed] or [self.latest]

    @property
    def sides(self) -> list[Revision]:
        """The words that could be kept, newest first."""
        return [head for head in reversed(self.heads) if head.action is not RevisionAction.WITHDRAW] or [
            self.latest
        ]

    @property
    def withdrawn(self) -> bool:
        return all(head.action is RevisionAction.WITHDRAW for head in self.heads)

    @property
    def is_forked(self) -> bool:
        return (
            len({(head.text, head.period, head.action is RevisionAction.WITHDRAW) for head in self.heads}) > 1
            and not self.withdrawn
        )

    @property
    def subject(self) -> str:
        return subject_of(self.latest.topic, self.latest.title)

    @property
    def worktree(self) -> str:
        return self.latest.worktree


def parse_revision(path: str, data: bytes) -> Revision:
    revision = Revision.from_json(records.load(data))
    if revision.path != path:
        raise BadFile("is not named after its id. Restore it from Git.")
    return revision


def read_revisions(tree: Tree, problems: list[Problem]) -> tuple[Revision, ...]:
    return tuple(tree.records(FOLDER, parse_revision, problems))


def believed_at(revisions: Iterable[Revision], when: str, valid_at: str = "") -> list[Revision]:
    """The latest revision of each claim that stood `when`, or now. With `valid_at`, those for that time."""
    known_by = typed_moment(when) if when else None
    about = typed_moment(valid_at) if valid_at else None
    claims = claims_from(r for r in revisions if known_by is None or r.moment <= known_by)
    return [c.latest for c in claims if not c.withdrawn and (about is None or c.latest.period.covers(about))]


def claims_from(revisions: Iterable[Revision]) -> list[Claim]:
    groups: dict[str, list[Revision]] = {}
    for revision in revisions:
        groups.setdefault(revision.claim, []).append(revision)
    claims = (Claim(key, _in_order(group)) for key, group in groups.items())
    return sorted(claims, key=lambda claim: (claim.revisions[0].moment, claim.id))


def _in_order(revisions: Sequence[Revision]) -> tuple[Revision, ...]:
    """Each after those that it follows, whatever the clocks said."""
    waiting, ordered = {r.id: r for r in sorted(revisions, key=lambda r: (r.moment, r.id))}, []
    while waiting:
        ready = (key for key, revision in waiting.items() if waiting.keys().isdisjoint(revision.follows))
        ordered.append(waiting.pop(next(ready, next(iter(waiting)))))
    return tuple(ordered)
