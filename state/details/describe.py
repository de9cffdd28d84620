"""The detail of any item."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ctx_tui.state.boards.model import Artifact, Entry, Message
from ctx_tui.state.boards.roles import Role, read_registry
from ctx_tui.state.boards.work import Work
from ctx_tui.state.details import agents, graph, knowledge, review, upkeep, work
from ctx_tui.state.details.blocks import Detail, Text, fields
from ctx_tui.state.details.places import Place
from ctx_tui.state.details.problem_groups import ProblemGroup
from ctx_tui.state.details.topic import Topic
from ctx_tui.state.docs.model import CheckedClaim, Doc
from ctx_tui.state.gate.gates import Gate
from ctx_tui.state.gate.prompts import Prompt
from ctx_tui.state.graph.descriptors import Node
from ctx_tui.state.knowledge.proposals import Proposal
from ctx_tui.state.knowledge.standing import Standing
from ctx_tui.state.policy.store import Policy
from ctx_tui.state.reader import Reader
from ctx_tui.state.repo import ledger
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.logs import explained
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.snapshot import Snapshot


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
    details = (work.readiness_detail(_tree(reader, each), snapshot, each) for each in works)
    return _guarded(lambda: Detail("", tuple(block for detail in details for block in detail.blocks)))


def _describe(tree: Checkout, snapshot: Snapshot, subject: object) -> Detail:
    match subject:
        case Work():
            return work.work_detail(tree, snapshot, subject)
        case Artifact():
            return work.artifact_detail(tree, snapshot, subject)
        case Message():
            return work.message_detail(snapshot, subject)
        case Entry():
            return Detail(subject.key, (fields(*subject.cells.items()),))
        case Gate():
            return agents.gate_detail(tree, snapshot, subject)
        case Prompt():
            return agents.prompt_detail(snapshot, subject)
        case Role():
            return agents.role_detail(read_registry(tree, snapshot.boards), subject)
        case Doc():
            return knowledge.doc_detail(tree, subject)
        case CheckedClaim():
            return knowledge.claim_detail(tree, subject)
        case Proposal():
            return review.proposal_detail(tree, snapshot, subject)
        case Standing():
            return review.standing_detail(tree, subject)
        case Node():
            return graph.node_detail(tree, subject)
        case Topic():
            return subject.detail()
        case Policy():
            return knowledge.policy_detail(snapshot, subject)
        case ProblemGroup():
            return upkeep.problems_detail(subject)
        case Problem():
            return upkeep.problems_detail(ProblemGroup(subject.code, (subject,)))
        case ledger.Entry():
            return upkeep.entry_detail(subject)
    raise TypeError(f"no detail for {type(subject).__name__}")


def file_to_open(reader: Reader, subject: object, place: Place) -> Path:
    tree = _tree(reader, subject)
    if tree.kind(place.path) is None:
        raise Refusal(f"{place.path} is not in this repository.")
    return tree.root / place.path
