"""Commands for mail and the roster."""

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.registry import EVIDENCE, arg, command, flag
from ctx_tui.state.actions import mail, roster
from ctx_tui.state.actions.context import Context
from ctx_tui.state.boards.model import Message
from ctx_tui.state.boards.states import MailType
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.vocabulary import require_word

_AS = arg("--as", "your name, if it is not known from the session", dest="author", metavar="NAME")


@command(
    "mail send",
    "send a message",
    arg("--from", "your name, if it is not known from the session", dest="author", metavar="NAME"),
    arg("--to", "an agent, or `owner` for the human", required=True, metavar="NAME"),
    arg("text", "the message"),
    arg("--type", f"{', '.join(MailType)}; default: NOTICE", default="NOTICE"),
    EVIDENCE,
    flag("--ack", "ask for an acknowledgement"),
    writes=True,
)
def send(call: Call) -> None:
    o = call.options
    kind = require_word(MailType, o.type.upper(), "type of message")
    call.write(lambda c: mail.send(c, o.to, o.text, kind, o.evidence, ack=o.ack))


@command("mail read", "take your messages off the board", _AS, writes=True)
def read(call: Call) -> None:
    taken: list[Message] = []

    def plan(context: Context) -> Plan:
        made, taken[:] = mail.read(context, context.actor.name)
        return made

    call.write(plan, lambda _: "\n\n".join(map(mail.as_text, taken)) or "No messages.")


@command(
    "mail check-in",
    "put yourself on the roster",
    _AS,
    arg("--host", "the runtime, such as codex"),
    writes=True,
)
def check_in(call: Call) -> None:
    call.write(lambda c: roster.check_in(c, c.actor.name, call.options.host))


@command("mail check-out", "mark yourself as departed", _AS, writes=True)
def check_out(call: Call) -> None:
    call.write(lambda c: roster.check_out(c, c.actor.name))
