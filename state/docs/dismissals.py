"""A dismissal says that a finding is not a problem. It is tracked, so it holds for the whole team."""

from collections.abc import Iterable
from datetime import datetime

from ctx_tui.state.docs.finding import StaleName
from ctx_tui.state.repo import records, times
from ctx_tui.state.repo.plan import Draft
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.records import field
from ctx_tui.state.repo.tree import Tree

FOLDER = ".ctx/dismissals"

_Key = tuple[str, str, str]
"""The doc, the name, and a digest of the words around it."""


class Dismissals:
    def __init__(self, keys: Iterable[_Key]) -> None:
        self._keys = set(keys)

    def covers(self, finding: StaleName) -> bool:
        return (finding.doc, finding.name, finding.context) in self._keys


def _parse(path: str, data: bytes) -> list[_Key]:
    listed = field(records.load(data), "findings", list)
    return [
        (field(each, "doc", str), field(each, "name", str), field(each, "context", str)) for each in listed
    ]


def read_dismissals(tree: Tree, problems: list[Problem]) -> Dismissals:
    return Dismissals(key for keys in tree.records(FOLDER, _parse, problems) for key in keys)


def write_dismissal(draft: Draft, findings: Iterable[StaleName], reason: str, now: datetime) -> None:
    listed = [{"doc": f.doc, "name": f.name, "context": f.context, "line": f.line} for f in findings]
    fields = {"by": draft.actor.name, "at": times.stamp(now), "reason": reason, "findings": listed}
    draft.write(draft.root / FOLDER / f"{records.dated_id(now)}.json", records.dump(fields))
