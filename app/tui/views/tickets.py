"""The attention board."""

from collections.abc import Iterator
from dataclasses import replace

from ctx_tui.app.tui.views.base import status_row
from ctx_tui.state.boards.work import Work, all_work, waiting_for
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.widgets.row import Row


def _work_row(work: Work) -> Row:
    row = status_row(work.name, work, work.status, work.name, ", ".join(work.agents))
    return replace(row, since=work.updated, waiting=bool(waiting_for(work)))


def rows(snapshot: Snapshot) -> Iterator[Row]:
    yield from (_work_row(work) for work in all_work(snapshot.boards) if work.row)
