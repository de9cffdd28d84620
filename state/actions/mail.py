"""Messages and the roster."""

from collections.abc import Callable, Sequence
from datetime import timedelta

from ctx_tui.state.actions.context import Context, required
from ctx_tui.state.boards import board as sections
from ctx_tui.state.boards.board_edit import BoardEditor
from ctx_tui.state.boards.model import HUMAN_NAMES, Entry, Message, RosterRow
from ctx_tui.state.boards.work import Work, all_work
from ctx_tui.state.gate.states import GateState
from ctx_tui.state.repo.errors import Refusal, UsageError
from ctx_tui.state.repo.plan import Draft, Plan
from ctx_tui.state.repo.text import count, one_line, shorten
from ctx_tui.state.repo.times import stamp

TYPES = ("NOTICE", "HANDOFF", "QUESTION", "ACK")


def _workplace(context: Context, name: str) -> str | None:
    """The worktree in which an agent will look for its mail. None if nobody of that name is known."""
    worktrees = context.workspace.worktrees()
    for gate in reversed(context.reader.gates()):
        if gate.agent == name and gate.state is not GateState.ENDED:
            seen = (worktree.label for worktree in worktrees if str(worktree.root) == gate.activity.root)
            return next(seen, gate.worktree if gate.worktree in [w.label for w in worktrees] else "")
    listed = [row.worktree for row in context.boards.roster if row.key == name]
    listed += [work.worktree for work in all_work(context.boards) if name in work.agents]
    return max(listed, default=None)


def post(
    context: Context,
    draft: Draft,
    recipient: str,
    text: str,
    kind: str = "NOTICE",
    evidence: Sequence[str] = (),
    *,
    ack: bool = False,
) -> None:
    worktree, sender = _workplace(context, recipient), context.actor.name
    if worktree is None and recipient.lower() not in HUMAN_NAMES:
        draft.remarks.append(
            f"{recipient} is not on the roster. The message waits until someone of that name reads it."
        )
    editor = context.editor(draft, context.label_of(draft) if worktree is None else worktree)
    # A message is known by recipient, sender and second, so a burst moves on to the next free second.
    taken = {message.key for message in editor.boards.messages}
    moments = (stamp(context.now + timedelta(seconds=n)) for n in range(len(taken) + 1))
    when = next(moment for moment in moments if f"{recipient} {sender} {moment}" not in taken)
    fields: dict[str, str | Sequence[str]] = {"TO": recipient, "FROM": sender, "DATETIME": when, "TYPE": kind}
    fields |= {"CLAIM": text, "EVIDENCE": evidence[0] if len(evidence) == 1 else evidence}
    editor.add_message(fields | {"ACK_REQUESTED": str(ack).lower()})


def post_if_possible(
    context: Context, draft: Draft, agents: Sequence[str], text: str, work: Work, kind: str
) -> None:
    """Tell agents about a change to their work. The change goes ahead even if they cannot be told."""
    for agent in dict.fromkeys(filter(None, agents)):
        if context.boards.rules.message_backend != "mailbox":
            draft.remarks.append(f"Agents here do not read the mailbox. Tell {agent} yourself.")
        elif agent != context.actor.name:
            post(context, draft, agent, text, kind, [work.path])


def send(
    context: Context,
    recipient: str,
    text: str,
    kind: str = "NOTICE",
    evidence: Sequence[str] = (),
    *,
    ack: bool = False,
) -> Plan:
    recipient, text = one_line(required(recipient, "The recipient")), required(text, "The message")
    if kind.upper() not in TYPES:
        raise UsageError(f"{kind} is not a type of message. Use one of: {', '.join(TYPES)}.")
    names = (context.actor.name, recipient)
    tickets = (
        work.path for name in names for work in all_work(context.boards) if name in work.agents and work.path
    )
    draft = context.draft()
    post(context, draft, recipient, text, kind.upper(), list(evidence) or list(tickets)[:1], ack=ack)
    return draft.plan("mail.send", f"Message {recipient}: {shorten(text, 60)}", to=recipient)


def reply(context: Context, message: Message, text: str) -> Plan:
    """Answer a message, or with no text just take it off the board."""
    draft = context.draft(message.worktree)
    context.editor(draft, message.worktree).remove_messages(lambda other: other.key == message.key)
    if text.strip():
        post(
            context,
            draft,
            message.sender,
            text,
            "NOTICE",
            [item for item in message["evidence"].split("\n") if item],
        )
    title = f"{'Reply to' if text.strip() else 'Dismiss the message from'} {message.sender}"
    return draft.plan("mail.reply", title, message=dict(message.cells))


def read(context: Context, name: str) -> tuple[Plan, list[Message]]:
    """Take an agent's messages off the board, with their alerts. The ledger keeps their text."""
    caller = context.caller
    if caller and caller.named and name not in (caller.agent, caller.former_name):
        raise Refusal(
            f"You are {caller.agent}, and only its recipient may take a message. Use --as {caller.agent}."
        )
    draft = context.draft()
    messages = [message for message in context.boards.messages if message.recipient.lower() == name.lower()]
    keys = {message.key for message in messages}
    for worktree in {label for m in messages for label in (m.worktree, context.workspace.here.label)}:
        context.editor(draft, worktree).remove_messages(lambda message: message.key in keys)
    for sender in dict.fromkeys(message.sender for message in messages if message.wants_ack):
        read_out = "; ".join(shorten(m["claim"], 80) for m in messages if m.wants_ack and m.sender == sender)
        post(context, draft, sender, f"Received: {read_out}", "ACK")
    if not context.boards.read_only and (messages or _is_due_to_check_in(context, name)):
        context.editor(draft).update_rows(
            sections.ROSTER, RosterRow, _is_named(name), {"last_checked": context.stamp}
        )
    found = [{**message.cells} for message in messages]
    return draft.plan("mail.read", f"{name} read {count(len(messages), 'message')}", messages=found), messages


def _is_due_to_check_in(context: Context, name: str) -> bool:
    """An empty mailbox is recorded once a minute at most, so that polling does not fill the ledger."""
    rows = (row for row in context.boards.roster if row.key == name)
    return any(row.at is None or context.now - row.at > timedelta(minutes=1) for row in rows)


def as_text(message: Message) -> str:
    evidence = f"\nEvidence: {', '.join(message['evidence'].splitlines())}" if message["evidence"] else ""
    return (
        f"Message from {message.sender} ({message['type']}, "
        f"{message['datetime']}):\n{message['claim']}{evidence}"
    )


def _is_named(name: str) -> Callable[[Entry], bool]:
    return lambda row: name in (row.key, row["agent_name"])


def put_on_roster(context: Context, editor: BoardEditor, name: str, host: str) -> None:
    cells = {"last_checked": context.stamp, "status": "active"}
    if not editor.update_rows(sections.ROSTER, RosterRow, _is_named(name), cells):
        new = {"agent_name": name, "owner": host or "unknown", "checked_in_at": context.stamp}
        editor.add_row(sections.ROSTER, new | cells)


def check_in(context: Context, name: str, host: str = "") -> Plan:
    draft, name = context.draft(), one_line(required(name, "The name"))
    put_on_roster(
        context, context.editor(draft), name, host or (context.caller.host if context.caller else "")
    )
    return draft.plan("roster.in", f"Check {name} in", agent=name)


def check_out(context: Context, name: str) -> Plan:
    draft, cells = context.draft(), {"last_checked": context.stamp, "status": "departed"}
    if not context.editor(draft).update_rows(sections.ROSTER, RosterRow, _is_named(name), cells):
        raise Refusal(f"{name} is not on the roster. `ctx-tui status` shows who is.")
    return draft.plan("roster.out", f"Check {name} out", agent=name)
