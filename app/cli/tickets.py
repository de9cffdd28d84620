"""Commands for tickets."""

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say_detail, say_table
from ctx_tui.app.cli.registry import AUTHOR, EVIDENCE, arg, command, repeated
from ctx_tui.state.actions import ticket_review, tickets
from ctx_tui.state.actions.context import Context
from ctx_tui.state.actions.lookup import find_work
from ctx_tui.state.boards.states import NoteType, TicketKind
from ctx_tui.state.boards.work import all_work
from ctx_tui.state.details.kinds import describe_fully
from ctx_tui.state.repo.errors import UsageError
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.vocabulary import spellings
from ctx_tui.state.snapshot.status_json import work_json

TICKET = arg("ticket", "a path or a work item")
_REASON = arg("--reason", "why")
_NEXT = arg("--next", "the one next step")


def _text(call: Call, option: str) -> str:
    """Given as the last argument or as an option."""
    text = call.options.text or getattr(call.options, option)
    if not text:
        raise UsageError(f"Give the {option}, as the last argument or with --{option}.")
    return str(text)


@command("ticket list", "list the open tickets")
def list_tickets(call: Call) -> None:
    boards = call.reader.boards()
    works = list(all_work(boards))
    rows = ((work.key, work.status, ", ".join(work.agents), work.path) for work in works)
    call.report(
        list(map(work_json, works)), lambda: say_table(rows, boards.moved or "There are no open tickets.")
    )


@command("ticket show", "show a ticket, with its notes and their evidence", TICKET)
def show(call: Call) -> None:
    work = find_work(call.context(), call.options.ticket)
    call.report(
        work_json(work), lambda: say_detail(describe_fully(call.reader, call.reader.quick_snapshot(), work))
    )


@command(
    "ticket new",
    "create a ticket and its row",
    arg("title", "what is to be done"),
    arg("--kind", "default: task", choices=spellings(TicketKind), default="task"),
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
        parent = find_work(context, o.parent) if o.parent else None
        return tickets.new(
            context, o.title, kind=o.kind, agent=o.agent, priority=o.priority, parent=parent, texts=texts
        )

    call.write(plan, lambda made: f"Created {made.result['work_item']}: {made.result['path']}")


@command(
    "ticket note",
    "add a note",
    TICKET,
    arg("--type", ", ".join(NoteType), required=True),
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
    call.write(
        lambda c: tickets.note(c, find_work(c, call.options.ticket), o.type, o.claim, o.evidence, **rest)
    )


@command(
    "ticket status",
    "change the status",
    TICKET,
    arg("status", "draft, ready, in_progress, blocked or review"),
    _REASON,
    _NEXT,
    AUTHOR,
    writes=True,
)
def set_status(call: Call) -> None:
    o = call.options
    call.write(lambda c: tickets.set_status(c, find_work(c, call.options.ticket), o.status, o.reason, o.next))


@command("ticket assign", "give a ticket to an agent", TICKET, arg("agent", "its name"), writes=True)
def assign(call: Call) -> None:
    call.write(lambda c: tickets.assign(c, find_work(c, call.options.ticket), call.options.agent))


@command("ticket priority", "change the priority", TICKET, arg("priority", "p0 to p3"), writes=True)
def prioritise(call: Call) -> None:
    call.write(lambda c: tickets.prioritise(c, find_work(c, call.options.ticket), call.options.priority))


@command("ticket park", "move a ticket to the backlog", TICKET, _REASON, writes=True)
def park(call: Call) -> None:
    call.write(lambda c: tickets.park(c, find_work(c, call.options.ticket), call.options.reason))


@command("ticket reopen", "reopen a completed or parked ticket", TICKET, _REASON, writes=True)
def reopen(call: Call) -> None:
    call.write(lambda c: tickets.reopen(c, find_work(c, call.options.ticket), call.options.reason))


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
    call.write(
        lambda c: ticket_review.accept(c, [find_work(c, name) for name in o.tickets], o.summary, o.delete)
    )


@command(
    "ticket return", "send a ticket back", TICKET, arg("text", "the reason", nargs="?"), _REASON, writes=True
)
def send_back(call: Call) -> None:
    reason = _text(call, "reason")
    call.write(lambda c: ticket_review.send_back(c, find_work(c, call.options.ticket), reason))


@command(
    "ticket answer",
    "answer a decision request or blocker",
    TICKET,
    arg("text", "the answer", nargs="?"),
    arg("--answer", "the same"),
    writes=True,
)
def answer(call: Call) -> None:
    text = _text(call, "answer")
    call.write(lambda c: ticket_review.answer(c, find_work(c, call.options.ticket), text))
