"""Send messages, and take them."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial

from ctx_tui.state.actions import roster
from ctx_tui.state.actions.context import Context, required
from ctx_tui.state.boards import local_mail
from ctx_tui.state.boards.local_mail import LocalMessage
from ctx_tui.state.boards.model import HUMAN_NAMES, Boards, Message
from ctx_tui.state.boards.states import MailType
from ctx_tui.state.boards.work import Work, all_work
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.repo import records, times
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Draft, Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.text import count, one_line, shorten
from ctx_tui.state.repo.times import stamp


def _workplace(context: Context, name: str) -> str | None:
    """The worktree on whose board an agent will look for its mail. None if nobody of that name is known."""
    listed = [row.worktree for row in context.boards.roster if row.key == name]
    listed += [work.worktree for work in all_work(context.boards) if name in work.agents]
    return max(listed, default=None)


def is_hooked(context: Context, name: str) -> bool:
    """Whether it names an agent whose hooks run in this clone, or is a name that we would give to one."""
    gates = [gate for gate in context.reader.gates() if gate.answers_to(name)]
    if gates:
        return any(gate.activity.mode for gate in gates)
    host, _, number = name.rpartition("_")
    return host in HOSTS and number.isdigit() and _workplace(context, name) is None


def _stays_local(context: Context, recipient: str) -> bool:
    caller = context.caller
    is_for_human = recipient.lower() in (*HUMAN_NAMES, context.reader.human.lower())
    return bool(caller and caller.activity.mode) if is_for_human else is_hooked(context, recipient)


def _fields(context: Context, recipient: str, kind: MailType, taken: Collection[str]) -> dict[str, str]:
    """A message is known by recipient, sender and second, so a burst moves on to the next free second."""
    sender = context.actor.name
    moments = (stamp(context.now + timedelta(seconds=n)) for n in range(len(taken) + 1))
    when = next(moment for moment in moments if f"{recipient} {sender} {moment}" not in taken)
    return {"TO": recipient, "FROM": sender, "DATETIME": when, "TYPE": kind}


def post_locally(
    context: Context,
    draft: Draft,
    recipient: str,
    text: str,
    kind: MailType,
    evidence: Sequence[str] = (),
    *,
    ack: bool = False,
) -> None:
    taken = {message.key for message in local_mail.read_local_mail(context.reader.primary, [])}
    cells = {name.lower(): value for name, value in _fields(context, recipient, kind, taken).items()}
    cells |= {"claim": text, "evidence": "\n".join(evidence), "ack_requested": str(ack).lower()}
    workspace = context.workspace
    file = workspace.primary / local_mail.path_for(recipient, records.dated_id(times.now()))
    draft.write(file, local_mail.stored(cells, workspace.token, is_humans=context.actor.human))
    if context.actor.human and kind is not MailType.ACK:
        from ctx_tui.state.actions import replies  # hooks send no mail of the human's

        draft.remarks += filter(None, [replies.route(context.reader, recipient)])
        draft.then.append(partial(replies.deliver, context.reader, recipient, file, text))


def post(
    context: Context,
    draft: Draft,
    recipient: str,
    text: str,
    kind: MailType = MailType.NOTICE,
    evidence: Sequence[str] = (),
    *,
    ack: bool = False,
) -> None:
    """To or from a hooked agent it stays in this clone. Otherwise it goes on the board."""
    if _stays_local(context, recipient):
        post_locally(context, draft, recipient, text, kind, evidence, ack=ack)
        return
    worktree = _workplace(context, recipient)
    is_known = worktree is not None or any(gate.answers_to(recipient) for gate in context.reader.gates())
    if not is_known and recipient.lower() not in HUMAN_NAMES:
        draft.remarks.append(
            f"{recipient} is not on the roster. The message waits until someone of that name reads it."
        )
    editor = context.editor(draft, worktree or context.board_home)
    opening = _fields(context, recipient, kind, {message.key for message in editor.boards.messages})
    cited = evidence[0] if len(evidence) == 1 else evidence
    editor.add_message({**opening, "CLAIM": text, "EVIDENCE": cited, "ACK_REQUESTED": str(ack).lower()})


def tell(context: Context, draft: Draft, agents: Sequence[str], text: str) -> None:
    """The human's word to agents about their work. The plan goes ahead even if they cannot be told."""
    for agent in dict.fromkeys(filter(None, agents)):
        has_mailbox = context.boards.folder and context.boards.rules.message_backend == "mailbox"
        if has_mailbox or is_hooked(context, agent):
            post(context, draft, agent, text)
        else:
            draft.remarks.append(f"There is no mailbox that {agent} reads. Tell it yourself.")


def tell_about_work(
    context: Context, draft: Draft, agents: Sequence[str], text: str, work: Work, kind: MailType
) -> None:
    """Tell agents about a change to their work. The change goes ahead even if they cannot be told."""
    for agent in dict.fromkeys(filter(None, agents)):
        if context.boards.rules.message_backend != "mailbox" and not is_hooked(context, agent):
            draft.remarks.append(f"Agents here do not read the mailbox. Tell {agent} yourself.")
        elif agent != context.actor.name:
            post(context, draft, agent, text, kind, [work.path])


def send(
    context: Context,
    recipient: str,
    text: str,
    kind: MailType = MailType.NOTICE,
    evidence: Sequence[str] = (),
    *,
    ack: bool = False,
) -> Plan:
    recipient, text = one_line(required(recipient, "The recipient")), required(text, "The message")
    names = (context.actor.name, recipient)
    tickets = (
        work.path for name in names for work in all_work(context.boards) if name in work.agents and work.path
    )
    draft = context.draft(context.board_home)
    is_typed = context.actor.human and is_hooked(context, recipient)  # the human's words go as they are
    post(
        context,
        draft,
        recipient,
        text,
        kind,
        evidence or ([] if is_typed else list(tickets)[:1]),
        ack=ack,
    )
    plan = draft.plan(PlanKind.MAIL_SEND, f"Message {recipient}: {shorten(text, 60)}", to=recipient)
    return replace(plan, recorded=True)


def prompt(context: Context, recipient: str, text: str) -> Plan:
    """The human's word to a hooked agent, where it only follows from an action that is recorded."""
    draft = context.draft("")
    post_locally(context, draft, recipient, text, MailType.NOTICE)
    return replace(draft.plan(PlanKind.MAIL_SEND, f"Prompt {recipient}", to=recipient), recorded=False)


def reply(context: Context, message: Message, text: str) -> Plan:
    """Answer a message, or with no text just take it off the board."""
    draft = context.draft(message.worktree)
    _remove(context, draft, [message])
    if text.strip():
        post(
            context,
            draft,
            message.sender,
            text,
            MailType.NOTICE,
            [item for item in message["evidence"].split("\n") if item],
        )
    title = f"{'Reply to' if text.strip() else 'Dismiss the message from'} {message.sender}"
    return draft.plan(PlanKind.MAIL_REPLY, title, message=dict(message.cells))


def _remove(context: Context, draft: Draft, messages: Sequence[Message]) -> None:
    on_boards = [message for message in messages if not isinstance(message, LocalMessage)]
    keys = {message.key for message in on_boards}
    for worktree in {message.worktree for message in on_boards}:
        context.editor(draft, worktree).remove_messages(lambda message: message.key in keys)
    for message in messages:
        if isinstance(message, LocalMessage):
            draft.delete(context.workspace.primary / message.file)


def _acknowledgements(messages: Sequence[Message]) -> dict[str, str]:
    """The text for each sender who asked for one."""
    claims: dict[str, list[str]] = {}
    for message in (message for message in messages if message.wants_ack):
        claims.setdefault(message.sender, []).append(shorten(message["claim"], 80))
    return {sender: f"Received: {'; '.join(read_out)}" for sender, read_out in claims.items()}


def _read_plan(context: Context, draft: Draft, name: str, messages: Sequence[Message]) -> Plan:
    """With a receipt, a message that Git puts back on the board is not handed over again."""
    for message in (message for message in messages if not isinstance(message, LocalMessage)):
        draft.write(local_mail.receipt_for(context.workspace.primary, message), f"{context.stamp}\n".encode())
    for message in (
        message for message in messages if isinstance(message, LocalMessage) and message.is_humans
    ):
        receipt = local_mail.receipt_of_file(context.workspace.primary, message.file.rpartition("/")[2])
        draft.write(receipt, f"{context.stamp}\n".encode())
    found = [{**message.cells} for message in messages]
    plan = draft.plan(PlanKind.MAIL_READ, f"{name} read {count(len(messages), 'message')}", messages=found)
    return replace(plan, recorded=True)


def hand_over(context: Context, name: str, messages: Sequence[Message]) -> Plan:
    """Record that a hooked agent has these messages. No tracked file changes."""
    draft = context.draft()
    _remove(context, draft, [message for message in messages if isinstance(message, LocalMessage)])
    for sender, text in _acknowledgements(messages).items():
        post_locally(context, draft, sender, text, MailType.ACK)
    return _read_plan(context, draft, name, messages)


def addressed_to(name: str, boards: Boards) -> list[Message]:
    return [message for message in boards.messages if message.recipient.lower() == name.lower()]


def read(context: Context, name: str) -> tuple[Plan, list[Message]]:
    """Take an agent's messages, with their alerts. The ledger keeps their text."""
    caller = context.caller
    if caller and caller.named and name not in (caller.agent, caller.former_name):
        raise Refusal(
            f"You are {caller.agent}, and only its recipient may take a message. Use --as {caller.agent}."
        )
    messages = addressed_to(name, context.boards)
    if caller and caller.activity.mode:
        return hand_over(context, name, messages), messages
    draft = context.draft(context.board_home)
    _remove(context, draft, messages)
    for sender, text in _acknowledgements(messages).items():
        post(context, draft, sender, text, MailType.ACK)
    roster.note_mail_check(context, draft, name, has_mail=bool(messages))
    return _read_plan(context, draft, name, messages), messages


def as_text(message: Message) -> str:
    evidence = f"\nEvidence: {', '.join(message['evidence'].splitlines())}" if message["evidence"] else ""
    return (
        f"Message from {message.sender} ({message['type']}, "
        f"{message['datetime']}):\n{message['claim']}{evidence}"
    )
