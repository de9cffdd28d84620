"""Writing to agents."""

from ctx_tui.app.tui.actions.base import Action, Choice
from ctx_tui.app.tui.actions.form import Form, Prose, agent_field, asking, confirming
from ctx_tui.app.tui.keymap import keys
from ctx_tui.state.actions import mail
from ctx_tui.state.boards.model import Message, RosterRow
from ctx_tui.state.boards.work import Work
from ctx_tui.state.gate.gates import Gate
from ctx_tui.state.snapshot.inbox import FinishedTurn, is_for_human
from ctx_tui.state.snapshot.model import Snapshot


def _for_an_agent(message: Message, snapshot: Snapshot) -> str:
    if is_for_human(message.recipient, snapshot):
        return ""
    return f"it is for {message.recipient}; {keys.name('mail.send')} writes a new one"


def _send(choice: Choice[object]) -> Form:
    match choice.item_if_any:
        case (
            FinishedTurn(gate=Gate(agent=name))
            | Gate(agent=name)
            | RosterRow(key=name)
            | Work(agents=[name, *_])
            | Message(recipient=name)
        ):
            to = agent_field(choice.snapshot, "To", name)
        case _:
            to = agent_field(choice.snapshot, "To")
    text = Prose("Message")
    return Form(
        lambda context, answers: mail.send(context, answers[to], answers[text]),
        [text, to] if to.value else [to, text],
    )


ACTIONS = (
    Action[Message](
        id="mail.reply",
        label="reply",
        help="Answer a message to you",
        on=(Message,),
        form=lambda choice: asking(
            Prose("Reply"), lambda context, text: mail.reply(context, choice.item, text), with_detail=True
        ),
        why_not=_for_an_agent,
    ),
    Action[Message](
        id="mail.dismiss",
        label="dismiss",
        help="Dismiss a message",
        on=(Message,),
        form=lambda choice: confirming(lambda context: mail.reply(context, choice.item, "")),
    ),
    Action[object](
        id="mail.send",
        label="message",
        help="Write to an agent",
        form=_send,
        offered=lambda subject, _: isinstance(subject, (Gate, Work, Message, RosterRow)),
    ),
)
