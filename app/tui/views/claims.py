"""Approved claims."""

from collections.abc import Iterator
from dataclasses import replace

from ctx_tui.app.tui.views.base import status_row
from ctx_tui.state.knowledge.states import ClaimStatus
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.widgets.row import Row


def rows(snapshot: Snapshot) -> Iterator[Row]:
    for claim in sorted(
        snapshot.claims, key=lambda claim: (not claim.needs_review, claim.status is ClaimStatus.WITHDRAWN)
    ):
        row = status_row(claim.id, claim, claim.status, claim.title, claim.reason or claim.claim.latest.text)
        yield replace(row, since=claim.since, waiting=claim.needs_review)
