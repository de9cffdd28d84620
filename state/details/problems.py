"""The detail of a group of problems."""

from ctx_tui.state.details.blocks import Detail, Heading, Text
from ctx_tui.state.repo.problem_groups import ProblemGroup
from ctx_tui.state.repo.problems import location


def problems_detail(group: ProblemGroup) -> Detail:
    blocks = (block for p in group.problems for block in (Heading(location(p)), Text(p.message)))
    return Detail(group.title, tuple(blocks))
