"""The detail of any item."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ctx_tui.state.boards.model import ArtifactRow, Entry, Message
from ctx_tui.state.boards.roles import Role, read_registry
from ctx_tui.state.boards.work import Work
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
)
from ctx_tui.state.details.blocks import Detail, Text, fields
from ctx_tui.state.details.places import Place
from ctx_tui.state.details.topic import Topic
from ctx_tui.state.docs.model import CheckedStatement, Doc
from ctx_tui.state.gate.gates import Gate
from ctx_tui.state.gate.prompts import Prompt
from ctx_tui.state.graph.descriptors import Node
from ctx_tui.state.knowledge.proposals import Proposal
from ctx_tui.state.knowledge.standing import Standing
from ctx_tui.state.policy.store import Policy
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.ledger import LedgerEntry
from ctx_tui.state.repo.logs import explained
from ctx_tui.state.repo.problems import Problem, ProblemGroup
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader


def _tree(reader: Reader, subject: object) -> Checkout:
    """Citations resolve in the worktree that an item comes from."""
    label = getattr(subject, "worktree", None)
    known = (tree.root for tree in reader.workspace.worktrees() if tree.label == label)
    return reader.tree(next(known, reader.workspace.root))


def describe(reader: Reader, snapshot: Snapshot, subject: object) -> Detail:
    return _guarded(lambda: _describe(_tree(reader, subject), snapshot, subject))


def _guarded(make: Callable[[], Detail]) -> Detail:
    try:
        return make()
    except Exception as error:  # one item's detail must not end the app
        return Detail("Cannot be shown", (Text(explained(error), "bad"),))


def before_accepting(reader: Reader, snapshot: Snapshot, works: Sequence[Work]) -> Detail:
    details = (tickets.readiness_detail(_tree(reader, each), snapshot, each) for each in works)
    return _guarded(lambda: Detail("", tuple(block for detail in details for block in detail.blocks)))


def _describe(tree: Checkout, snapshot: Snapshot, subject: object) -> Detail:
    match subject:
        case Work():
            return tickets.work_detail(tree, snapshot, subject)
        case ArtifactRow():
            return artifacts.artifact_detail(tree, snapshot, subject)
        case Message():
            return mail.message_detail(snapshot, subject)
        case Entry():
            return Detail(subject.key, (fields(*subject.cells.items()),))
        case Gate():
            return gate.gate_detail(tree, snapshot, subject)
        case Prompt():
            return prompts.prompt_detail(snapshot, subject)
        case Role():
            return roles.role_detail(read_registry(tree, snapshot.boards), subject)
        case Doc():
            return docs.doc_detail(tree, subject)
        case CheckedStatement():
            return docs.statement_detail(tree, subject)
        case Proposal():
            return proposals.proposal_detail(tree, snapshot, subject)
        case Standing():
            return claims.standing_detail(tree, subject)
        case Node():
            return graph.node_detail(tree, subject)
        case Topic():
            return subject.detail()
        case Policy():
            return policies.policy_detail(snapshot, subject)
        case ProblemGroup():
            return problems.problems_detail(subject)
        case Problem():
            return problems.problems_detail(ProblemGroup(subject.code, (subject,)))
        case LedgerEntry():
            return ledger.entry_detail(subject)
    raise TypeError(f"no detail for {type(subject).__name__}")


def file_to_open(reader: Reader, subject: object, place: Place) -> Path:
    tree = _tree(reader, subject)
    if tree.kind(place.path) is None:
        raise Refusal(f"{place.path} is not in this repository.")
    return tree.root / place.path
