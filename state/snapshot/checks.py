"""The slow part of a snapshot: doc freshness, board checks, evidence and the ledger."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from ctx_tui.state.boards.checks import BoardChecks, BoardFinding
from ctx_tui.state.boards.local_mail import less_received
from ctx_tui.state.boards.model import Boards
from ctx_tui.state.boards.roles import read_registry
from ctx_tui.state.boards.ticket_checks import TicketChecks
from ctx_tui.state.gate.gates import running_agents
from ctx_tui.state.graph.descriptors import Node, NodeState
from ctx_tui.state.graph.graph import Graph
from ctx_tui.state.knowledge.claims import Claim, Revision, believed_at, claims_from
from ctx_tui.state.knowledge.evidence import evidence_verdicts
from ctx_tui.state.knowledge.sources import read_sources
from ctx_tui.state.knowledge.standing import Proofs, Standing, standings, tree_cited_by
from ctx_tui.state.repo import ledger
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.problems import Problem, ProblemCode
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.snapshot.docs_reader import Progress
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.state.snapshot.verdicts import Verdicts

Pause = Callable[[], object]
"""Called between small pieces of work, so that the app can let more urgent work go first."""


def full_snapshot(reader: Reader, *, with_docs: bool = True) -> Snapshot:
    quick = reader.quick_snapshot()
    verdicts = with_doc_verdicts(reader, Verdicts()) if with_docs else Verdicts()
    return replace(quick, verdicts=with_checks(reader, verdicts, quick))


def with_doc_verdicts(reader: Reader, earlier: Verdicts, progress: Progress | None = None) -> Verdicts:
    problems: list[Problem] = []
    try:
        docs = reader.docs(problems, progress)
    except Refusal as error:
        docs, problems = (), [Problem(".", 1, f"Docs cannot be checked. {error}", ProblemCode.GIT)]
    return replace(earlier, docs=docs, docs_left=0, doc_problems=tuple(problems))


def with_checks(reader: Reader, earlier: Verdicts, snapshot: Snapshot, pause: Pause = tuple) -> Verdicts:
    evidence = {}
    for proposal in (p for p in snapshot.proposals if p.is_open and not p.read_only):
        tree = reader.primary.sibling(proposal.cited_in)
        broken = (verdict for verdict in evidence_verdicts(tree, proposal.evidence) if not verdict.holds)
        if verdict := next(broken, None):
            evidence[proposal.id] = f"its evidence no longer holds: {verdict.reason}"
        elif not proposal.evidence:
            evidence[proposal.id] = "its evidence is missing"
    findings = list(_findings(reader, snapshot.at, pause))
    damage = reader.ledger(local=False).problems()
    read_sources(reader.tree(reader.workspace.root), damage)
    claims, nodes = claim_standings(reader, damage), _doubted_nodes(reader, snapshot, damage)
    return replace(
        earlier,
        problems=(*(finding.problem for finding in findings), *damage),
        repairable=sum(finding.repair is not None and not finding.problem.worktree for finding in findings)
        + _settleable(reader, snapshot),
        evidence=evidence,
        human=reader.human,
        claims=claims,
        nodes=nodes,
        complete=True,
    )


def _settleable(reader: Reader, snapshot: Snapshot) -> int:
    """How many files' merge conflicts `board repair` would settle, or narrow."""
    if not any(
        problem.code in (ProblemCode.DAMAGED, ProblemCode.UNREADABLE) for problem in snapshot.problems
    ):
        return 0
    from ctx_tui.state.merging.conflicts import settlements

    tree = reader.tree(reader.workspace.root)
    try:
        return sum(found.data is not None for found in settlements(tree, reader.own_boards(tree.root)))
    except Refusal:
        return 0  # Git's failure is reported by the checks that need it


def _doubted_nodes(reader: Reader, snapshot: Snapshot, problems: list[Problem]) -> tuple[Node, ...]:
    graph = Graph(reader.tree(reader.workspace.root), snapshot.boards.install)
    try:
        nodes = tuple(
            n
            for n in graph.nodes(described_only=True)
            if n.state in (NodeState.SEMANTICS_STALE, NodeState.RETIRED)
        )
    except Refusal as error:
        nodes, graph.problems = (), [Problem(graph.folder, 1, f"The graph cannot be checked. {error}")]
    problems += graph.problems
    return nodes


def claim_standings(reader: Reader, problems: list[Problem], *, here: bool = False) -> tuple[Standing, ...]:
    """Those of the whole clone, or with `here` those that our worktree sees, checked against its code."""
    own, unreadable = reader.tree(reader.workspace.root), list[Problem]()
    claims = claims_from(reader.revisions(unreadable, nearby=here))
    problems += unreadable
    labels = (
        {"", *(revision.worktree for claim in claims for revision in claim.revisions)} if claims else set()
    )
    proofs = Proofs([ledger.joined([ledger.verify(reader.tree_of(label)) for label in sorted(labels)])])

    def tree_of(claim: Claim) -> Checkout:
        return own if here else tree_cited_by(claim, reader.primary)

    return tuple(standings(claims, proofs, tree_of, [problem.path for problem in unreadable]))


def believed(reader: Reader, when: str, valid_at: str = "") -> list[Revision]:
    """What stood at that date, by the revisions that the ledger proves."""
    proofs = Proofs(ledger.verify(reader.tree(worktree.root)) for worktree in reader.workspace.worktrees())
    return believed_at(filter(proofs.proves, reader.revisions([])), when, valid_at)


def findings_in(reader: Reader, root: Path, now: datetime, pause: Pause = tuple) -> Iterator[BoardFinding]:
    tree, boards = reader.tree(root), less_received(reader.workspace.primary, reader.own_boards(root))
    if boards.folder is None or boards.read_only:
        return
    yield from BoardChecks(tree, boards, now, running_agents(reader.gates(), now)).run()
    checks = TicketChecks(tree, boards)
    for ticket in (ticket for ticket in boards.tickets if not ticket.shelf):
        pause()
        yield from checks.run(ticket)
    yield from map(BoardFinding, read_registry(tree, boards).problems)


def _findings(reader: Reader, now: datetime, pause: Pause) -> Iterator[BoardFinding]:
    """Of every worktree. A linked one reports only on what it has changed."""
    yield from findings_in(reader, reader.workspace.primary, now, pause)
    linked = reader.workspace.worktrees()[1:]
    boards = reader.boards() if linked else Boards()
    entries = (*boards.attention, *boards.closed, *boards.artifacts, *boards.roster, *boards.messages)
    rows = {(entry.worktree, entry.file, entry.line) for entry in entries}
    tickets = {(ticket.worktree, boards.path(ticket.path)) for ticket in boards.tickets}
    for worktree in linked:
        for finding in findings_in(reader, worktree.root, now, pause):
            problem = replace(finding.problem, worktree=worktree.label)
            if (worktree.label, problem.path, problem.line) in rows or (
                worktree.label,
                problem.path,
            ) in tickets:
                yield replace(finding, problem=problem)
