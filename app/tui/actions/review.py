"""Opening a review, and all that is done in one. The screen and its rules load only when they are needed."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from ctx_tui.app.tui.actions import land
from ctx_tui.app.tui.actions.base import Action, Choice, outside_git
from ctx_tui.app.tui.actions.form import Answers, Form, Line, Prose
from ctx_tui.state.actions.context import Context
from ctx_tui.state.boards.work import Work
from ctx_tui.state.details.review_spot import CommentSpot, Spot
from ctx_tui.state.gate.gates import Gate
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.text import shorten
from ctx_tui.state.snapshot.inbox import FinishedTurn
from ctx_tui.state.snapshot.model import Snapshot

if TYPE_CHECKING:
    from ctx_tui.app.tui.app import CtxApp
    from ctx_tui.app.tui.screens.review import ReviewScreen


def _screen(app: CtxApp) -> ReviewScreen:
    return cast("ReviewScreen", app.screen)


async def _show(app: CtxApp, choice: Choice[object]) -> None:
    from ctx_tui.app.tui.screens.review import ReviewScreen
    from ctx_tui.state.snapshot.review import read_review
    from ctx_tui.state.snapshot.review_target import ReviewTargets

    snapshot, subject, workspace = choice.snapshot, choice.item_if_any, app.reader.workspace
    subject = subject.gate if isinstance(subject, FinishedTurn) else subject
    targets = ReviewTargets(workspace, snapshot.boards, snapshot.gates)
    find = (
        partial(targets.of, subject)
        if isinstance(subject, (Work, Gate))
        else partial(targets.of_worktree, workspace.here)
    )
    review = await asyncio.to_thread(lambda: read_review(app.reader, snapshot.boards, find()))
    await app.push_screen(ReviewScreen(app.reader, review, snapshot, app.look))


def _has_a_change(subject: object, snapshot: Snapshot) -> bool:
    return subject is None or isinstance(subject, (Work, Gate, FinishedTurn))


async def _mark(app: CtxApp, choice: Choice[Spot]) -> None:
    _screen(app).mark()


async def _comment(app: CtxApp, choice: Choice[Spot], *, on_file: bool = False) -> None:
    _screen(app).write_comment(lambda writer: writer.begin(on_file=on_file))


async def _check(app: CtxApp, choice: Choice[Spot]) -> None:
    from ctx_tui.app.tui.check_steps import run_checks
    from ctx_tui.app.tui.screens.job import JobDialog

    await app.push_screen(JobDialog("Checks", app.look, partial(run_checks, app, choice.item.review)))


def _send(choice: Choice[Spot]) -> Form:
    from ctx_tui.state.actions import review

    note, shown = Prose("Note (optional)"), choice.item.review
    return Form(lambda context, answers: review.send(context, shown, answers[note]), [note])


def _reply_form(choice: Choice[CommentSpot]) -> Form:
    from ctx_tui.state.actions import review

    text, name = Prose("Reply"), choice.item.placed.comment.id

    def plan(context: Context, answers: Answers) -> Plan:
        return review.reply(context, review.find_comment(context, name), answers[text], again=True)

    return Form(plan, [text], about=lambda reader: choice.item.detail())


async def _reply(app: CtxApp, choice: Choice[CommentSpot]) -> None:
    screen, placed = _screen(app), choice.item.placed
    if placed.comment.round:
        reply = Action[CommentSpot](
            id="review.reply", label="reply on", help="", on=(CommentSpot,), form=_reply_form
        )
        await app.runner.begin(screen, reply, screen.chosen)
    else:
        screen.write_comment(lambda writer: writer.edit(placed))


async def _resolve(app: CtxApp, choice: Choice[CommentSpot]) -> None:
    _screen(app).writer.resolve(choice.item.placed)


def _propose(choice: Choice[CommentSpot]) -> Form:
    from ctx_tui.state.actions import review

    spot, said = choice.item, choice.item.placed.comment.text
    title, text = Line("Title", shorten(said, 80), to_edit=True), Prose("Text", said)
    return Form(
        lambda context, answers: review.propose(
            context, spot.review, spot.placed, answers[title], answers[text]
        ),
        [title, text],
    )


ACTIONS: Sequence[Action[Any]] = (
    Action[object](
        id="review.show",
        label="review",
        help="Review the change of this ticket or agent, or else of this checkout",
        run=_show,
        why_not=outside_git,
        offered=_has_a_change,
    ),
    *(
        Action[Spot](id=id, label=label, help=help, on=(Spot,), run=run, on_dashboard=False)
        for id, label, help, run in (
            ("review.mark", "mark", "Mark the file as reviewed and go on, or take the mark away", _mark),
            ("review.comment", "comment", "Comment on the line or the range", _comment),
            ("review.comment-file", "comment", "Comment on the file", partial(_comment, on_file=True)),
            ("review.check", "check", "Run the project's checks here", _check),
            ("land", "land", "Accept the work, and land it", land.from_review),
        )
    ),
    Action[Spot](
        id="review.send",
        label="send",
        help="Send the comments as a round, and the ticket back",
        on=(Spot,),
        form=_send,
        on_dashboard=False,
    ),
    Action[CommentSpot](
        id="review.reply",
        label="reply",
        help="Reply, for the next round; or edit a draft",
        on=(CommentSpot,),
        run=_reply,
        on_dashboard=False,
    ),
    Action[CommentSpot](
        id="review.resolve",
        label="resolve",
        help="Resolve it or open it again; or delete a draft",
        on=(CommentSpot,),
        run=_resolve,
        on_dashboard=False,
    ),
    Action[CommentSpot](
        id="review.propose",
        label="propose",
        help="Turn it into a proposal that cites its code",
        on=(CommentSpot,),
        form=_propose,
        on_dashboard=False,
    ),
)
