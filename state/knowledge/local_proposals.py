"""Proposals that indexing made. They stay in local state until decided, so that looking adds no file."""

from collections.abc import Sequence

from ctx_tui.state.knowledge.proposals import Proposal, parse_proposal
from ctx_tui.state.repo import locate
from ctx_tui.state.repo.tree import Tree

NAME = "noticed"
FOLDER = f"{locate.LOCAL}/{NAME}"


def read_local_proposals(primary: Tree, stored: Sequence[Proposal]) -> tuple[Proposal, ...]:
    """Less those that someone, here or in another clone, has dealt with."""
    known = {proposal.origin for proposal in stored}
    return tuple(p for p in primary.records(FOLDER, parse_proposal, []) if p.origin not in known)
