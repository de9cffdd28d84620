"""Accepting work. What was done on a branch of its own is landed first."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, cast

from ctx_tui.app.tui.actions.base import Action, Choice, outside_git
from ctx_tui.app.tui.actions.tickets import ACCEPT_ONLY
from ctx_tui.app.tui.screens.base import ActionScreen
from ctx_tui.state.boards.work import Work
from ctx_tui.state.details.review_spot import Spot
from ctx_tui.state.gate.gates import Gate, Presence
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.widgets.row import Row

if TYPE_CHECKING:
    from ctx_tui.app.tui.app import CtxApp
    from ctx_tui.state.review.target import ReviewTarget
    from ctx_tui.state.snapshot.review import Review


async def _only_accept(app: CtxApp, screen: ActionScreen, works: list[Work]) -> None:
    await app.runner.begin(screen, ACCEPT_ONLY, [Row(work.key, work, "", "", work.name) for work in works])


async def _land(app: CtxApp, target: ReviewTarget, work: Work | None, seen: Review | None = None) -> None:
    from ctx_tui.app.tui.landing_steps import LandingSteps
    from ctx_tui.app.tui.screens.job import JobDialog

    screen, landing = cast(ActionScreen, app.screen), LandingSteps(app, target, seen)

    async def closed(_: None) -> None:
        if work and landing.wants_only_to_accept:
            await _only_accept(app, screen, [work])
            return
        if landing.has_landed and screen is not app.dashboard and screen.is_active:
            app.pop_screen()
        app.runner.dialog_closed()

    await app.push_screen(JobDialog(landing.title, app.look, landing.run), closed)


async def from_review(app: CtxApp, choice: Choice[Spot]) -> None:
    review = choice.item.review
    if review.work and not review.whole.span.onto:
        await _only_accept(app, cast(ActionScreen, app.screen), [review.work])
    else:
        await _land(app, review.target, review.work, review)


async def _accept(app: CtxApp, choice: Choice[Work]) -> None:
    from ctx_tui.state.snapshot.review_target import ReviewTargets

    snapshot = choice.snapshot
    if snapshot.in_git and len(choice.items) == 1:
        targets = ReviewTargets(app.reader.workspace, snapshot.boards, snapshot.gates)
        if (target := await asyncio.to_thread(targets.of_work, choice.item)).is_apart:
            await _land(app, target, choice.item)
            return
    await _only_accept(app, cast(ActionScreen, app.screen), list(choice.items))


async def _remove_worktrees(app: CtxApp, choice: Choice[object]) -> None:
    from ctx_tui.app.tui.landing_steps import REMOVAL_TITLE, remove_worktrees
    from ctx_tui.app.tui.screens.job import JobDialog

    await app.push_screen(JobDialog(REMOVAL_TITLE, app.look, partial(remove_worktrees, app)))


def _has_left_a_worktree(subject: object, snapshot: Snapshot) -> bool:
    return (
        isinstance(subject, Gate)
        and bool(subject.worktree)
        and subject.presence(snapshot.at) is Presence.GONE
    )


REMOVE_WORKTREES = Action[object](
    id="worktree.remove",
    label="remove worktrees",
    help="Remove the worktrees whose work has landed",
    run=_remove_worktrees,
    why_not=outside_git,
    offered=_has_left_a_worktree,
)
ACCEPT: Action[Work] = replace(ACCEPT_ONLY, form=None, run=_accept)
