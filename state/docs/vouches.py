"""A vouch says that someone read statements against the code, and pins what they cited."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from ctx_tui.state.code.pin import Pin
from ctx_tui.state.docs.statements import Statement
from ctx_tui.state.repo import records, times
from ctx_tui.state.repo.plan import Draft
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.records import field
from ctx_tui.state.repo.tree import Tree

FOLDER = ".ctx/vouches"
ANY_STATEMENT = "*"


@dataclass(frozen=True)
class Vouch:
    id: str
    doc: str
    revision: int
    """Orders a doc's vouches without trusting any clock."""
    by: str
    human: bool
    at: str
    statements: Mapping[str, tuple[Pin, ...]]

    @property
    def is_carried(self) -> bool:
        """It only carries earlier pins over to rewritten citations, and vouches for nothing new."""
        return ANY_STATEMENT in self.statements


def _parse(path: str, data: bytes) -> Vouch:
    fields = records.load(data)
    statements = field(fields, "claims", dict)
    pins = {key: tuple(map(Pin.from_json, field(statements, key, list))) for key in statements}
    doc, by, at = (field(fields, name, str) for name in ("doc", "by", "at"))
    return Vouch(path, doc, field(fields, "revision", int), by, field(fields, "human", bool), at, pins)


class DocVouches:
    """The latest word on each citation of one doc."""

    def __init__(self, vouches: Sequence[Vouch] = ()) -> None:
        self.revision = max((vouch.revision for vouch in vouches), default=0)
        self.statements = {key for vouch in vouches for key in vouch.statements}
        self.is_vouched = any(not vouch.is_carried for vouch in vouches)
        self._latest: dict[tuple[str, str], tuple[Vouch, list[Pin]]] = {}
        for vouch in sorted(vouches, key=lambda vouch: (vouch.revision, vouch.id)):
            for key, pins in vouch.statements.items():
                for ref in {pin.ref for pin in pins}:
                    self._latest[key, ref] = self._latest[ANY_STATEMENT, ref] = (
                        vouch,
                        [p for p in pins if p.ref == ref],
                    )

    def exact(self, statement: str, ref: str) -> tuple[Vouch, list[Pin]] | None:
        return self._latest.get((statement, ref))

    def find(self, statement: str, ref: str) -> tuple[Vouch, list[Pin]] | None:
        """A reworded statement keeps its citation's last pin: editing a sentence does not vouch for it."""
        return self.exact(statement, ref) or self.exact(ANY_STATEMENT, ref)

    def covers(self, statement: Statement) -> bool:
        return statement.key in self.statements or any(
            self.find(statement.key, citation.text) for citation, _ in statement.citations()
        )


def read_vouches(tree: Tree, problems: list[Problem]) -> dict[str, DocVouches]:
    by_doc: dict[str, list[Vouch]] = {}
    for vouch in tree.records(FOLDER, _parse, problems):
        by_doc.setdefault(vouch.doc, []).append(vouch)
    return {doc: DocVouches(vouches) for doc, vouches in by_doc.items()}


def write_vouch(
    draft: Draft, doc: str, revision: int, statements: Mapping[str, Sequence[Pin]], now: datetime
) -> None:
    """Always a new file: Git would take a replaced one for a rename, and two branches would conflict."""
    fields = {"doc": doc, "revision": revision, "by": draft.actor.name, "human": draft.actor.human}
    pins = {key: [pin.to_json() for pin in pins] for key, pins in statements.items()}
    data = records.dump({**fields, "at": times.stamp(now), "claims": pins})
    draft.write(draft.root / FOLDER / f"{records.dated_id(now)}.json", data)
