"""Proposals, the open ones first."""

from collections.abc import Iterator
from dataclasses import replace

from ctx_tui.app.tui.views.base import status_row
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.widgets.row import Row


def rows(snapshot: Snapshot) -> Iterator[Row]:
    broken = snapshot.verdicts.evidence if snapshot.verdicts else {}
    for proposal in sorted(snapshot.proposals, key=lambda proposal: not proposal.is_open):
        row = status_row(
            proposal.id,
            proposal,
            proposal.status,
            proposal.title,
            broken.get(proposal.id, proposal.author) + (" · read-only" if proposal.read_only else ""),
        )
        yield replace(row, since=proposal.created, waiting=proposal.needs_review)
