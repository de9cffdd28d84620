"""The steps of running the checks, and of handing a failure to the agent. A landing shares some."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from ctx_tui.app.tui.screens.job import ENTER, ESCAPE, JobDialog, Question
from ctx_tui.state.actions import review as review_actions
from ctx_tui.state.actions import review_checks
from ctx_tui.state.actions.context import Context
from ctx_tui.state.details.blocks import Block, Checks, Heading, Text
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.text import safe
from ctx_tui.state.review import approval
from ctx_tui.state.review.running import Cancelled
from ctx_tui.state.review.runs import Result
from ctx_tui.state.review.target import ReviewTarget
from ctx_tui.state.snapshot.review import Review, read_review

if TYPE_CHECKING:
    from ctx_tui.app.tui.app import CtxApp

HAND_BACK = "r"


def new_commands(commands: Sequence[str]) -> list[Block]:
    warning = Text("\n".join(f"$ {command}" for command in commands), "warn")
    return [Heading("New to you in this clone, and run with your rights"), warning] if commands else []


def tell(app: "CtxApp", text: str) -> None:
    app.notify(safe(text), markup=False, timeout=4)


async def hand_back(app: "CtxApp", target: ReviewTarget, request: str) -> None:
    def send(context: Context) -> Plan:
        return review_actions.send(context, read_review(app.reader, context.boards, target), request)

    await app.runner.write(send)


def offer_to_agent(target: ReviewTarget) -> dict[str, str]:
    return {HAND_BACK: f"hand it to {target.agents[0]}"} if target.agents else {}


async def run_checks(app: "CtxApp", review: Review, dialog: JobDialog) -> None:
    context, target = await asyncio.to_thread(Context.of_human, app.reader), review.target
    commands, title = review_checks.commands_for(context, review), f"Checks of {target.ticket or target.name}"
    if new := approval.unapproved(context.workspace, commands):
        if (
            await dialog.ask(Question(title, new_commands(new), {ENTER: "approve and run", ESCAPE: "cancel"}))
            != ENTER
        ):
            return
        approval.approve(context.workspace, new)
    try:
        runs = await dialog.follow(title, partial(review_checks.run_checks, context, review, commands))
    except Cancelled:
        tell(app, "The checks were cancelled.")
        return
    results = Checks(tuple((run.result is Result.PASSED, f"{run.command}: {run.result}") for run in runs))
    failed = [run for run in runs if run.result is not Result.PASSED]
    choices = offer_to_agent(target) if failed else {ENTER: "close"}
    if await dialog.ask(Question(title, [results], choices)) == HAND_BACK:
        await hand_back(app, target, review_checks.request_to_fix(failed))
