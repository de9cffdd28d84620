"""Find what a command's argument names."""

import os
from collections.abc import Iterable, Sequence
from typing import TypeVar

from ctx_tui.state.actions.context import Context
from ctx_tui.state.boards.markup import fold
from ctx_tui.state.boards.model import Boards, file_name, path_in
from ctx_tui.state.boards.read import shelved_paths
from ctx_tui.state.boards.ticket import parse_ticket, slug_of
from ctx_tui.state.boards.work import Work, all_work
from ctx_tui.state.gate.gates import Gate
from ctx_tui.state.gate.states import GateState
from ctx_tui.state.knowledge.claims import Claim, claims_from
from ctx_tui.state.knowledge.proposals import Proposal
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.problems import Problem

T = TypeVar("T")


def _only(matches: Sequence[T], name: str, choices: Iterable[str], missing: str) -> T:
    if len(matches) > 1:
        raise Refusal(f"{name} could mean {' or '.join(choices)}. Use one of those.")
    if not matches:
        raise Refusal(missing)
    return matches[0]


def _damage(problems: Iterable[Problem], name: str) -> str:
    """Why the record that is named cannot be read, or ""."""
    return next((f"{p.path}: {p.message}" for p in problems if name and f"/{name}" in p.path), "")


def _named(boards: Boards, name: str) -> list[Work]:
    everything = list(all_work(boards))
    by_path = [work for work in everything if work.path == path_in(name) or work.key == name]
    by_name = [
        work
        for work in everything
        if fold(name) in (fold(work.name), fold(work.ticket.id if work.ticket else ""))
        or file_name(name) in (file_name(work.path), slug_of(work.path).lower())
    ]
    return list(
        {(work.path or work.name, work.worktree): work for work in reversed(by_path or by_name)}.values()
    )


def names_work(context: Context, name: str) -> bool:
    """Whether it names an open ticket."""
    return bool(_named(context.boards, name))


def find_work(context: Context, name: str) -> Work:
    """By work item, path, slug or id. Of copies that were edited by hand, a worktree means its own."""
    if context.boards.moved:
        raise Refusal(context.boards.moved)
    here = context.workspace.here.label
    matches = (_named(context.boards, name) or _shelved(context, name)) if name.strip() else []
    if len({work.path for work in matches}) == 1 and (here or not context.actor.human):
        matches = (
            [work for work in matches if work.worktree == here]
            or [w for w in matches if not w.worktree]
            or matches
        )
    choices = (f"{work.path} ({work.key})" for work in matches)
    return _only(matches, name, choices, f"There is no ticket {name}. `ctx-tui ticket list` shows them.")


def as_it_is_now(context: Context, shown: Work) -> Work:
    """The work as the context finds it. What was on screen may be older."""
    boards = context.reader.own_boards(context.root(shown.worktree), routed_only=shown.row is not None)
    same = (work for work in all_work(boards) if (work.name, work.path) == (shown.name, shown.path))
    return next(same, shown).placed(shown.worktree)


def _shelved(context: Context, name: str) -> list[Work]:
    for worktree in context.workspace.worktrees():
        tree = context.reader.tree(worktree.root)
        paths = shelved_paths(tree, context.boards.install).items()
        wanted = (path for key, path in paths if key == file_name(name) or fold(slug_of(path)) == fold(name))
        if tickets := list(filter(None, (tree.parsed(path, parse_ticket) for path in wanted))):
            return [Work(ticket).placed(worktree.label) for ticket in tickets]
    return []


def find_gate(context: Context, name: str) -> Gate:
    """By its current id, or by the name of a running agent."""
    gates = context.reader.gates()
    for gate in gates:
        if name in gate.past_ids:
            why = gate.reason or "it has asked again"
            raise Refusal(
                f"Request {name} no longer stands: {why}. The gate of {gate.agent} is now {gate.id}."
            )
    matches = [g for g in gates if g.id == name] or [
        g for g in gates if g.agent == name and g.state is not GateState.ENDED
    ]
    return _only(
        matches, name, (g.id for g in matches), f"There is no gate {name}. `ctx-tui gate list` shows them."
    )


def find_proposal(context: Context, name: str) -> Proposal:
    """By its id, or by a unique start of it."""
    problems: list[Problem] = []
    matches = [p for p in context.reader.proposals(problems) if name and p.id.startswith(name)]
    here = [proposal for proposal in matches if proposal.worktree == context.workspace.here.label]
    if len({proposal.id for proposal in matches}) == 1:
        return (here or matches)[0]
    missing = _damage(problems, name) or f"There is no proposal {name}. `ctx-tui proposal list` shows them."
    return _only(matches, name, (proposal.id for proposal in matches), missing)


def find_claim(context: Context, name: str) -> Claim:
    """By its id, a unique start of it, or the id of a proposal that it came from."""
    problems: list[Problem] = []
    matches = [
        claim
        for claim in claims_from(context.reader.revisions(problems))
        if name and (claim.id.startswith(name) or any(r.proposal == name for r in claim.revisions))
    ]
    missing = _damage(problems, name) or f"There is no claim {name}. `ctx-tui claim list` shows them."
    return _only(matches, name, (claim.id for claim in matches), missing)


def repo_path(context: Context, name: str) -> str:
    """A path as the user typed it, made relative to the worktree. "" is its root."""
    path = os.path.relpath(context.workspace.start / name, context.workspace.root).replace(os.sep, "/")
    return "" if path == "." else path


def start_folder(context: Context) -> str:
    """The folder that the command was run in, relative to its worktree."""
    return repo_path(context, ".")
