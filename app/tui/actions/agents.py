"""Starting agents, going to them, and replying to their finished turns."""

from __future__ import annotations

import asyncio
import os
import shlex
import subprocess
from contextlib import suppress
from typing import TYPE_CHECKING

from textual.app import SuspendNotSupported

from ctx_tui.app.tui.actions.base import Action, Choice, outside_git
from ctx_tui.app.tui.actions.form import Form, Line, Prose, asking, confirming
from ctx_tui.app.tui.actions.tickets import not_open
from ctx_tui.app.tui.suspend import suspended
from ctx_tui.state.actions import agents, mail, prompts
from ctx_tui.state.actions.context import Context
from ctx_tui.state.boards.states import TicketStatus
from ctx_tui.state.boards.work import Work
from ctx_tui.state.gate import tmux
from ctx_tui.state.gate.gates import Gate, Presence
from ctx_tui.state.gate.prompts import Prompt, Verdict
from ctx_tui.state.hosts.detect import installed_hosts
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.repo import change
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.snapshot.inbox import FinishedTurn
from ctx_tui.state.snapshot.model import Snapshot

if TYPE_CHECKING:
    from ctx_tui.app.tui.app import CtxApp

OfAgent = Gate | FinishedTurn | Prompt | Work
_NOT_BEGUN = (TicketStatus.DRAFT, TicketStatus.READY)


def _name_of(subject: OfAgent) -> str:
    if isinstance(subject, Work):
        return next(iter(subject.agents), "")
    return subject.gate.agent if isinstance(subject, FinishedTurn) else subject.agent


def _running(subject: OfAgent, snapshot: Snapshot) -> list[Gate]:
    named = (each for each in snapshot.gates if each.answers_to(_name_of(subject)))
    return [each for each in named if each.presence(snapshot.at) is not Presence.GONE]


def _may_have_a_pane(subject: OfAgent, snapshot: Snapshot) -> bool:
    """A host that has just been started runs no hook until its first dialogs are answered."""
    name = _name_of(subject)
    if name and not any(each.answers_to(name) for each in snapshot.gates):
        return bool(snapshot.config.hosts and tmux.own_socket())
    return any(each.seat.pane for each in _running(subject, snapshot))


def _reply(choice: Choice[FinishedTurn | Gate]) -> Form:
    name = _name_of(choice.item)
    return asking(Prose("Reply"), lambda context, text: mail.send(context, name, text), with_detail=True)


def _start(choice: Choice[Work]) -> Form:
    snapshot, work = choice.snapshot, choice.item
    lately = (each.host for each in reversed(snapshot.gates))
    known = dict.fromkeys((*lately, *snapshot.config.hosts, *HOSTS))
    installed = sorted(installed_hosts(), key=list(known).index)
    host, name = Line("Host", "".join(installed[:1]), installed, is_choice=True), Line("Name (optional)")
    return Form(
        lambda context, answers: agents.start(context, work, answers[host], answers[name]),
        [host, name],
        with_detail=True,
    )


def _go(app: CtxApp, name: str, snapshot: Snapshot) -> list[str]:
    """A dialog that our hook hides comes back, as that is what the human goes there for."""
    attach, workspace = agents.jump(app.reader, name), app.reader.workspace
    for prompt in snapshot.prompts:
        if prompt.agent == name and prompt.hides_dialog and not prompt.in_terminal:
            with suppress(Refusal):  # its hook has seen the human arrive
                change.apply(
                    workspace, prompts.answer(Context.of_human(app.reader), prompt, Verdict.HANDED_BACK)
                )
    return attach


async def _jump(app: CtxApp, choice: Choice[OfAgent]) -> None:
    if attach := await asyncio.to_thread(_go, app, _name_of(choice.item), choice.snapshot):
        try:
            with suspended(app):
                subprocess.run(attach, env=os.environ | {"TMUX": ""})
        except SuspendNotSupported:
            raise Refusal(f"Run this in a terminal: {shlex.join(attach)}") from None


REPLY = Action[FinishedTurn | Gate](
    id="agent.reply",
    label="reply",
    help="Reply to an agent",
    on=(FinishedTurn, Gate),
    form=_reply,
    why_not=lambda subject, snapshot: "" if _running(subject, snapshot) else "it is gone",
    offered=lambda subject, snapshot: isinstance(subject, FinishedTurn) or subject.has_finished(snapshot.at),
)
ACTIONS = (
    Action[Work](
        id="agent.start",
        label="start agent",
        help="Start an agent on a ticket, in a worktree of its own",
        on=(Work,),
        form=_start,
        why_not=lambda work, snapshot: outside_git(work, snapshot) or not_open(work, snapshot),
        offered=lambda work, snapshot: not _running(work, snapshot) and work.status in _NOT_BEGUN,
    ),
    Action[OfAgent](
        id="agent.jump",
        label="go to its terminal",
        help="Go to an agent's tmux pane",
        on=(Gate, FinishedTurn, Prompt, Work),
        run=_jump,
        why_not=lambda subject, snapshot: "" if _name_of(subject) else "no agent has this ticket",
        offered=_may_have_a_pane,
    ),
    Action[FinishedTurn](
        id="agent.dismiss",
        label="dismiss",
        help="Take a finished turn out of the inbox",
        on=(FinishedTurn,),
        form=lambda choice: confirming(
            lambda context: agents.dismiss(context, choice.item.gate), with_detail=True
        ),
    ),
)
