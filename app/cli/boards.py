"""Commands for tickets, artifacts, mail and the boards."""

from dataclasses import asdict

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say, say_detail, say_table
from ctx_tui.app.cli.registry import AUTHOR, EVIDENCE, arg, command, flag, repeated
from ctx_tui.state.actions import artifacts, mail, review, tickets, upkeep
from ctx_tui.state.actions.context import Context
from ctx_tui.state.actions.lookup import find_work
from ctx_tui.state.boards.model import Message
from ctx_tui.state.boards.ticket import LANES, NOTE_TYPES
from ctx_tui.state.boards.work import Work, all_work
from ctx_tui.state.details.describe import describe
from ctx_tui.state.details.problem_groups import grouped, location
from ctx_tui.state.repo.errors import UsageError
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.text import count
from ctx_tui.state.report import work_json
from ctx_tui.state.verdicts import full_snapshot

_TICKET = arg("ticket", "a path or a work item")
_REASON = arg("--reason", "why")
_NEXT = arg("--next", "the one next step")
_LISTED_PER_GROUP = 5


def _own(call: Call, context: Context) -> Work:
    """An agent works on its worktree's copy. The human, in the primary checkout, on the one on screen."""
    own_copy = not context.actor.human or context.workspace.root != context.workspace.primary
    return find_work(context, call.options.ticket, own_copy=own_copy)


def _text(call: Call, option: str) -> str:
    """Given as the last argument or as an option."""
    text = call.options.text or getattr(call.options, option)
    if not text:
        raise UsageError(f"Give the {option}, as the last argument or with --{option}.")
    return str(text)


@command("ticket list", "list the open tickets")
def list_tickets(call: Call) -> None:
    works = list(all_work(call.reader.boards()))
    rows = ((work.key, work.status, ", ".join(work.agents), work.path) for work in works)
    call.report(list(map(work_json, works)), lambda: say_table(rows, "There are no open tickets."))


@command("ticket show", "show a ticket, with its notes and their evidence", _TICKET)
def show(call: Call) -> None:
    work = _own(call, call.context())
    call.report(
        work_json(work), lambda: say_detail(describe(call.reader, call.reader.quick_snapshot(), work))
    )


@command(
    "ticket new",
    "create a ticket and its row",
    arg("title", "what is to be done"),
    arg("--kind", "default: task", choices=tuple(LANES), default="task"),
    arg("--agent", "who is to do it"),
    arg("--priority", "p0 to p3; default: p2", default="p2"),
    arg("--parent", "its story or epic", metavar="TICKET"),
    arg("--objective", "the result it delivers"),
    arg("--boundary", "what it may change"),
    arg("--exit-gate", "what must be true before review"),
    AUTHOR,
    writes=True,
)
def new(call: Call) -> None:
    o = call.options
    texts = {"objective": o.objective, "execution_boundary": o.boundary, "exit_gate": o.exit_gate}

    def plan(context: Context) -> Plan:
        parent = find_work(context, o.parent, own_copy=True) if o.parent else None
        return tickets.new(
            context, o.title, kind=o.kind, agent=o.agent, priority=o.priority, parent=parent, texts=texts
        )

    call.write(plan, lambda made: f"Created {made.result['work_item']}: {made.result['path']}")


@command(
    "ticket note",
    "add a note",
    _TICKET,
    arg("--type", ", ".join(NOTE_TYPES), required=True),
    arg("--claim", "the finding", required=True),
    EVIDENCE,
    arg("--impact", "why it matters"),
    _NEXT,
    arg("--score", "0 to 10: how much it would help a successor", type=int),
    AUTHOR,
    writes=True,
)
def note(call: Call) -> None:
    o = call.options
    rest = {"impact": o.impact, "next_step": o.next, "score": o.score}
    call.write(lambda c: tickets.note(c, _own(call, c), o.type, o.claim, o.evidence, **rest))


@command(
    "ticket status",
    "change the status",
    _TICKET,
    arg("status", "draft, ready, in_progress, blocked or review"),
    _REASON,
    _NEXT,
    AUTHOR,
    writes=True,
)
def set_status(call: Call) -> None:
    o = call.options
    call.write(lambda c: tickets.set_status(c, _own(call, c), o.status, o.reason, o.next))


@command("ticket assign", "give a ticket to an agent", _TICKET, arg("agent", "its name"), writes=True)
def assign(call: Call) -> None:
    call.write(lambda c: tickets.assign(c, _own(call, c), call.options.agent))


@command("ticket priority", "change the priority", _TICKET, arg("priority", "p0 to p3"), writes=True)
def prioritise(call: Call) -> None:
    call.write(lambda c: tickets.prioritise(c, _own(call, c), call.options.priority))


@command("ticket park", "move a ticket to the backlog", _TICKET, _REASON, writes=True)
def park(call: Call) -> None:
    call.write(lambda c: tickets.park(c, _own(call, c), call.options.reason))


@command("ticket reopen", "reopen a completed or parked ticket", _TICKET, _REASON, writes=True)
def reopen(call: Call) -> None:
    call.write(lambda c: tickets.reopen(c, _own(call, c), call.options.reason))


@command(
    "ticket accept",
    "close tickets",
    arg("tickets", "paths or work items", nargs="+", metavar="TICKET"),
    arg("--summary", "what was delivered"),
    repeated("--delete", "ARTIFACT", "delete this delete_on_close artifact"),
    writes=True,
)
def accept(call: Call) -> None:
    o = call.options
    call.write(lambda c: review.accept(c, [find_work(c, name) for name in o.tickets], o.summary, o.delete))


@command(
    "ticket return", "send a ticket back", _TICKET, arg("text", "the reason", nargs="?"), _REASON, writes=True
)
def send_back(call: Call) -> None:
    reason = _text(call, "reason")
    call.write(lambda c: review.send_back(c, find_work(c, call.options.ticket), reason))


@command(
    "ticket answer",
    "answer a decision request or blocker",
    _TICKET,
    arg("text", "the answer", nargs="?"),
    arg("--answer", "the same"),
    writes=True,
)
def answer(call: Call) -> None:
    text = _text(call, "answer")
    call.write(lambda c: review.answer(c, find_work(c, call.options.ticket), text))


_DISPOSITION = "delete_on_close, retain_as_reference or promote_to_documentation"


@command(
    "artifact link",
    "link a file or folder to a ticket",
    _TICKET,
    arg("path", "the artifact"),
    arg("--disposition", _DISPOSITION),
    arg("--type", "what kind of thing it is"),
    AUTHOR,
    writes=True,
)
def link(call: Call) -> None:
    o = call.options
    call.write(lambda c: artifacts.link(c, _own(call, c), o.path, o.disposition, o.type))


@command(
    "artifact disposition",
    "say what becomes of an artifact",
    arg("path", "the artifact"),
    arg("disposition", _DISPOSITION),
    writes=True,
)
def disposition(call: Call) -> None:
    o = call.options
    call.write(lambda c: artifacts.set_disposition(c, artifacts.find_artifact(c, o.path), o.disposition))


_AS = arg("--as", "your name, if it is not known from the session", dest="author", metavar="NAME")


@command(
    "mail send",
    "send a message",
    arg("--from", "your name, if it is not known from the session", dest="author", metavar="NAME"),
    arg("--to", "an agent, or `owner` for the human", required=True, metavar="NAME"),
    arg("text", "the message"),
    arg("--type", f"{', '.join(mail.TYPES)}; default: NOTICE", default="NOTICE"),
    EVIDENCE,
    flag("--ack", "ask for an acknowledgement"),
    writes=True,
)
def send(call: Call) -> None:
    o = call.options
    call.write(lambda c: mail.send(c, o.to, o.text, o.type, o.evidence, ack=o.ack))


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
    call.write(lambda c: mail.check_in(c, c.actor.name, call.options.host))


@command("mail check-out", "mark yourself as departed", _AS, writes=True)
def check_out(call: Call) -> None:
    call.write(lambda c: mail.check_out(c, c.actor.name))


@command(
    "board check",
    "report broken invariants and rot; exit 1 if there are any",
    flag("--all", "list every problem of a kind"),
)
def check(call: Call) -> int:
    snapshot = full_snapshot(call.reader, with_docs=False)
    repairable = snapshot.verdicts.repairable if snapshot.verdicts else 0

    def tell() -> None:
        for group in grouped(snapshot.problems):
            listed = group.problems[: None if call.options.all else _LISTED_PER_GROUP]
            say(f"{group.title} ({len(group.problems)})")
            for problem in listed:
                say(f"  {location(problem)}: {problem.message}")
            if len(listed) < len(group.problems):
                say(f"  … {len(group.problems) - len(listed)} more; see --all")
        say(
            f"{count(len(snapshot.problems), 'problem')}."
            + f" `ctx-tui board repair` fixes {repairable}." * bool(repairable)
        )

    call.report({"problems": list(map(asdict, snapshot.problems)), "repairable": repairable}, tell)
    return int(bool(snapshot.problems))


@command("board repair", "fix the problems that have one right answer", writes=True)
def repair(call: Call) -> None:
    call.write(upkeep.repair_boards)


@command("board migrate", "move old boards into regions", writes=True)
def migrate(call: Call) -> None:
    call.write(upkeep.migrate_boards)
