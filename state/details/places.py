"""The place in a file that an item stands for."""

from dataclasses import dataclass

from ctx_tui.state.boards.model import ArtifactRow, Entry
from ctx_tui.state.boards.roles import Role
from ctx_tui.state.boards.work import Work
from ctx_tui.state.details.topic import Topic
from ctx_tui.state.docs.model import CheckedStatement, Doc
from ctx_tui.state.graph.descriptors import Node
from ctx_tui.state.knowledge.proposals import Proposal
from ctx_tui.state.knowledge.standing import Standing
from ctx_tui.state.repo.problems import Problem, ProblemGroup
from ctx_tui.state.snapshot.model import Snapshot


@dataclass(frozen=True)
class Place:
    path: str
    line: int = 1


def place_of(snapshot: Snapshot, subject: object) -> Place | None:
    match subject:
        case Work(ticket=ticket) if ticket:
            return Place(
                snapshot.boards.path(ticket.path),
                ticket.open_requests[-1].line if ticket.open_requests else 1,
            )
        case Work(row=row) if row:
            return Place(row.file, row.line)
        case ArtifactRow():
            return Place(snapshot.boards.path(subject.path))
        case Entry():
            return Place(subject.file, subject.line)
        case Doc():
            return Place(subject.path, subject.suspects[0].statement.start if subject.suspects else 1)
        case CheckedStatement():
            return Place(subject.doc, subject.statement.start)
        case Proposal(evidence=[pin, *_]):
            return Place(pin.path, pin.start or 1)
        case Standing() if subject.claim.latest.evidence:
            return Place((pin := subject.claim.latest.evidence[0]).path, pin.start or 1)
        case Node():
            return Place(subject.descriptor) if subject.is_retired else Place(subject.path, subject.line)
        case Topic(path=path) if path:
            return Place(path, subject.line)
        case Role():
            return Place(snapshot.boards.path(subject.path))
        case ProblemGroup():
            return place_of(snapshot, subject.problems[0])
        case Problem():
            return Place(subject.path, subject.line)
    return None
