"""What is wrong between the issue board and the attention board."""

from collections.abc import Iterator

from ctx_tui.state.boards.model import Boards, Entry, file_name
from ctx_tui.state.boards.states import TicketBackend
from ctx_tui.state.repo.problems import Problem, ProblemCode


def issue_problems(boards: Boards) -> Iterator[Problem]:
    def problem(entry: Entry, message: str) -> Problem:
        return Problem(entry.file, entry.line, message, ProblemCode.ISSUE_CLAIM, warning=True)

    if boards.rules.ticket_backend is not TicketBackend.GITHUB_CODEX_PLUGIN:
        return
    holders: dict[str, str] = {}
    for claim in boards.issue_claims:
        if not claim.issue:
            yield problem(claim, "This claim names no Issue. Give its whole address.")
        elif (
            claim.is_primary
            and (first := holders.setdefault(file_name(claim.issue), claim.agent)) != claim.agent
        ):
            yield problem(claim, f"{first} and {claim.agent} both hold {claim.issue}. Release one claim.")
    for row in (row for row in boards.attention if row.issue and row.agents):
        holder = holders.get(file_name(row.issue))
        if holder not in row.agents:
            held = f"{holder} holds its Issue" if holder else "nobody has a primary claim on its Issue"
            yield problem(row, f"{row.key} is assigned to {row.agents[0]}, but {held}. Assign it again.")
