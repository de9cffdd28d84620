"""The attention board."""

from collections.abc import Iterator
from dataclasses import replace

from ctx_tui.app.tui.views.base import status_row
from ctx_tui.state.boards.model import file_name
from ctx_tui.state.boards.work import Work, all_work, waiting_for
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.widgets.row import Row


def _work_row(work: Work) -> Row:
    row = status_row(work.name, work, work.status, work.name, ", ".join(work.agents))
    return replace(row, since=work.updated, waiting=bool(waiting_for(work)))


def rows(snapshot: Snapshot) -> Iterator[Row]:
    yield from (_work_row(work) for work in all_work(snapshot.boards) if work.row)
    routed = {file_name(row.ticket) for row in snapshot.boards.attention}
    for claim in (claim for claim in snapshot.boards.issue_claims if file_name(claim.ticket) not in routed):
        title = f"#{claim.issue.rpartition('/')[2]} {claim['responsibility']}"
        yield replace(status_row(claim.key, claim, claim["claim"], title, claim.agent), since=claim.at)
