"""Each kind of item that can be shown: what it is called, its detail, and its place in a file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from ctx_tui.state.boards.model import ArtifactRow, Entry, Message
from ctx_tui.state.boards.roles import Role, read_registry
from ctx_tui.state.boards.work import Work
from ctx_tui.state.code.pin import Pin
from ctx_tui.state.details import (
    artifacts,
    claims,
    docs,
    gate,
    graph,
    ledger,
    mail,
    policies,
    problems,
    prompts,
    proposals,
    roles,
    tickets,
    turns,
)
from ctx_tui.state.details.blocks import Block, Detail, Text, fields
from ctx_tui.state.details.topic import Topic
from ctx_tui.state.docs.finding import StaleName
from ctx_tui.state.docs.model import CheckedStatement, Doc
from ctx_tui.state.gate.gates import Gate
from ctx_tui.state.gate.prompts import Prompt
from ctx_tui.state.graph.descriptors import Node
from ctx_tui.state.knowledge.proposals import Proposal
from ctx_tui.state.knowledge.standing import Standing, tree_cited_by
from ctx_tui.state.policy.store import Policy
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.ledger import LedgerEntry
from ctx_tui.state.repo.logs import explained
from ctx_tui.state.repo.problem_groups import ProblemGroup
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.snapshot.inbox import FinishedTurn
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader

S = TypeVar("S")


@dataclass(frozen=True)
class Place:
    path: str
    line: int = 1


@dataclass(frozen=True)
class ItemKind(Generic[S]):
    of: type[S]
    noun: str
    detail: Callable[[Checkout, Snapshot, S], Detail]
    place: Callable[[Snapshot, S], Place | None] = lambda snapshot, subject: None


def _work_place(snapshot: Snapshot, work: Work) -> Place | None:
    if ticket := work.ticket:
        return Place(
            snapshot.boards.path(ticket.path), ticket.open_requests[-1].line if ticket.open_requests else 1
        )
    return Place(work.row.file, work.row.line) if work.row else None


def _row_place(snapshot: Snapshot, row: Entry) -> Place:
    return Place(row.file, row.line)


def _first_cited(evidence: Sequence[Pin]) -> Place | None:
    return next((Place(pin.path, pin.start or 1) for pin in evidence if pin.is_a_path), None)


_KINDS: Sequence[ItemKind[Any]] = (
    ItemKind[Work](Work, "a ticket", tickets.work_detail, _work_place),
    ItemKind[ArtifactRow](
        ArtifactRow,
        "an artifact",
        artifacts.artifact_detail,
        lambda snapshot, row: Place(snapshot.boards.path(row.path)),
    ),
    ItemKind[Message](
        Message, "a message", lambda _, snapshot, message: mail.message_detail(snapshot, message), _row_place
    ),
    ItemKind[Entry](
        Entry, "a row", lambda tree, _, row: Detail(row.key, (fields(*row.cells.items()),)), _row_place
    ),
    ItemKind[Gate](Gate, "an agent", gate.gate_detail),
    ItemKind[FinishedTurn](FinishedTurn, "a finished turn", turns.finished_detail),
    ItemKind[Prompt](Prompt, "a prompt", lambda _, snapshot, prompt: prompts.prompt_detail(snapshot, prompt)),
    ItemKind[Role](
        Role,
        "a role",
        lambda tree, snapshot, role: roles.role_detail(read_registry(tree, snapshot.boards), role),
        lambda snapshot, role: Place(snapshot.boards.path(role.path)),
    ),
    ItemKind[Doc](
        Doc,
        "a doc",
        lambda tree, _, doc: docs.prompt_doc_detail(tree, doc),
        lambda _, doc: Place(doc.path, doc.alarms[0].line if doc.alarms else 1),
    ),
    ItemKind[StaleName](
        StaleName,
        "a finding",
        lambda tree, _, finding: docs.finding_detail(tree, finding),
        lambda _, finding: Place(finding.doc, finding.line),
    ),
    ItemKind[CheckedStatement](
        CheckedStatement,
        "a statement",
        lambda tree, _, checked: docs.statement_detail(tree, checked),
        lambda _, checked: Place(checked.doc, checked.statement.start),
    ),
    ItemKind[Proposal](
        Proposal, "a proposal", proposals.proposal_detail, lambda _, proposal: _first_cited(proposal.evidence)
    ),
    ItemKind[Standing](
        Standing,
        "a claim",
        lambda tree, _, standing: claims.standing_detail(tree, standing),
        lambda _, standing: _first_cited(standing.claim.latest.evidence),
    ),
    ItemKind[Node](
        Node,
        "a graph node",
        lambda tree, _, node: graph.node_detail(tree, node),
        lambda _, node: Place(node.descriptor) if node.is_retired else Place(node.path, node.line),
    ),
    ItemKind[Topic](
        Topic,
        Topic.NOUN,
        lambda tree, _, topic: topic.detail(),
        lambda _, topic: Place(topic.path, topic.line) if topic.path else None,
    ),
    ItemKind[Policy](
        Policy, "a policy", lambda _, snapshot, policy: policies.policy_detail(snapshot, policy)
    ),
    ItemKind[ProblemGroup](
        ProblemGroup,
        "a group of problems",
        lambda tree, _, group: problems.problems_detail(group),
        lambda snapshot, group: place_of(snapshot, group.problems[0]),
    ),
    ItemKind[Problem](
        Problem,
        "a problem",
        lambda tree, _, problem: problems.problems_detail(ProblemGroup(problem.code, (problem,))),
        lambda _, problem: Place(problem.path, problem.line),
    ),
    ItemKind[LedgerEntry](LedgerEntry, "a ledger entry", lambda tree, _, entry: ledger.entry_detail(entry)),
)


def _kind(of: type) -> ItemKind[Any]:
    return next(kind for kind in _KINDS if issubclass(of, kind.of))


def noun_of(of: type) -> str:
    return of.NOUN if issubclass(of, Topic) else _kind(of).noun


def place_of(snapshot: Snapshot, subject: object) -> Place | None:
    return _kind(type(subject)).place(snapshot, subject)


def _tree(reader: Reader, subject: object) -> Checkout:
    """Citations resolve in the worktree that an item comes from."""
    if isinstance(subject, Proposal):
        return reader.primary.sibling(subject.cited_in)
    if isinstance(subject, Standing):
        return tree_cited_by(subject.claim, reader.primary)
    label = getattr(subject, "worktree", None)
    known = (tree.root for tree in reader.workspace.worktrees() if tree.label == label)
    return reader.tree(next(known, reader.workspace.root))


def describe(reader: Reader, snapshot: Snapshot, subject: object) -> Detail:
    return _guarded(lambda: _kind(type(subject)).detail(_tree(reader, subject), snapshot, subject))


def rest_of(detail: Detail) -> tuple[Block, ...]:
    return _guarded(lambda: Detail("", tuple(detail.rest() if detail.rest else ()))).blocks


def describe_fully(reader: Reader, snapshot: Snapshot, subject: object) -> Detail:
    detail = describe(reader, snapshot, subject)
    return detail.with_rest(rest_of(detail))


def _guarded(make: Callable[[], Detail]) -> Detail:
    try:
        return make()
    except Exception as error:  # one item's detail must not end the app
        return Detail("Cannot be shown", (Text(explained(error), "bad"),))


def before_accepting(reader: Reader, snapshot: Snapshot, works: Sequence[Work]) -> Detail:
    details = (tickets.readiness_detail(_tree(reader, each), snapshot, each) for each in works)
    return _guarded(lambda: Detail("", tuple(block for detail in details for block in detail.blocks)))


def file_to_open(reader: Reader, subject: object, place: Place) -> Path:
    tree = _tree(reader, subject)
    if tree.kind(place.path) is None:
        raise Refusal(f"{place.path} is not in this repository.")
    return tree.root / place.path
