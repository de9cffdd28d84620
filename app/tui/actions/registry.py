"""The list of actions. Where several share a key, the first that can be taken is meant."""

from collections.abc import Sequence
from typing import Any

from ctx_tui.app.tui.actions import (
    agents,
    artifacts,
    claims,
    docs,
    gate,
    graph,
    land,
    mail,
    packs,
    policies,
    project,
    proposals,
    review,
    tickets,
)
from ctx_tui.app.tui.actions.base import Action, obstacle
from ctx_tui.state.snapshot.model import Snapshot

ACTIONS: Sequence[Action[Any]] = (
    *gate.ACTIONS,
    land.ACCEPT,
    *tickets.DECISIONS,
    agents.REPLY,
    *review.ACTIONS,
    *agents.ACTIONS,
    *proposals.ACTIONS,
    *claims.ACTIONS,
    *graph.ACTIONS,
    *packs.ACTIONS,
    *docs.ACTIONS,
    *mail.ACTIONS,
    *tickets.PLANNING,
    *artifacts.ACTIONS,
    *policies.ACTIONS,
    land.REMOVE_WORKTREES,
    *project.ACTIONS,
)


def actions_of(offers: Sequence[str] | None) -> list[Action[Any]]:
    """Those of a screen with these `OFFERS`."""
    if offers is None:
        return [action for action in ACTIONS if action.on_dashboard]
    return [action for action in ACTIONS if action.id in offers]


def on_offer(
    subjects: Sequence[object], snapshot: Snapshot, offers: Sequence[str] | None = None
) -> list[Action[Any]]:
    """What the footer shows."""
    first = subjects[0] if subjects else None
    return [
        action
        for action in actions_of(offers)
        if action.key and not obstacle(action, subjects, snapshot) and action.offered(first, snapshot)
    ]
